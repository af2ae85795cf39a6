use acnet_control::Millis;
use acnet_diag::Addressing::{Functional, Physical};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::bench::Bench;
use crate::{hex, seeded};

#[test]
fn sessions_and_tester_present() {
    Bench::new().play(
        "22 F186 > 62 F186 01
         10 03 > 50 03 03E8 01F4
         22 F186 > 62 F186 03
         10 81 >
         22 F186 > 62 F186 01
         3E 00 > 7E 00
         3E 80 >
         3E 81 > 7F 3E 12",
    );
}

#[test]
fn refusals_come_in_the_order_of_the_standard() {
    Bench::new().play(
        "27 > 7F 27 11
         BA 00 > 7F BA 11
         2E > 7F 2E 7F
         2F FFFF > 7F 2F 7F
         31 > 7F 31 7F
         10 > 7F 10 13
         10 02 00 > 7F 10 12
         10 03 00 > 7F 10 13
         11 04 00 > 7F 11 12
         11 01 00 > 7F 11 13
         19 > 7F 19 13
         19 55 > 7F 19 12
         19 02 > 7F 19 13
         10 83 >
         2E FFFF > 7F 2E 13
         2E FFFF 0000 > 7F 2E 31
         2E 0201 FFFF > 7F 2E 13
         2E 0201 0A > 7F 2E 31
         2F FFFF > 7F 2F 13
         2F FFFF 03 > 7F 2F 31
         2F 0301 04 0000 > 7F 2F 31
         2F 0301 03 > 7F 2F 13
         2F 0301 00 00 > 7F 2F 13
         31 55 FF > 7F 31 13
         31 55 FFFF > 7F 31 31
         31 02 0401 00 > 7F 31 12
         31 03 0401 00 > 7F 31 13
         31 03 0401 > 7F 31 24",
    );
}

#[test]
fn a_response_is_not_taken_for_a_request() {
    Bench::new().play("50 03 >\n 7F 10 11 >");
}

#[test]
fn a_functional_request_gets_no_refusal_that_only_says_not_here() {
    Bench::new().play(
        "*3E 00 > 7E 00
         *27 01 >
         *10 02 >
         *22 FFFF >
         *2F 0301 00 >
         *22 01 > 7F 22 13
         *22 F190 > 62 F190 41434E455453314D554C41543052333435
         *22 0101 0101 0101 0101 >",
    );
}

#[test]
fn one_read_takes_several_identifiers_and_skips_the_unknown() {
    let mut bench = Bench::new();
    bench.play(
        "22 0201 FFFF 0101 0101 > 62 0201 00 0101 1234 0101 1234
         22 FFFF FFFE > 7F 22 31
         22 0101 02 > 7F 22 13
         22 > 7F 22 13",
    );
    assert_eq!(bench.ask(Physical, &hex(&format!("22{}", "0101".repeat(1023)))).len(), 4093);
    assert_eq!(bench.ask(Physical, &hex(&format!("22{}", "0101".repeat(1024)))), hex("7F 22 14"));
}

#[test]
fn codes_are_counted_listed_and_cleared() {
    Bench::new().play(
        "19 01 FF > 59 01 2F 00 0002
         19 02 01 > 59 02 2F 053200 2F
         19 02 08 > 59 02 2F 011700 28 053200 2F
         19 02 D0 > 59 02 2F
         19 0A > 59 0A 2F 011700 28 053200 2F D00000 00
         19 03 > 59 03 053200 01
         19 04 053200 FF > 59 04 053200 2F 01 01 0101 BEEF
         19 04 D00000 01 > 59 04 D00000 00
         19 04 053200 02 > 7F 19 31
         19 04 053201 01 > 7F 19 31
         14 FFFF > 7F 14 13
         14 123456 > 7F 14 31
         14 053200 > 54
         19 02 FF > 59 02 2F 011700 28
         14 FFFFFF > 54
         19 02 FF > 59 02 2F",
    );
}

#[test]
fn settings_and_routines() {
    let mut bench = Bench::new();
    bench.play(
        "10 83 >
         2E 0201 07 > 6E 0201
         22 0201 > 62 0201 07
         31 01 0401 > 71 01 0401 01
         31 81 0401 > 7F 31 24
         31 03 0401 > 71 03 0401 01",
    );
    bench.ecu.routine_runs = false;
    bench.play("31 03 0401 > 71 03 0401 00");
}

fn holding() -> Bench {
    let mut bench = Bench::new();
    bench.play("10 83 >\n 2F 0301 03 05 > 6F 0301 03 05");
    bench
}

#[test]
fn an_output_is_held_for_as_long_as_the_extended_session() {
    for (script, held) in [
        ("10 83 >", Some(5)),
        ("2F 0301 02 > 6F 0301 02 05", Some(5)),
        ("2F 0301 00 > 6F 0301 00 00", None),
        ("10 81 >", None),
        ("11 01 > 51 01", None),
    ] {
        let mut bench = holding();
        bench.play(script);
        assert_eq!(bench.ecu.held, held, "{script}");
    }
}

#[test]
fn a_reset_needs_no_response() {
    let mut bench = holding();
    bench.play("11 83 >\n 22 F186 > 62 F186 01");
    assert_eq!(bench.ecu.restarts, 1);
}

#[test]
fn the_session_ends_five_seconds_after_the_last_uds_request() {
    let mut bench = holding();
    for keep_alive in ["3E 80 >", "*3E 80 >", "27 01 > 7F 27 11"] {
        bench.wait(4999);
        bench.play(keep_alive);
    }
    bench.wait(4999);
    bench.play("*01 00 >");
    assert_eq!(bench.ecu.held, Some(5));
    bench.wait(1);
    assert_eq!((bench.ecu.held, bench.server.deadline()), (None, Millis::NEVER));
    bench.play("2F 0301 03 05 > 7F 2F 7F");
}

#[test]
fn a_slow_response_outlasts_the_session_timer_and_a_functional_tester_present() {
    let mut bench = holding();
    let mut out = Vec::new();
    for (addressing, frame) in [(Physical, "07 22 F190 F190 F190"), (Functional, "02 3E 80")] {
        bench.server.receive(bench.now, addressing, &hex(frame), &mut bench.ecu, &mut out);
    }
    for _ in 0..8 {
        bench.wait(900);
        bench.server.receive(bench.now, Physical, &hex("30 01 00"), &mut bench.ecu, &mut out);
    }
    bench.wait(4999);
    assert_eq!((out.len(), bench.ecu.held), (9, Some(5)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_request_gets_its_own_response_and_leaves_nothing_held(
        requests in vec(
            (select(hex("01 03 04 09 10 11 14 19 22 27 2E 2F 31 3E")), vec(select(hex("00 01 02 03 04 83 FF")), 0..6)),
            1..60,
        ),
    ) {
        let mut bench = holding();
        bench.ecu.obd = Some(Default::default());
        for (service, parameters) in requests {
            let response = bench.ask(Physical, &[&[service], &parameters[..]].concat());
            match response[..] {
                [] => prop_assert!(parameters[0] & 0x80 != 0),
                [0x7F, refused, _] => prop_assert_eq!(refused, service),
                _ => prop_assert_eq!(response[0], service + 0x40),
            }
        }
        bench.wait(5000);
        prop_assert_eq!((bench.ecu.held, bench.server.deadline()), (None, Millis::NEVER));
    }
}
