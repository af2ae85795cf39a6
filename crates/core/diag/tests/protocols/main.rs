//! The protocols, byte by byte, against a made-up ECU.

mod bench;
mod isotp;
mod obd;
mod uds;

use proptest::test_runner::{Config, RngSeed};

fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(15765), failure_persistence: None, ..Config::default() }
}
