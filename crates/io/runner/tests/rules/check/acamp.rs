//! Wrong and sound A/C amps.

use acnet_model::NodeId::Acamp;
use acnet_signals::can::{AmpClimate, EngineData, MeterRequests, MeterSpeed};
use acnet_signals::pins::{
    AmpAuxInputs, AmpInputs, AmpMemoryRead, AmpOutputs, DoorLineCommand, DoorPbrs, PanelDisplay,
    PanelSwitches, StepperDrive,
};
use acnet_signals::{PanelControl, Typed};
use serde_json::json;

use super::{Bug, Sound, Variant, assert_each_is_caught, assert_none_fails, own};
use crate::catalogue::{ALTIMA, DIESEL, QX56, REF, ROGUE, T30, T32};

/// A thermistor at 25 °C, and a sun sensor in the dark.
const MILD_V: f64 = 1.5893;
const DARK_V: f64 = 4.5;
/// Two controls, as `ActionControl` carries them.
const AC: f64 = PanelControl::Ac as u8 as f64;
const MAX_AC: f64 = PanelControl::MaxAc as u8 as f64;

const BUGS: &[Bug] = &[
    Bug("never asks for A/C", ALTIMA, "REQ-1", || own().sending(AmpClimate::AMP_AC_ON, |_| 0.0)),
    Bug("never lights the LED", ROGUE, "REQ-3", || own().sending(PanelDisplay::AC_LED, |_| 0.0)),
    Bug("latches defrost after 58 s", ROGUE, "REQ-4", || own().with("amp.defrost_request.latch_after_s", 58)),
    Bug("inverts its wire", T30, "REQ-5", || own().sending(AmpOutputs::AC_WIRE_GROUND, |it| 1.0 - it)),
    Bug("defrosts with wet air", T30, "REQ-7", || own().with("amp.panel.defrost_dries_air", false)),
    Bug("ignores DEF while off", ALTIMA, "REQ-8", || own().with("amp.automatic.def_switches_on", false)),
    Bug("fails the function check", QX56, "REQ-9", || own().with("amp.automatic.mode_switches_on", false)),
    Bug("circulates oil with no stroke", REF, "CMP-4", || own().sending(AmpClimate::ECV_DUTY, |_| 0.0)),
    Bug("circulates oil for 20 s", T32, "CMP-4", || own().with("amp.oil_circulation.run_s", 20)),
    Bug("stops at 2 °C", ALTIMA, "CMP-5", || own().with("amp.freeze.off_c", 2)),
    Bug("restarts at 4.5 °C", ROGUE, "CMP-5", || own().with("amp.freeze.on_c", 4.5)),
    Bug("lets the evaporator ice", DIESEL, "CMP-5", || own().hearing(AmpInputs::INTAKE_SENSOR, |_| MILD_V)),
    Bug("has one freeze limit", QX56, "CMP-6", || own().hearing(AmpInputs::AMBIENT_SENSOR, |_| MILD_V)),
    Bug("never rests sooner", ROGUE, "CMP-7", || own().with("amp.operating_rate.raise_c", json!([[0, 0]]))),
    Bug("holds the valve at full", T32, "CMP-8", || own().sending(AmpClimate::ECV_DUTY, |_| 100.0)),
    Bug("writes no setting", T32, "CMP-9", || own().mistaking_service(0x2E, 0xBA)),
    Bug("reads mph", T32, "FAN-1", || own().hearing(MeterSpeed::VEHICLE_SPEED, |it| it / 1.609)),
    Bug("steps down early", REF, "FAN-1", || {
        own().with("amp.fan_stages.pressure_down_mpa", json!([0.7, 1.3, 1.88]))
    }),
    Bug("runs the fan at speed", REF, "FAN-2", || {
        own().sending(AmpClimate::COOLING_FAN_STRENGTH, |it| it.max(40.0))
    }),
    Bug("rises in 4 s", ALTIMA, "BLW-1", || own().with("amp.blower.rise_s", 4)),
    Bug("jumps to full blower", T32, "BLW-1", || own().with("amp.blower.rise_s", 0.1)),
    Bug("has one air flow", T30, "BLW-2", || own().with("amp.automatic.blower_pct", json!([[0, 40]]))),
    Bug("waits for 60 °C", ALTIMA, "BLW-3", || own().with("amp.cold_start.coolant_c", 60)),
    Bug("waits for 220 s", QX56, "BLW-3", || own().with("amp.cold_start.longest_s", 220)),
    Bug("blows hot air after 1 s", ALTIMA, "BLW-4", || own().with("amp.hot_start.wait_s", 1)),
    Bug("does not dip", ROGUE, "BLW-5", || own().with("amp.blower_dip.duty_pct", 100)),
    Bug("shows 25 °C for ever", T30, "BLW-6", || own().sending(PanelDisplay::SHOW_TEMP, |_| 25.0)),
    Bug("halves each door's travel", ALTIMA, "DOR-1", || {
        own().sending(DoorLineCommand::COMMAND_TARGET, |it| it / 2.0)
    }),
    Bug("stays in DEF when off", ALTIMA, "DOR-2", || own().with("amp.doors.foot_when_off", false)),
    Bug("never reaches FOOT", T30, "DOR-3", || own().with("amp.automatic.mode_up_pct", json!([35, 150]))),
    Bug("takes a frost for mild", ROGUE, "DOR-4", || own().hearing(AmpInputs::AMBIENT_SENSOR, |_| MILD_V)),
    Bug("takes 30 % fresh air", ALTIMA, "DOR-5", || own().with("amp.automatic.part_fresh.fresh_pct", 30)),
    Bug("recirculates in FOOT", QX56, "DOR-6", || own().with("amp.doors.fresh_in_foot", false)),
    Bug("recirculates in DEF", T32, "DOR-6", || own().with("amp.doors.fresh_to_defrost", false)),
    Bug("excites all coils", T32, "DOR-7", || {
        own().sending(StepperDrive::AIR_MIX_COILS, |it| it.min(1.0) * 15.0)
    }),
    Bug("misses a loss of power", T32, "DOR-8", || own().hearing(AmpMemoryRead::MEMORY_KEPT, |_| 0.0)),
    Bug("resets a stop early", T32, "DOR-8", || own().with("amp.doors.reset_after_stops", 59)),
    Bug("resets a stop late", ROGUE, "DOR-8", || own().with("amp.doors.reset_after_stops", 61)),
    Bug("resets with a dark lamp", T32, "DOR-8", || own().sending(PanelDisplay::DEF_LAMP, |_| 0.0)),
    Bug("sends only targets", T30, "DOR-9", || own().with("wiring.line_checks", false)),
    Bug("reads a PBR backwards", QX56, "DOR-10", || own().hearing(DoorPbrs::AIR_MIX_PBR, |it| 5.0 - it)),
    Bug("ignores the cabin", T30, "TMP-1", || own().hearing(AmpInputs::IN_VEHICLE_SENSOR, |_| MILD_V)),
    Bug("ignores the sun", QX56, "TMP-1", || own().with("amp.automatic.sun_pct_per_kwm2", 0)),
    Bug("pins the door at 18.5 °C", ALTIMA, "TMP-2", || own().with("amp.panel.full_cold_c", 18.5)),
    Bug("misses the driver's sun", ALTIMA, "TMP-3", || own().hearing(AmpAuxInputs::SUN_SENSOR, |_| DARK_V)),
    Bug("is full hot at mid-dial", ROGUE, "TMP-4", || own().with("amp.panel.full_hot_c", 25)),
    Bug("never shows DUAL", ALTIMA, "TMP-3", || own().sending(PanelDisplay::SHOW_DUAL, |_| 0.0)),
    Bug("takes MAX A/C for A/C", ROGUE, "TMP-5", || {
        own().hearing(PanelSwitches::ACTION_CONTROL, |it| if it == MAX_AC { AC } else { it })
    }),
    Bug("ignores the evaporator", QX56, "TMP-6", || {
        own().with("amp.automatic.evaporator.angle_pct", json!([[0, 0]]))
    }),
    Bug("has the wrong pull-up", T32, "SEN-1", || own().hearing(AmpInputs::INTAKE_SENSOR, |it| it * 0.7)),
    Bug("trusts a warm sensor", T30, "SEN-2", || own().with("amp.ambient_lag.cold_engine_c", 90)),
    Bug("has no evaporator lag", ALTIMA, "SEN-3", || own().with("amp.intake_lag.slow_c_per_s", 19)),
    Bug("follows each shadow", T30, "SEN-4", || own().with("amp.automatic.sun_lag_s", 0.1)),
    Bug("gives up on its panel in 27 s", ALTIMA, "FSF-1", || own().with("amp.panel_fail_safe.after_s", 27)),
    Bug("keeps a lost pressure", T32, "FSF-3", || own().without_timeouts()),
    Bug("waits for a lost coolant", T30, "FSF-3", || own().with("amp.substitutes.coolant_c", 0)),
    Bug("believes a short", ROGUE, "FSF-5", || own().hearing(AmpInputs::INTAKE_SENSOR, |it| it.max(0.3))),
    Bug("believes an open cabin sensor", T30, "FSF-5", || {
        own().hearing(AmpInputs::IN_VEHICLE_SENSOR, |it| it.min(4.6))
    }),
    Bug("takes 8 s to set a code", T32, "DIA-1", || own().with("network.code_after_s", 8)),
    Bug("tests after 2 s", QX56, "DIA-3", || own().with("amp.switch_test.hold_s", 2)),
    Bug("has a window of 12 s", T30, "DIA-4", || own().with("amp.self_diagnosis.window_s", 12)),
    Bug("feels the cabin 5 °C warmer", T30, "PLT-4", || {
        own().hearing(AmpInputs::IN_VEHICLE_SENSOR, |it| it - 0.2)
    }),
    Bug("is kept alive by flawed frames", T32, "FSF-3", || own().kept_alive_by_flawed_frames()),
    Bug("is kept alive by a standing counter", T32, "FSF-3", || own().kept_alive_by_standing_counters()),
    Bug("takes any change of a counter", T32, "NET-6", || own().taking_counters(|last, this| this != last)),
    Bug("waits for a counter of 16", T32, "NET-6", || own().taking_counters(|last, this| this == last + 1)),
    Bug("sends an unknown ID when asleep", REF, "NET-2", || own().also_sending_id(AmpOutputs::LAYOUT, 0x123)),
    Bug("sends another's diagnostic response", REF, "NET-1", || {
        own().also_sending_id(AmpOutputs::LAYOUT, 0x7E8)
    }),
    Bug("sends the plant's pins", REF, "NET-1", || own().also_sending(AmpOutputs::LAYOUT, AmpInputs::LAYOUT)),
    Bug("sends requests that the vehicle lacks", REF, "NET-1", || {
        own().also_sending(AmpOutputs::LAYOUT, MeterRequests::LAYOUT)
    }),
    Bug("skips some pin frames", REF, "NET-1", || own().skipping_some(AmpOutputs::LAYOUT)),
    Bug("ignores the block size", REF, "UDS-1", || own().ignoring_block_size()),
    Bug("has active tests that do nothing", REF, "UDS-3", || own().with_idle_active_tests()),
    Bug("takes ACC for ON", REF, "REQ-6", || {
        own().hearing(AmpInputs::AMP_IGNITION, |it| if it == 1.0 { 3.0 } else { it })
    }),
    Bug("never misses the meter", REF, "UDS-2", || {
        own().not_watching(MeterSpeed::LAYOUT, EngineData::LAYOUT)
    }),
];

