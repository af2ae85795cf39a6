//! Wrong and sound ECMs.

use acnet_model::NodeId::Ecm;
use acnet_signals::Typed;
use acnet_signals::can::{
    AmpClimate, BodyRequests, EcmClimate, EngineData, EngineRequests, EngineTemperature, MeterRequests,
    MeterSpeed, PowerStatus,
};
use acnet_signals::pins::{EcmInputs, EcmOutputs, EcmWires};
use serde_json::json;

use super::{Bug, Sound, assert_each_is_caught, assert_none_fails, own};
use crate::catalogue::{ALTIMA, DIESEL, QX56, REF, ROGUE, T30, T32};

const BUGS: &[Bug] = &[
    Bug("ignores blower ON", REF, "REQ-1", || own().hearing(BodyRequests::BLOWER_ON, |_| 1.0)),
    Bug("ignores the amp's blower ON", ALTIMA, "REQ-1", || own().hearing(AmpClimate::AMP_BLOWER_ON, |_| 1.0)),
    Bug("takes a standing engine for running", REF, "REQ-2", || {
        own().hearing(EcmInputs::CRANK_SPEED, |it| it.max(700.0))
    }),
    Bug("misses an open A/C wire", T30, "REQ-5", || own().hearing(EcmWires::ECM_AC_WIRE, |_| 0.0)),
    Bug("sends absolute pressure", REF, "REQ-6", || {
        own().sending(EcmClimate::REFRIGERANT_PRESSURE, |it| it + 0.1)
    }),
    Bug("cuts 0.01 MPa late", REF, "CMP-1", || own().with("ecm.pressure_cut.high_mpa", 3.13)),
    Bug("cuts 0.01 MPa early", T30, "CMP-1", || own().with("ecm.pressure_cut.high_mpa", 2.736)),
    Bug("lowers its limit from 2,000 rpm", T32, "CMP-1", || {
        own().with("ecm.pressure_cut_at_speed.from_rpm", 2000)
    }),
    Bug("has next to no hysteresis", REF, "CMP-1", || {
        own().with("ecm.pressure_cut.high_hysteresis_mpa", 0.01)
    }),
    Bug("has no high-pressure cut", QX56, "CMP-1", || {
        own().hearing(EcmInputs::PRESSURE_SENSOR, |it| it.min(3.0))
    }),
    Bug("has no low-pressure cut", QX56, "CMP-1", || {
        own().hearing(EcmInputs::PRESSURE_SENSOR, |it| it.max(1.0))
    }),
    Bug("circulates oil for 4 s", ROGUE, "CMP-4", || own().with("ecm.oil_circulation.run_s", 4)),
    Bug("ignores the pedal", REF, "CMP-11", || own().hearing(EcmInputs::PEDAL_SENSOR, |_| 0.5)),
    Bug("ignores over-revving", DIESEL, "CMP-11", || {
        own().hearing(EcmInputs::CRANK_SPEED, |it| it.min(5000.0))
    }),
    Bug("ignores the amp's fan strength", T32, "FAN-3", || {
        own().hearing(AmpClimate::COOLING_FAN_STRENGTH, |_| 0.0)
    }),
    Bug("barely cools a hot engine", ALTIMA, "FAN-3", || {
        own().with("ecm.coolant_fan.duty_pct", json!([0, 10, 20]))
    }),
    Bug("keeps a lost request", REF, "FSF-3", || own().without_timeouts()),
    Bug("counts its warm-up from 20 °C", REF, "FSF-4", || own().with("ecm.coolant_fail_safe.start_c", 20)),
    Bug("takes an open sensor for a pressure", REF, "FSF-5", || {
        own().hearing(EcmInputs::PRESSURE_SENSOR, |it| it.min(4.9))
    }),
    Bug("never lights the lamp", REF, "DIA-1", || own().sending(EcmOutputs::MALFUNCTION_LAMP, |_| 0.0)),
    Bug("sends at half rate", REF, "NET-1", || own().at_half_rate(EngineRequests::LAYOUT)),
    Bug("never sleeps", REF, "NET-2", || own().never_sleeping()),
    Bug("counts only to 14", REF, "NET-3", || own().counting_modulo(15)),
    Bug("leaves out the CRC's last XOR", REF, "NET-4", || own().with_inverted_crc()),
    Bug("checks no CRC", REF, "NET-5", || own().without_crc_check()),
    Bug("checks no CRC", DIESEL, "NET-5", || own().without_crc_check()),
    Bug("checks no counter", ALTIMA, "NET-6", || own().without_counter_check()),
    Bug("checks no length", REF, "NET-7", || own().without_length_check()),
    Bug("checks no length", T30, "NET-7", || own().without_length_check()),
    Bug("does not restart", REF, "NET-8", || own().staying_off_after_power_loss()),
    Bug("breaks off long responses", REF, "UDS-1", || own().without_long_responses()),
    Bug("cannot clear codes", REF, "UDS-2", || own().mistaking_service(0x14, 0xBA)),
    Bug("gives a wrong speed by OBD-II", REF, "UDS-4", || {
        own().hearing(MeterSpeed::VEHICLE_SPEED, |it| it / 1.609)
    }),
    Bug("is kept alive by flawed frames", ALTIMA, "FSF-3", || own().kept_alive_by_flawed_frames()),
    Bug("is kept alive by a standing counter", ALTIMA, "FSF-3", || own().kept_alive_by_standing_counters()),
    Bug("takes any change of a counter", T32, "NET-6", || own().taking_counters(|last, this| this != last)),
    Bug("waits for a counter of 16", T32, "NET-6", || own().taking_counters(|last, this| this == last + 1)),
    Bug("sends an unknown ID when asleep", REF, "NET-2", || own().also_sending_id(EcmOutputs::LAYOUT, 0x123)),
    Bug("sends another's diagnostic response", REF, "NET-1", || {
        own().also_sending_id(EcmOutputs::LAYOUT, 0x764)
    }),
    Bug("sends the plant's pins", REF, "NET-1", || own().also_sending(EcmOutputs::LAYOUT, EcmInputs::LAYOUT)),
    Bug("sends requests that the vehicle lacks", REF, "NET-1", || {
        own().also_sending(EcmOutputs::LAYOUT, MeterRequests::LAYOUT)
    }),
    Bug("skips some pin frames", REF, "NET-1", || own().skipping_some(EcmOutputs::LAYOUT)),
    Bug("ignores the block size", REF, "UDS-1", || own().ignoring_block_size()),
    Bug("has active tests that do nothing", REF, "UDS-3", || own().with_idle_active_tests()),
    Bug("overflows at 4,096 rpm", REF, "REQ-6", || own().sending(EngineData::ENGINE_SPEED, |it| it % 4096.0)),
    Bug("overflows at 3.2 MPa", REF, "REQ-6", || {
        own().sending(EcmClimate::REFRIGERANT_PRESSURE, |it| it % 3.2)
    }),
    Bug("knows no frost", REF, "REQ-6", || {
        own().sending(EngineTemperature::COOLANT_TEMPERATURE, |it| it.max(0.0))
    }),
    Bug("never misses the IPDM E/R", REF, "UDS-2", || {
        own().not_watching(PowerStatus::LAYOUT, MeterSpeed::LAYOUT)
    }),
];

