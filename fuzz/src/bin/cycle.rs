#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    acnet_fuzz::cycle(input);
});
