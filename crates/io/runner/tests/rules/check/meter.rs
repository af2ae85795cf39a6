//! Wrong and sound meters.

use acnet_model::NodeId::Meter;
use acnet_signals::Typed;
use acnet_signals::can::{BodyStatus, EngineData, MeterRequests, MeterSpeed};
use acnet_signals::pins::{MeterInputs, MeterOutputs};

use super::{Bug, Sound, assert_each_is_caught, assert_none_fails, own};
use crate::catalogue::{DIESEL, REF, T32};

const BUGS: &[Bug] = &[
    Bug("takes 4.8 V for active", DIESEL, "REQ-1", || {
        own().hearing(MeterInputs::METER_AC_WIRE, |it| 4.8 - it)
    }),
    Bug("misses an open blower wire", DIESEL, "REQ-5", || {
        own().hearing(MeterInputs::METER_BLOWER_WIRE, |_| 0.0)
    }),
    Bug("sends miles an hour", REF, "REQ-6", || own().sending(MeterSpeed::VEHICLE_SPEED, |it| it / 1.609)),
    Bug("doubles the engine speed", REF, "REQ-6", || own().hearing(EngineData::ENGINE_SPEED, |it| it * 2.0)),
    Bug("forgets the coolant's offset", REF, "REQ-6", || {
        own().sending(MeterOutputs::COOLANT_NEEDLE, |it| it + 40.0)
    }),
    Bug("has no door lamp", REF, "REQ-6", || own().hearing(BodyStatus::DRIVER_DOOR_OPEN, |_| 0.0)),
    Bug("freezes its needles", REF, "FSF-3", || own().without_timeouts()),
    Bug("misses an open speed line", REF, "DIA-1", || own().hearing(MeterInputs::SPEED_SENSOR_BIAS, |_| 2.5)),
    Bug("sends at half rate", REF, "NET-1", || own().at_half_rate(MeterSpeed::LAYOUT)),
    Bug("sends seven bytes", DIESEL, "NET-1", || own().with_length(MeterRequests::LAYOUT, 7)),
    Bug("never sleeps", REF, "NET-2", || own().never_sleeping()),
    Bug("counts only to 14", DIESEL, "NET-3", || own().counting_modulo(15)),
    Bug("leaves out the CRC's last XOR", DIESEL, "NET-4", || own().with_inverted_crc()),
    Bug("checks no length", REF, "NET-7", || own().without_length_check()),
    Bug("does not restart", REF, "NET-8", || own().staying_off_after_power_loss()),
    Bug("breaks off long responses", REF, "UDS-1", || own().without_long_responses()),
    Bug("cannot clear codes", REF, "UDS-2", || own().mistaking_service(0x14, 0xBA)),
    Bug("is kept alive by flawed frames", REF, "FSF-3", || own().kept_alive_by_flawed_frames()),
    Bug("sends an unknown ID when asleep", REF, "NET-2", || {
        own().also_sending_id(MeterOutputs::LAYOUT, 0x123)
    }),
    Bug("sends another's diagnostic response", REF, "NET-1", || {
        own().also_sending_id(MeterOutputs::LAYOUT, 0x7E8)
    }),
    Bug("sends the plant's pins", REF, "NET-1", || {
        own().also_sending(MeterOutputs::LAYOUT, MeterInputs::LAYOUT)
    }),
    Bug("sends requests that the vehicle lacks", REF, "NET-1", || {
        own().also_sending(MeterOutputs::LAYOUT, MeterRequests::LAYOUT)
    }),
    Bug("skips some pin frames", REF, "NET-1", || own().skipping_some(MeterOutputs::LAYOUT)),
    Bug("ignores the block size", REF, "UDS-1", || own().ignoring_block_size()),
    Bug("overflows at 128 km/h", REF, "REQ-6", || own().sending(MeterSpeed::VEHICLE_SPEED, |it| it % 128.0)),
    Bug("keeps a lost door", REF, "FSF-3", || own().not_watching(BodyStatus::LAYOUT, EngineData::LAYOUT)),
    Bug("never misses the BCM", REF, "UDS-2", || own().not_watching(BodyStatus::LAYOUT, EngineData::LAYOUT)),
];

const SOUND: &[Sound] = &[
    Sound("is 150 ms late", DIESEL, || own().late(150)),
    Sound("is hasty", REF, || own().hasty()),
    Sound("is patient", DIESEL, || own().patient()),
    Sound("has a speedometer that reads high", T32, || {
        own().sending(MeterOutputs::SPEED_NEEDLE, |it| it * 1.04)
    }),
];

#[test]
fn each_bug_fails_its_rule() {
    assert_each_is_caught(Meter, BUGS);
}

#[test]
fn a_sound_one_fails_nothing() {
    assert_none_fails(Meter, SOUND);
}
