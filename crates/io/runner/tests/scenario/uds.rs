//! The `uds` step, and the codes of an ECU that is not acnet's. Bytes are ISO 14229's.

use acnet_model::{NodeId, NodeSet};
use acnet_scenario::{Reply, Seating};

use crate::{COOLING, assert_names, assert_passed, checked, play, play_as_guest, text};

const OPEN_SENSOR: &str = "inject = { node = 'acamp', fault = 'ambient-sensor-open', duration = '3s' }";

fn uds(request: &str, reply: &str) -> String {
    format!("uds = {{ node = 'acamp', request = '{request}', reply = '{reply}' }}")
}

#[test]
fn a_reply_matches_byte_for_byte_but_for_its_wildcards() {
    let reply: &[u8] = &[0x59, 0x02, 0x2F];
    for (pattern, expected) in [
        ("59 02 2F", true),
        ("59022f", true),
        ("0x59, 0x02, 0x2F", true),
        ("59 .. 2F", true),
        ("59 02 2F *", true),
        ("*", true),
        ("59 02", false),
        ("59 02 2F ..", false),
        ("59 02 2F .. *", false),
        ("59 03 *", false),
        ("none", false),
    ] {
        let pattern: Reply = pattern.parse().unwrap();
        assert_eq!(pattern.matches(Some(reply)), expected, "{pattern}");
        assert_eq!(pattern.matches(None), pattern == Reply::Silence, "{pattern}");
    }
}

#[test]
fn requests_of_one_moment_go_in_turn_and_may_be_long_either_way() {
    assert_passed(&play(
        "6s",
        &[
            ("0s", COOLING),
            ("0s", OPEN_SENSOR),
            ("4s", &uds("19 02 FF", "59 02 .. A5 7C *")),
            ("4s", "uds = { node = 'acamp', request = '14 FF FF FF' }"),
            ("4s", &uds("19 02 FF", "59 02 ..")),
            ("4s", &uds("22 F186 F186 F186 F186", "62 F186 01 F186 01 F186 01 F186 01")),
            ("4s", &uds("BA", "7F BA 11")),
            ("4s", &uds("3E 80", "none")),
        ],
    ));
}

#[test]
fn a_wrong_reply_or_none_fails_and_says_what_came() {
    let outcome = play(
        "4s",
        &[
            ("1s", "uds = { node = 'acamp', request = '10 7F' }"),
            ("1s", &uds("3E 00", "none")),
            ("2s", "inject = { node = 'acamp', fault = 'bus-off' }"),
            ("2s", &format!("{}; within = '300ms'", uds("3E 00", "7E 00"))),
            ("2s", &uds("3E 00", "7E 00")),
        ],
    );
    let causes = outcome.causes();
    assert_names(
        &causes[0],
        &["test.toml:4: expected acamp to answer 10 7F with 50 * within 1s of 1s", "7F 10 12"],
    );
    assert_names(&causes[1], &["the reply was 7E 00"]);
    assert_names(&causes[2], &["by 2.3s no whole reply had come"]);
    assert_names(&causes[3], &["by 3.3s no whole reply had come"]);
}

#[test]
fn a_request_that_waited_gets_its_whole_time_or_fails() {
    let [silent, answered] = [uds("3E 80", "none"), uds("3E 00", "7E 00")];
    assert_passed(&play("4s", &[("1s", &silent), ("1s", &answered)]));
    let causes = play("4s", &[("1s", &silent), ("1s", &uds("3E 00", "none"))]).causes();
    assert_names(&causes[0], &["the reply was 7E 00"]);
    for duration in ["2s", "2500ms"] {
        let causes = play(duration, &[("1s", &silent), ("1s", &silent)]).causes();
        assert_eq!(causes.len(), 1);
        assert_names(&causes[0], &["the scenario ended first"]);
    }
}

#[test]
fn mistakes_in_a_uds_step_are_refused() {
    for (at, step, hint) in [
        ("0s", uds("19 2", "59"), "1 to 4095 hex bytes"),
        ("0s", uds("19 ..", "59"), "1 to 4095 hex bytes"),
        ("0s", uds(&"00".repeat(4096), "59"), "1 to 4095 hex bytes"),
        ("0s", uds("19", "59 * 02"), "a last `*`"),
        ("0s", uds("19", ""), "a reply is `none`"),
        ("0s", uds("19", "59").replace("acamp", "plant"), "the plant is none"),
        ("0s", uds("19", "59") + "; hold = '1s'", "`hold` goes with `expect`"),
        ("2s", uds("19", "59"), "needs some time for its reply"),
    ] {
        assert_names(&checked("t", &text("2s", &[(at, &step)])).unwrap_err().to_string(), &[hint]);
    }
}

#[test]
fn a_guests_codes_are_read_by_uds_and_are_unknown_while_it_does_not_answer() {
    let steps = [
        ("0s", COOLING),
        ("1s", "expect = 'acamp.dtcs == none'; hold = '1s'"),
        ("1s", OPEN_SENSOR),
        ("3s", "expect = 'acamp.current_dtcs == B257C'; within = '100ms'"),
        ("5s", "expect = 'acamp.dtcs == B257C and acamp.current_dtcs == none'"),
        ("6s", "uds = { node = 'acamp', request = '14 FF FF FF' }"),
        ("6s", "expect = 'acamp.dtcs == none'; within = '100ms'"),
        ("7s", "inject = { node = 'acamp', fault = 'bus-off' }"),
        ("7s", "expect = 'acamp.dtcs == unknown'; within = '600ms'; hold = '1s'"),
    ];
    let run = checked("t", &text("9s", &steps)).unwrap();
    assert_passed(&play_as_guest(run.clone(), NodeId::Acamp, run.vehicle()));
}

#[test]
fn the_other_values_of_a_guest_are_refused_before_it_runs() {
    let run = checked("t", &text("1s", &[("0s", "expect = 'ipdm.dtcs == none and ipdm.ac_relay == false'")]))
        .unwrap();
    let refusal =
        run.seated(Seating { guests: NodeSet::only(NodeId::Ipdm), ..Seating::default() }).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "t:4: ipdm.ac_relay cannot be seen, as the IPDM E/R's seat is a stand-in's; use a can. or pin. value"
    );
}