const SOUND: &[Sound] = &[
    Sound("is 150 ms late", REF, || own().late(150)),
    Sound("is hasty and cautious", QX56, || {
        own()
            .hasty()
            .with("ecm.pressure_cut_at_speed.high_mpa", 2.5)
            .with("ecm.pressure_cut.high_mpa", 2.8)
            .with("ecm.pressure_cut.low_mpa", 0.2)
            .with("ecm.pressure_cut.high_hysteresis_mpa", 0.9)
            .with("ecm.pressure_cut.low_hysteresis_mpa", 0.1)
            .with("ecm.load_cut.pedal_release_pct", 50)
            .with("ecm.load_cut.pedal_cut_pct", 70)
            .with("ecm.load_cut.high_release_rpm", 4500)
            .with("ecm.load_cut.high_cut_rpm", 5000)
            .with("ecm.load_cut.overheat_release_c", 100)
            .with("ecm.load_cut.overheat_cut_c", 108)
            .with("ecm.coolant_fan.down_c", json!([82, 92]))
            .with("ecm.coolant_fan.up_c", json!([88, 96]))
            .with(
                "ecm.ac_fan.strength_pct",
                json!([[60, 60, 100, 100], [45, 60, 80, 100], [30, 30, 60, 100]]),
            )
    }),
    Sound("is patient and bold", ALTIMA, || {
        own()
            .patient()
            .with("ecm.pressure_cut.high_hysteresis_mpa", 0.1)
            .with("ecm.pressure_cut.low_hysteresis_mpa", 0.01)
            .with("ecm.load_cut.pedal_cut_pct", 98)
            .with("ecm.load_cut.high_cut_rpm", 7000)
            .with("ecm.load_cut.low_cut_rpm", 300)
            .with("ecm.load_cut.overheat_cut_c", 125)
            .with("ecm.coolant_fan.up_c", json!([100, 110]))
            .with("ecm.coolant_fail_safe.fan_pct", 60)
            .with("ecm.ac_fan.speed_up_kph", json!([40, 110]))
    }),
];

#[test]
fn each_bug_fails_its_rule() {
    assert_each_is_caught(Ecm, BUGS);
}

#[test]
fn a_sound_one_fails_nothing() {
    assert_none_fails(Ecm, SOUND);
}
