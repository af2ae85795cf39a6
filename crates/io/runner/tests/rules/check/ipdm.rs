//! Wrong and sound IPDM E/Rs.

use acnet_model::NodeId::Ipdm;
use acnet_signals::Typed;
use acnet_signals::can::{BodyStatus, EngineRequests, MeterRequests, PowerStatus};
use acnet_signals::pins::{IpdmInputs, IpdmOutputs};

use super::{Bug, Sound, Variant, assert_each_is_caught, assert_none_fails, failed_rules, own};
use crate::catalogue::{ALTIMA, DIESEL, REF, T32};

const BUGS: &[Bug] = &[
    Bug("never closes the relay", REF, "REQ-2", || own().sending(IpdmOutputs::AC_RELAY_COIL, |_| 0.0)),
    Bug("reports the relay inverted", REF, "REQ-2", || own().sending(PowerStatus::AC_RELAY, |it| 1.0 - it)),
    Bug("takes a second to react", REF, "REQ-2", || own().late(1000)),
    Bug("ignores the key", REF, "REQ-6", || own().hearing(IpdmInputs::IPDM_IGNITION, |_| 3.0)),
    Bug("has only on and off for the fan", REF, "FAN-3", || {
        own().sending(IpdmOutputs::FAN_DRIVE, |it| it.min(1.0) * 100.0)
    }),
    Bug("halves the valve's duty", T32, "CMP-8", || own().sending(IpdmOutputs::ECV_DRIVE, |it| it / 2.0)),
    Bug("has no fail-safe", REF, "FSF-2", || own().without_timeouts()),
    Bug("waits 6 s for the ECM", REF, "FSF-2", || own().with("network.timeout_s", 6)),
    Bug("fails safe at half fan", REF, "FSF-2", || own().with("ipdm.fail_safe_fan_pct", 50)),
    Bug("keeps a lost valve duty", T32, "FSF-3", || own().without_timeouts()),
    Bug("never sees the door", REF, "DIA-5", || own().hearing(BodyStatus::DRIVER_DOOR_OPEN, |_| 0.0)),
    Bug("tests after nine presses", REF, "DIA-5", || own().with("ipdm.auto_active_test.door_operations", 9)),
    Bug("tests for two rounds", REF, "DIA-5", || own().with("ipdm.auto_active_test.rounds", 2)),
    Bug("tests for four rounds", REF, "DIA-5", || own().with("ipdm.auto_active_test.rounds", 4)),
    Bug("tests the fan for 9 s", REF, "DIA-5", || own().with("ipdm.auto_active_test.fan_s", 9)),
    Bug("sends at half rate", REF, "NET-1", || own().at_half_rate(PowerStatus::LAYOUT)),
    Bug("sends eight bytes", REF, "NET-1", || own().with_length(PowerStatus::LAYOUT, 8)),
    Bug("sends the ECM's ID", REF, "NET-1", || {
        own().also_sending(PowerStatus::LAYOUT, EngineRequests::LAYOUT)
    }),
    Bug("never sleeps", REF, "NET-2", || own().never_sleeping()),
    Bug("checks no CRC", ALTIMA, "NET-5", || own().without_crc_check()),
    Bug("checks no counter", ALTIMA, "NET-6", || own().without_counter_check()),
    Bug("checks no length", ALTIMA, "NET-7", || own().without_length_check()),
    Bug("does not restart", REF, "NET-8", || own().staying_off_after_power_loss()),
    Bug("breaks off long responses", REF, "UDS-1", || own().without_long_responses()),
    Bug("cannot clear codes", REF, "UDS-2", || own().mistaking_service(0x14, 0xBA)),
    Bug("has no extended session", REF, "UDS-3", || own().mistaking_service(0x10, 0xBA)),
    Bug("is kept alive by flawed frames", REF, "FSF-3", || own().kept_alive_by_flawed_frames()),
    Bug("is kept alive by a standing counter", REF, "FSF-3", || own().kept_alive_by_standing_counters()),
    Bug("takes any change of a counter", T32, "NET-6", || own().taking_counters(|last, this| this != last)),
    Bug("waits for a counter of 16", T32, "NET-6", || own().taking_counters(|last, this| this == last + 1)),
    Bug("sends an unknown ID when asleep", REF, "NET-2", || {
        own().also_sending_id(IpdmOutputs::LAYOUT, 0x123)
    }),
    Bug("sends another's diagnostic response", REF, "NET-1", || {
        own().also_sending_id(IpdmOutputs::LAYOUT, 0x7E8)
    }),
    Bug("sends the plant's pins", REF, "NET-1", || {
        own().also_sending(IpdmOutputs::LAYOUT, IpdmInputs::LAYOUT)
    }),
    Bug("sends requests that the vehicle lacks", REF, "NET-1", || {
        own().also_sending(IpdmOutputs::LAYOUT, MeterRequests::LAYOUT)
    }),
    Bug("skips some pin frames", REF, "NET-1", || own().skipping_some(IpdmOutputs::LAYOUT)),
    Bug("ignores the block size", REF, "UDS-1", || own().ignoring_block_size()),
    Bug("has active tests that do nothing", REF, "UDS-3", || own().with_idle_active_tests()),
    Bug("takes ACC for ON", REF, "REQ-6", || {
        own().hearing(IpdmInputs::IPDM_IGNITION, |it| if it == 1.0 { 3.0 } else { it })
    }),
    Bug("checks no CRC, and is a step high", REF, "NET-5", || {
        own().without_crc_check().sending(IpdmOutputs::FAN_DRIVE, |it| if it > 0.0 { it + 0.5 } else { it })
    }),
    Bug("reports a closed relay in its fail-safe", REF, "FSF-2", || {
        own().sending(PowerStatus::AC_RELAY, |_| 1.0)
    }),
    Bug("never misses the BCM", REF, "UDS-2", || {
        own().not_watching(BodyStatus::LAYOUT, EngineRequests::LAYOUT)
    }),
];

const SOUND: &[Sound] = &[
    Sound("is 150 ms late", REF, || own().late(150)),
    Sound("ramps its fan", REF, || own().ramping(IpdmOutputs::FAN_DRIVE)),
    Sound("forgives a lost frame", T32, || {
        own().taking_counters(|last, this| matches!((this + 16 - last) % 16, 1 | 2))
    }),
    Sound("sends an ID of its own while awake", REF, || own().also_sending_id(PowerStatus::LAYOUT, 0x123)),
    Sound("is hasty", T32, || own().hasty().with("ipdm.auto_active_test.clutch_cycle_s", 1.2)),
    Sound("is patient", DIESEL, || own().patient().with("ipdm.auto_active_test.clutch_cycle_s", 2.9)),
];

#[test]
fn each_bug_fails_its_rule() {
    assert_each_is_caught(Ipdm, BUGS);
}

#[test]
fn a_sound_one_fails_nothing() {
    assert_none_fails(Ipdm, SOUND);
}

#[test]
fn one_gap_drags_down_no_other_rule() {
    let failed = |ecu: fn() -> Variant| failed_rules(Ipdm, REF, ecu);
    assert_eq!(failed(|| own().without_crc_check()), ["NET-5"]);
    assert_eq!(failed(|| own().without_counter_check()), ["NET-6"]);
    assert_eq!(failed(|| own().without_length_check()), ["NET-7"]);
    assert_eq!(failed(|| own().never_sleeping()), ["NET-2"]);
    assert_eq!(failed(|| own().without_timeouts()), ["FSF-2", "FSF-3", "UDS-2"]);
}
