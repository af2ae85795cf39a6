//! The IPDM E/R's values and active tests.

use acnet_ecu::{ActiveTest, Reading};
use acnet_model::ValueSpec as Spec;
use acnet_vehicle::Equipment;

use crate::Ipdm;

pub(crate) const AC_RELAY: ActiveTest =
    ActiveTest::new(0x1401, Spec::flag("ipdm.ac_relay", "It energises the A/C relay's coil."));
pub(crate) const COOLING_FAN: ActiveTest =
    ActiveTest::new(0x1402, Spec::percent("ipdm.cooling_fan_pct", "Its drive on the cooling fan."));
pub(crate) const ECV: ActiveTest = ActiveTest::new(
    0x1403,
    Spec::percent("ipdm.ecv_duty_pct", "Its drive on the compressor's control valve."),
)
.needing(Equipment::ControlValve);

pub(crate) const READINGS: &[Reading<Ipdm>] = &[
    AC_RELAY.reading(|it| it.outputs.ac_relay_coil.into()),
    COOLING_FAN.reading(|it| it.outputs.fan_drive.into()),
    ECV.reading(|it| it.outputs.ecv_drive.into()),
    Reading::monitored(
        0x1404,
        Spec::flag("ipdm.compressor_request", "The ECM's request, as it arrives."),
        |it| it.compressor_request.into(),
    ),
    Reading::monitored(
        0x1405,
        Spec::volts("ipdm.clutch_feed_v", "Its terminal behind relay and fuse."),
        |it| it.clutch_feed_v.into(),
    ),
    Reading::inner(Spec::flag("ipdm.fail_safe", "It has lost the ECM, and runs the fan."), |it| {
        it.fail_safe.into()
    }),
    Reading::inner(Spec::flag("ipdm.auto_active_test", "The auto active test is running."), |it| {
        it.auto_test.is_running().into()
    }),
];
