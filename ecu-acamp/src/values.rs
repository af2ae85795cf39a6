//! The amp's values.

use acnet_ecu::{ActiveTest, Reading};
use acnet_model::{Value, ValueSpec as Spec};
use acnet_signals::{Door, PanelTest};

use crate::compressor::OffReason;
use crate::inputs::apparent_c;
use crate::self_test::PANEL_CODES;
use crate::{Acamp, outputs, workshop};

const SUN_WM2: [f64; 2] = [0.0, 1500.0];

pub(crate) const READINGS: &[Reading<Acamp>] = &[
    Reading::monitored(0x1101, Spec::flag("acamp.ac_on", "A/C ON: it wants the compressor."), |it| {
        it.commands.ac_on.into()
    }),
    Reading::monitored(0x1102, Spec::flag("acamp.blower_on", "Blower ON: a fan speed is selected."), |it| {
        it.commands.blower_on.into()
    }),
    Reading::monitored(0x1103, Spec::flag("acamp.ac_led", "The A/C switch's LED."), |it| {
        outputs::ac_led(it).into()
    }),
    Reading::inner(Spec::one_of("acamp.off_reason", OffReason::NAMES, "Why it withholds A/C ON."), |it| {
        it.compressor.off_reason.name().into()
    }),
    workshop::BLOWER.reading(|it| it.commands.blower_duty_pct.into()),
    workshop::MODE.reading(|it| it.commands.mode.name().into()),
    workshop::INTAKE.reading(|it| it.commands.intake.name().into()),
    workshop::AIR_MIX.reading(|it| it.commands.air_mix_pct[0].into()),
    workshop::PASSENGER_AIR_MIX
        .reading(|it| output(it, &workshop::PASSENGER_AIR_MIX, it.commands.air_mix_pct[1])),
    workshop::REAR_AIR_MIX.reading(|it| output(it, &workshop::REAR_AIR_MIX, it.commands.air_mix_pct[2])),
    workshop::DEFROSTER.reading(|it| output(it, &workshop::DEFROSTER, it.commands.defroster_pct)),
    workshop::ECV.reading(|it| it.commands.ecv_duty_pct.into()),
    Reading::monitored(
        0x110C,
        Spec::percent("acamp.fan_strength_pct", "The fan strength that it asks for."),
        |it| it.commands.fan_strength_pct.into(),
    ),
    Reading::inner(Spec::number("acamp.speed_stage", "", [1.0, 3.0], 0, "The stage of road speed."), |it| {
        fan_stage(it, 0)
    }),
    Reading::inner(Spec::number("acamp.pressure_stage", "", [1.0, 4.0], 0, "The stage of pressure."), |it| {
        fan_stage(it, 1)
    }),
    Reading::monitored(
        0x1110,
        Spec::number("acamp.ambient_c", "°C", [-60.0, 215.0], 2, "Ambient temperature, as recognised."),
        |it| it.inputs.ambient_c.map(|_| it.sensors.ambient_c).into(),
    ),
    Reading::monitored(
        0x1111,
        Spec::celsius("acamp.in_vehicle_c", "Cabin temperature, as recognised."),
        |it| it.inputs.in_vehicle_c.map(|_| it.sensors.in_vehicle_c).into(),
    ),
    Reading::inner(
        Spec::celsius("acamp.driver_cabin_c", "The driver's side, as it reckons with DUAL on."),
        |it| side_c(it, 0),
    ),
    Reading::inner(Spec::celsius("acamp.passenger_cabin_c", "The passenger's side, likewise."), |it| {
        side_c(it, 1)
    }),
    Reading::monitored(
        0x1112,
        Spec::celsius("acamp.intake_c", "Evaporator temperature, as recognised."),
        |it| it.sensors.intake_c.into(),
    ),
    Reading::monitored(
        0x1113,
        Spec::number("acamp.sun_wm2", "W/m²", SUN_WM2, 0, "Sun on the driver's side, as recognised."),
        |it| it.inputs.sun_wm2[0].map(|_| it.sensors.sun_wm2[0]).into(),
    ),
    Reading::monitored(
        0x1114,
        Spec::number(
            "acamp.passenger_sun_wm2",
            "W/m²",
            SUN_WM2,
            0,
            "Sun on the passenger's side, as recognised.",
        ),
        |it| it.inputs.sun_wm2[1].map(|_| it.sensors.sun_wm2[1]).into(),
    ),
    Reading::monitored(
        0x1115,
        Spec::celsius("acamp.ambient_sensor_c", "The ambient sensor: −42 when open, 100 when shorted."),
        |it| apparent_c(it.inputs.ambient_c).into(),
    ),
    Reading::monitored(
        0x1116,
        Spec::celsius("acamp.in_vehicle_sensor_c", "The in-vehicle sensor, likewise."),
        |it| apparent_c(it.inputs.in_vehicle_c).into(),
    ),
    Reading::monitored(
        0x1117,
        Spec::celsius("acamp.intake_sensor_c", "The intake sensor, likewise."),
        |it| apparent_c(it.inputs.intake_c).into(),
    ),
    Reading::monitored(
        0x1118,
        Spec::number(
            "acamp.target_c",
            "°C",
            [0.0, 50.0],
            2,
            "The driver's setting, after correction and trim.",
        ),
        |it| it.temperature.target_c.into(),
    ),
    Reading::monitored(
        0x1119,
        Spec::celsius("acamp.coolant_c", "Coolant, from the ECM, or its substitute."),
        |it| it.inputs.coolant_c.into(),
    ),
    Reading::monitored(0x111A, Spec::volts("acamp.battery_v", "Its supply."), |it| {
        it.inputs.battery_v.into()
    }),
    Reading::monitored(
        0x1120,
        Spec::percent("acamp.mode_door_pct", "Where it believes the mode door is."),
        |it| it.doors.position_pct(Door::Mode).into(),
    ),
    Reading::monitored(
        0x1121,
        Spec::percent("acamp.air_mix_door_pct", "Where it believes the driver's air-mix door is."),
        |it| it.doors.position_pct(Door::AirMix).into(),
    ),
    Reading::monitored(
        0x1122,
        Spec::percent("acamp.intake_door_pct", "Where it believes the intake door is."),
        |it| it.doors.position_pct(Door::Intake).into(),
    ),
    Reading::inner(Spec::flag("acamp.door_reset", "A zero-position reset is due or running."), |it| {
        it.doors.is_finding_zero().into()
    }),
    Reading::inner(Spec::flag("acamp.fail_safe", "It has lost its panel, and runs by itself."), |it| {
        it.fail_safe.is_active.into()
    }),
    Reading::inner(
        Spec::one_of("acamp.self_test", PanelTest::NAMES, "The panel's running self-test."),
        |it| it.self_test.shown().name().into(),
    ),
    Reading::inner(
        Spec::any_of("acamp.panel_codes", PANEL_CODES, "The codes that the panel can show now."),
        |it| Value::list(it.panel_codes.iter().copied()),
    ),
    Reading::inner(workshop::SETTINGS[0].spec, |it| setting(it, 0).into()),
    Reading::inner(workshop::SETTINGS[1].spec, |it| setting(it, 1).into()),
    Reading::inner(workshop::SETTINGS[2].spec, |it| setting(it, 2).map(|flag| flag != 0.0).into()),
    Reading::inner(workshop::SETTINGS[3].spec, |it| setting(it, 3).map(|flag| flag != 0.0).into()),
];

/// An output that only some vehicles have.
fn output(amp: &Acamp, test: &ActiveTest, value: f64) -> Value {
    amp.vehicle.meets(test.needs).then_some(value).into()
}

fn side_c(amp: &Acamp, side: usize) -> Value {
    let is_known = amp.inputs.in_vehicle_c.is_some() && amp.vehicle.meets(workshop::PASSENGER_AIR_MIX.needs);
    is_known.then(|| amp.sides.cabin_c(&amp.sensors)[side]).into()
}

fn fan_stage(amp: &Acamp, which: usize) -> Value {
    amp.vehicle.amp.fan_stages.as_ref().map(|_| (amp.compressor.fan_stages[which] + 1) as f64).into()
}

fn setting(amp: &Acamp, place: usize) -> Option<f64> {
    let setting = &workshop::SETTINGS[place];
    amp.vehicle.meets(setting.needs).then(|| (setting.get)(amp))
}
