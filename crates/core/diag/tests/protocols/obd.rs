use acnet_diag::{CodeNumber, Engine, Obd};

use crate::bench::Bench;

const DRIVING: Engine = Engine {
    rpm: 1726.0,
    coolant_c: 83.0,
    speed_kph: 100.0,
    pedal_pct: 20.0,
    battery_v: 13.8,
    ambient_c: -7.0,
};

fn ecm(obd: Obd) -> Bench {
    let mut bench = Bench::new();
    bench.ecu.obd = Some(obd);
    bench
}

#[test]
fn bitmaps_lead_to_every_pid_and_no_further() {
    ecm(Obd::default()).play(
        "*01 00 > 41 00 88180011
         *01 20 40 60 80 > 41 20 00000001 40 44000040
         *01 60 >
         *09 00 > 49 00 40400000
         *09 20 >",
    );
}

#[test]
fn live_data_has_the_scaling_of_the_standard() {
    ecm(Obd { engine: DRIVING, malfunction_lamp: true, ..Obd::default() }).play(
        "*01 0C 05 11 0D 5A 01 > 41 0C 1AF8 05 7B 0D 64 5A 33 01 82000000
         *01 1C 42 46 > 41 1C 01 42 35E8 46 21",
    );
    let beyond = Engine { coolant_c: -55.0, speed_kph: 300.0, ..DRIVING };
    ecm(Obd { engine: beyond, ..Obd::default() }).play("*01 05 0D > 41 05 00 0D FF");
}

#[test]
fn the_freeze_frame_has_its_code_and_the_engine_as_it_was() {
    ecm(Obd { freeze_frame: Some((CodeNumber(0x0532), DRIVING)), ..Obd::default() }).play(
        "*02 00 00 > 42 00 00 48180001
         *02 02 00 0C 00 0D 00 > 42 02 00 0532 0C 00 1AF8 0D 00 64
         *02 0D > 42 0D 64
         *02 02 01 >",
    );
    ecm(Obd::default()).play("*02 00 00 > 42 00 00 40000000\n *02 02 00 > 42 02 00 0000\n *02 0D 00 >");
}

#[test]
fn codes_and_identity() {
    ecm(Obd::default()).play(
        "*03 > 43 02 0117 0532
         *07 > 47 01 0532
         *0A > 4A 00
         *04 > 44
         *03 > 43 00
         *09 02 > 49 02 01 41434E455453314D554C41543052333435
         *09 0A > 49 0A 01 45434D00 2D 456E67696E65436F6E74726F6C0000",
    );
}

#[test]
fn what_is_unsupported_or_malformed_meets_silence() {
    ecm(Obd::default())
        .play("*01 >\n *01 11 >\n *02 02 00 05 >\n *04 00 >\n *03 > 43 02 0117 0532\n 01 11 > 7F 01 12");
    Bench::new().play("*01 00 >\n *04 >\n 03 > 7F 03 11");
}