/// Its thermistors read about 0.15 °C off, as another maker's table of the same curve might.
fn with_other_curve() -> Variant {
    own()
        .hearing(AmpInputs::INTAKE_SENSOR, |volts| volts * 1.003)
        .hearing(AmpInputs::AMBIENT_SENSOR, |volts| volts * 0.997)
}

fn hasty() -> Variant {
    own()
        .with("network.timeout_s", 0.5)
        .with("network.code_after_s", 1)
        .with("amp.blower.duty_pct", json!([35, 45, 55, 65, 75, 85, 95]))
        .with("amp.substitutes.ambient_c", 25)
}

fn patient() -> Variant {
    own()
        .with("network.timeout_s", 4)
        .with("network.code_after_s", 4)
        .with("amp.blower.duty_pct", json!([15, 30, 45, 60, 75, 90, 100]))
        .with("amp.substitutes.ambient_c", 10)
}

fn with_firm_auto(amp: Variant) -> Variant {
    amp.with("amp.automatic.cabin_pct_per_c", 11)
        .with("amp.automatic.sun_pct_per_kwm2", 30)
        .with("amp.automatic.sun_lag_s", 15)
        .with("amp.automatic.mode_up_pct", json!([45, 65]))
        .with("amp.automatic.mode_down_pct", json!([40, 58]))
        .with("amp.substitutes.in_vehicle_c", 24)
}

