//! The BCM's values and active tests.

use acnet_ecu::{ActiveTest, Reading};
use acnet_model::ValueSpec as Spec;
use acnet_signals::Ignition;

use crate::Bcm;

pub(crate) const BLOWER_RELAY: ActiveTest =
    ActiveTest::new(0x1306, Spec::flag("bcm.blower_relay", "It energises the relay that feeds the blower."));
pub(crate) const DEFOGGER_RELAY: ActiveTest =
    ActiveTest::new(0x1307, Spec::flag("bcm.defogger_relay", "It energises the rear defogger's relay."));

pub(crate) const READINGS: &[Reading<Bcm>] = &[
    Reading::monitored(0x1301, Spec::flag("bcm.ac_on", "Its A/C ON wire is grounded."), |it| it.ac_on.into()),
    Reading::monitored(0x1302, Spec::flag("bcm.blower_on", "Its blower ON wire is grounded."), |it| {
        it.blower_on.into()
    }),
    Reading::monitored(0x1303, Spec::one_of("bcm.ignition", Ignition::NAMES, "The ignition switch."), |it| {
        it.ignition.name().into()
    }),
    Reading::monitored(0x1304, Spec::flag("bcm.door_open", "The driver's door switch."), |it| {
        it.door_open.into()
    }),
    Reading::monitored(0x1305, Spec::flag("bcm.engine_runs", "The ECM reports a turning engine."), |it| {
        it.engine_runs.into()
    }),
    BLOWER_RELAY.reading(|it| it.blower_relay.into()),
    DEFOGGER_RELAY.reading(|it| it.defogger_relay.into()),
];
