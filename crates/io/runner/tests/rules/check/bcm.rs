//! Wrong and sound BCMs.

use acnet_model::NodeId::Bcm;
use acnet_signals::Typed;
use acnet_signals::can::{BodyRequests, BodyStatus, MeterRequests, MeterSpeed};
use acnet_signals::pins::{BcmInputs, BcmOutputs};

use super::{Bug, Sound, assert_each_is_caught, assert_none_fails, failed_rules, own};
use crate::catalogue::{ALTIMA, QX56, REF, ROGUE};

const BUGS: &[Bug] = &[
    Bug("takes 5 V for active", REF, "REQ-1", || own().hearing(BcmInputs::BCM_AC_WIRE, |it| 5.0 - it)),
    Bug("always sends blower ON", ROGUE, "REQ-1", || own().sending(BodyRequests::BLOWER_ON, |_| 1.0)),
    Bug("takes a second to react", REF, "REQ-1", || own().late(1000)),
    Bug("misses an open blower wire", QX56, "REQ-5", || own().hearing(BcmInputs::BCM_BLOWER_WIRE, |_| 0.0)),
    Bug("takes START for ON", REF, "REQ-6", || {
        own().sending(BodyStatus::IGNITION_POSITION, |it| if it == 2.0 { 3.0 } else { it })
    }),
    Bug("inverts the door switch", REF, "REQ-6", || own().hearing(BcmInputs::DOOR_SWITCH, |it| 1.0 - it)),
    Bug("sets one defogger bit", REF, "REQ-6", || {
        own().sending(BodyRequests::REAR_DEFOGGER, |it| it.min(1.0))
    }),
    Bug("leaves the blower relay on", ALTIMA, "REQ-6", || {
        own().sending(BcmOutputs::BLOWER_RELAY_COIL, |_| 1.0)
    }),
    Bug("sends at half rate", REF, "NET-1", || own().at_half_rate(BodyStatus::LAYOUT)),
    Bug("sends its pins at half rate", REF, "NET-1", || own().at_half_rate(BcmOutputs::LAYOUT)),
    Bug("sends one byte", REF, "NET-1", || own().with_length(BodyRequests::LAYOUT, 1)),
    Bug("sends 280 on the wrong bus", REF, "NET-1", || {
        own().also_sending(BcmOutputs::LAYOUT, MeterSpeed::LAYOUT)
    }),
    Bug("never sleeps", REF, "NET-2", || own().never_sleeping()),
    Bug("does not restart", REF, "NET-8", || own().staying_off_after_power_loss()),
    Bug("lacks tester present", REF, "UDS-1", || own().mistaking_service(0x3E, 0xBA)),
    Bug("never misses the ECM", REF, "UDS-2", || own().without_timeouts()),
    Bug("has no extended session", REF, "UDS-3", || own().mistaking_service(0x10, 0xBA)),
    Bug("sends an unknown ID when asleep", REF, "NET-2", || own().also_sending_id(BcmOutputs::LAYOUT, 0x123)),
    Bug("sends another's diagnostic response", REF, "NET-1", || {
        own().also_sending_id(BcmOutputs::LAYOUT, 0x7E8)
    }),
    Bug("sends the plant's pins", REF, "NET-1", || own().also_sending(BcmOutputs::LAYOUT, BcmInputs::LAYOUT)),
    Bug("sends requests that the vehicle lacks", REF, "NET-1", || {
        own().also_sending(BcmOutputs::LAYOUT, MeterRequests::LAYOUT)
    }),
    Bug("skips some pin frames", REF, "NET-1", || own().skipping_some(BcmOutputs::LAYOUT)),
    Bug("ignores the block size", REF, "UDS-1", || own().ignoring_block_size()),
    Bug("has active tests that do nothing", REF, "UDS-3", || own().with_idle_active_tests()),
    Bug("takes ACC for ON", REF, "REQ-6", || {
        own().hearing(BcmInputs::BCM_IGNITION, |it| if it == 1.0 { 3.0 } else { it })
    }),
];

const SOUND: &[Sound] = &[
    Sound("is 150 ms late", REF, || own().late(150)),
    Sound("is hasty", ROGUE, || own().hasty()),
    Sound("is patient", ALTIMA, || own().patient()),
];

#[test]
fn each_bug_fails_its_rule() {
    assert_each_is_caught(Bcm, BUGS);
}

#[test]
fn a_sound_one_fails_nothing() {
    assert_none_fails(Bcm, SOUND);
}

#[test]
fn an_open_blower_relay_drags_down_no_other_rule() {
    assert_eq!(failed_rules(Bcm, REF, || own().sending(BcmOutputs::BLOWER_RELAY_COIL, |_| 0.0)), ["REQ-6"]);
}
