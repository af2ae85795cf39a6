//! The ECM's values and active test.

use acnet_ecu::{ActiveTest, ObdReadings, Reading};
use acnet_model::ValueSpec as Spec;
use acnet_signals::sensors::AIR_THERMISTOR;

use crate::Ecm;
use crate::cuts::CutReason;

pub(crate) const COOLING_FAN: ActiveTest = ActiveTest::new(
    0x1209,
    Spec::percent("ecm.cooling_fan_pct", "The fan duty that it asks of the IPDM E/R."),
);

const ENGINE_RPM: Reading<Ecm> = Reading::monitored(
    0x1205,
    Spec::number("ecm.engine_rpm", "rpm", [0.0, 16383.0], 0, "Engine speed."),
    |it| it.inputs.engine_rpm.into(),
);
const COOLANT_C: Reading<Ecm> = Reading::monitored(
    0x1206,
    Spec::celsius("ecm.coolant_c", "Coolant temperature, or its estimate while the sensor has failed."),
    |it| it.inputs.has_harness.then(|| it.coolant.celsius()).into(),
);
const SPEED_KPH: Reading<Ecm> = Reading::monitored(
    0x1207,
    Spec::number("ecm.speed_kph", "km/h", [0.0, 655.4], 1, "Road speed, from the meter."),
    |it| it.inputs.speed_kph.into(),
);
const PEDAL_PCT: Reading<Ecm> =
    Reading::monitored(0x1208, Spec::percent("ecm.pedal_pct", "Accelerator pedal."), |it| {
        it.inputs.pedal_pct.into()
    });
const BATTERY_V: Reading<Ecm> =
    Reading::monitored(0x120B, Spec::volts("ecm.battery_v", "Its supply."), |it| it.inputs.battery_v.into());
const AMBIENT_C: Reading<Ecm> = Reading::monitored(
    0x120C,
    Spec::celsius("ecm.ambient_c", "Outside air, by the amp's ambient sensor."),
    |it| it.inputs.ambient_sensor_v.map(|volts| AIR_THERMISTOR.apparent_c(AIR_THERMISTOR.read(volts))).into(),
);

pub(crate) const OBD: ObdReadings<Ecm> = ObdReadings {
    rpm: ENGINE_RPM,
    coolant_c: COOLANT_C,
    speed_kph: SPEED_KPH,
    pedal_pct: PEDAL_PCT,
    battery_v: BATTERY_V,
    ambient_c: AMBIENT_C,
};

pub(crate) const READINGS: &[Reading<Ecm>] = &[
    Reading::monitored(0x1201, Spec::flag("ecm.compressor_request", "It asks for the A/C relay."), |it| {
        it.compressor_request.into()
    }),
    Reading::monitored(
        0x1202,
        Spec::number("ecm.pressure_mpa", "MPa", [-0.1, 5.0], 3, "High-side gauge pressure, by its sensor."),
        |it| it.inputs.valid_pressure_mpa().into(),
    ),
    Reading::inner(
        Spec::one_of("ecm.cut_reason", CutReason::NAMES, "What would stop the compressor, wanted or not."),
        |it| it.cut_reason.name().into(),
    ),
    Reading::monitored(0x1203, Spec::flag("ecm.ac_on", "A/C ON, as it arrives."), |it| {
        it.inputs.ac_on.into()
    }),
    Reading::monitored(0x1204, Spec::flag("ecm.blower_on", "Blower ON, as it arrives."), |it| {
        it.inputs.blower_on.into()
    }),
    ENGINE_RPM,
    COOLANT_C,
    SPEED_KPH,
    PEDAL_PCT,
    COOLING_FAN.reading(|it| it.cooling_fan_pct.into()),
    Reading::monitored(
        0x120A,
        Spec::flag("ecm.ac_relay", "The A/C relay, as the IPDM E/R reports it."),
        |it| it.inputs.ac_relay.into(),
    ),
    BATTERY_V,
    AMBIENT_C,
    Reading::inner(Spec::flag("ecm.oil_circulation", "It wants the compressor, to circulate oil."), |it| {
        it.circulates_oil.into()
    }),
];