fn with_gentle_auto(amp: Variant) -> Variant {
    amp.with("amp.automatic.cabin_pct_per_c", 5)
        .with("amp.automatic.sun_pct_per_kwm2", 12)
        .with("amp.automatic.sun_lag_s", 60)
        .with("amp.automatic.base_pct", json!([[-20, 85], [20, 45], [40, 20]]))
        .with("amp.automatic.blower_pct", json!([[-40, 90], [30, 30], [60, 30], [130, 75]]))
        .with("amp.substitutes.in_vehicle_c", 27)
}

const SOUND: &[Sound] = &[
    Sound("is 150 ms late", REF, || own().late(150)),
    Sound("is 100 ms late", QX56, || own().late(100)),
    Sound("has another curve", ROGUE, with_other_curve),
    Sound("is hasty", T32, || {
        hasty()
            .with("amp.blower.rise_s", 3)
            .with("amp.oil_circulation.run_s", 2)
            .with("amp.ecv.target_c", 4)
            .with("amp.ecv.start_pct", 30)
    }),
    Sound("is hasty", ALTIMA, || {
        with_firm_auto(hasty())
            .with("amp.intake_lag.slow_c_per_s", 1)
            .with("amp.foot_demist.off_c", 0)
            .with("amp.foot_demist.on_c", -3)
    }),
    Sound("is patient", DIESEL, || {
        with_gentle_auto(patient())
            .with("amp.blower.rise_s", 14)
            .with("amp.freeze.off_c", 0)
            .with("amp.freeze.on_c", 7)
            .with("amp.cold_start.coolant_c", 45)
            .with("amp.cold_start.longest_s", 210)
    }),
];

#[test]
fn each_bug_fails_its_rule() {
    assert_each_is_caught(Acamp, BUGS);
}

#[test]
fn a_sound_one_fails_nothing() {
    assert_none_fails(Acamp, SOUND);
}
