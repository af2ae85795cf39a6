//! The measures of a message, and the `shadow.` values. Periods and lengths are the DBC's.

use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_runner::Recording;
use acnet_scenario::Seating;

use crate::{COOLING, assert_names, assert_passed, checked, play, play_as_guest, text};

#[test]
fn a_sound_message_has_its_period_rate_and_length_and_no_errors() {
    let sound = "expect = 'period.EcmClimate == 0.1 and rate.EcmClimate == 10 and age.EcmClimate < 0.1 \
                 and period.EngineData == 0.01 and rate.EngineData == 100 and length.PowerStatus == 6 \
                 and counter_errors.EcmClimate == 0 and crc_errors.EcmClimate == 0 \
                 and rate.PlantStatus == 10 and age.PlantStatus < 0.1'; hold = '5s'";
    let before = "expect = 'age.EcmClimate == unknown and rate.EcmClimate == unknown'";
    assert_passed(&play("8s", &[("0s", before), ("0s", COOLING), ("2s", sound)]));
}

#[test]
fn an_age_is_judged_every_millisecond_and_outlasts_the_other_measures() {
    let outcome = play(
        "6s",
        &[
            ("0s", COOLING),
            ("1s", "expect = 'age.PowerStatus == 0.099'; within = '100ms'"),
            ("2s", "inject = { node = 'ipdm', fault = 'bus-off' }"),
            ("2s", "expect = 'age.PowerStatus == 0.1'; within = '100ms'"),
            ("2s", "expect = 'age.PowerStatus == 2.345'; within = '3s'"),
            ("4s", "expect = 'period.PowerStatus == unknown and length.PowerStatus == unknown'; hold = '2s'"),
            ("4s", "expect = 'rate.PowerStatus == 0'; hold = '2s'"),
        ],
    );
    assert_passed(&outcome);
    assert_eq!(outcome.verdicts()[2].decided() - outcome.verdicts()[1].decided(), Millis(2245));
}

#[test]
fn each_fault_shows_in_its_own_measure() {
    for (fault, period_s, length, counter, crc) in [
        ("'message-period', factor = 20", 2.0, "unknown", 0, 0),
        ("'bad-counter'", 0.1, "8", 60, 0),
        ("'bad-checksum'", 0.1, "8", 0, 60),
        ("'wrong-length'", 0.1, "7", 0, 0),
    ] {
        let inject = format!("inject = {{ node = 'acamp', message = 'AmpClimate', fault = {fault} }}");
        let measures = format!(
            "expect = 'period.AmpClimate == {period_s} and length.AmpClimate == {length} \
             and counter_errors.AmpClimate == {counter} and crc_errors.AmpClimate == {crc}'"
        );
        assert_passed(&play("8s", &[("0s", COOLING), ("1050ms", &inject), ("7050ms", &measures)]));
    }
}

#[test]
fn any_frame_counts_for_its_bus_and_anyones_for_its_message() {
    let steps = [
        ("0s", "expect = 'age.vcan0 == unknown and age.EcmDiagResponse == unknown'; hold = '900ms'"),
        ("1s", "send = { frame = '123#00', every = '100ms' }"),
        ("1s", "send = { frame = '7E8#00' }"),
        ("1s", "send = { frame = '300#FF00', every = '50ms', bus = 'vcan1' }"),
        (
            "3s",
            "expect = 'rate.vcan0 == 10 and age.EcmDiagResponse >= 2 and rate.IpdmInputs == 30'; within = '1ms'",
        ),
        ("3s", "expect = 'pin.ClutchFeed == 0'; hold = '1s'"),
    ];
    assert_passed(&play("4s", &steps));
}

#[test]
fn a_failure_names_only_the_comparisons_that_failed() {
    let outcome = play(
        "2s",
        &[("0s", COOLING), ("2s", "expect = 'rate.EngineData == 100 and length.PowerStatus == 8'")],
    );
    assert!(
        outcome.causes()[0].ends_with("at 2s saw length.PowerStatus = 6 bytes"),
        "{:?}",
        outcome.causes()
    );
}

#[test]
fn a_shadow_is_what_acnets_ecu_would_send_whoever_sits_there() {
    let steps = [
        ("0s", "expect = 'shadow.AcRelay == unknown and shadow.AcRelayCoil == false'"),
        ("0s", COOLING),
        ("5s", "expect = 'shadow.AcRelay == true and shadow.AcRelayCoil == true'"),
        ("5s", "inject = { node = 'ecm', fault = 'bus-off' }"),
        ("8s", "expect = 'shadow.FanDrive == 100 and shadow.AcRelayCoil == false'"),
        ("8s", "expect = 'pin.FanDrive == shadow.FanDrive'"),
    ];
    let run = checked("t", &text("8s", &steps)).unwrap();
    assert_passed(&play("8s", &steps));

    let weak_fan = run.vehicle().with_figure("ipdm.fail_safe_fan_pct", 60.into()).unwrap();
    let causes = play_as_guest(run.clone(), NodeId::Ipdm, &weak_fan).causes();
    assert_eq!(causes.len(), 1, "{causes:?}");
    assert_names(&causes[0], &["pin.FanDrive = 60 % and shadow.FanDrive = 100 %"]);

    let run = run.seated(Seating::without(&[NodeId::Ipdm])).unwrap();
    let causes = Recording::default().play(&run, &mut run.sim()).unwrap().causes();
    assert_eq!(causes.len(), 1, "{causes:?}");
    assert_names(&causes[0], &["pin.FanDrive unknown", "shadow.FanDrive = 100 %"]);
}

#[test]
fn a_shadow_shares_its_seats_faults() {
    let steps = [
        ("0s", COOLING),
        ("4s", "inject = { node = 'ipdm', fault = 'bus-off', duration = '3s' }"),
        ("4s", "expect = 'shadow.AcRelayCoil == true'; hold = '1.9s'"),
        ("6100ms", "expect = 'shadow.AcRelayCoil == false'"),
        ("8s", "inject = { node = 'ipdm', fault = 'power-loss', duration = '1s' }"),
        ("8500ms", "expect = 'shadow.AcRelayCoil == unknown'"),
        ("9s", "expect = 'shadow.AcRelayCoil == true'; within = '200ms'"),
    ];
    let run = checked("t", &text("10s", &steps)).unwrap();
    assert_passed(&play_as_guest(run.clone(), NodeId::Ipdm, run.vehicle()));
}
