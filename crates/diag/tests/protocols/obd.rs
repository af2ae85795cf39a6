use acnet_diag::Engine;

use crate::bench::Bench;

fn ecm(engine: Engine) -> Bench {
    let mut bench = Bench::new();
    bench.ecu.engine = Some(engine);
    bench
}

#[test]
fn bitmaps_lead_to_every_pid_and_no_further() {
    ecm(Engine::default()).play(
        "*01 00 > 41 00 88180001
         *01 20 40 60 80 > 41 20 00000001 40 00000040
         *01 60 >
         *09 00 > 49 00 40400000
         *09 20 >",
    );
}

#[test]
fn live_data_has_the_scaling_of_the_standard() {
    let engine =
        Engine { rpm: 1726.0, coolant_c: 83.0, speed_kph: 100.0, pedal_pct: 20.0, malfunction_lamp: true };
    ecm(engine).play("*01 0C 05 11 0D 5A 01 > 41 0C 1AF8 05 7B 0D 64 5A 33 01 82000000");
    let beyond = Engine { coolant_c: -55.0, speed_kph: 300.0, ..engine };
    ecm(beyond).play("*01 05 0D > 41 05 00 0D FF");
}

#[test]
fn codes_and_identity() {
    ecm(Engine::default()).play(
        "*03 > 43 02 0117 0532
         *04 > 44
         *03 > 43 00
         *09 02 > 49 02 01 41434E455453314D554C41543052303030
         *09 0A > 49 0A 01 45434D00 2D 456E67696E65436F6E74726F6C0000",
    );
}

#[test]
fn what_is_unsupported_or_malformed_meets_silence() {
    ecm(Engine::default())
        .play("*01 >\n *01 11 >\n *02 02 00 >\n *04 00 >\n *03 > 43 02 0117 0532\n 01 11 > 7F 01 12");
    Bench::new().play("*01 00 >\n *04 >\n 03 > 7F 03 11");
}
