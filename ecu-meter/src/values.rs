//! The meter's values.

use acnet_ecu::Reading;
use acnet_model::ValueSpec as Spec;

use crate::Meter;

pub(crate) const READINGS: &[Reading<Meter>] = &[
    Reading::monitored(
        0x1501,
        Spec::number("meter.speed_kph", "km/h", [0.0, 655.4], 1, "Road speed, by its sensor."),
        |it| it.needles.speed_needle.into(),
    ),
    Reading::monitored(
        0x1502,
        Spec::number("meter.engine_rpm", "rpm", [0.0, 8192.0], 0, "Engine speed, from the ECM."),
        |it| it.needles.tacho_needle.into(),
    ),
    Reading::monitored(
        0x1503,
        Spec::celsius("meter.coolant_c", "The temperature gauge; −40 at rest."),
        |it| it.needles.coolant_needle.into(),
    ),
    Reading::monitored(0x1504, Spec::flag("meter.ac_on", "Its A/C ON wire is grounded."), |it| {
        it.requests.meter_ac_on.into()
    }),
    Reading::monitored(0x1505, Spec::flag("meter.blower_on", "Its blower ON wire is grounded."), |it| {
        it.requests.meter_blower_on.into()
    }),
];
