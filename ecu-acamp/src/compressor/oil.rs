//! CMP-4: the compressor runs for some seconds after a start, to spread its oil.

use acnet_control::{Millis, OneShot};
use acnet_signals::Ignition;
use acnet_vehicle::Vehicle;

use crate::inputs::Inputs;

/// The amp must have seen the start, so one that boots beside a running engine does nothing.
#[derive(Clone, Default)]
pub(super) struct OilCirculation {
    own_run: OneShot,
    /// The ECM does not tell of its run, so the amp follows it by the same rule.
    ecm_run: OneShot,
}

impl OilCirculation {
    pub(super) fn step(&mut self, vehicle: &Vehicle, inputs: &Inputs, now: Millis) {
        let is_stopped = inputs.ignition != Ignition::On || inputs.engine_rpm == Some(0.0);
        if inputs.battery_v.is_some() && is_stopped {
            self.own_run.arm();
            self.ecm_run.arm();
        } else if inputs.engine_rpm.is_some_and(|rpm| rpm >= vehicle.ecm.load_cut.low_release_rpm) {
            if let Some(figures) = &vehicle.amp.oil_circulation {
                self.own_run.fire(now, figures.run_s);
            }
            if let (Some(figures), Some(coolant_c)) = (&vehicle.ecm.oil_circulation, inputs.coolant_c) {
                self.ecm_run.fire(now, if coolant_c <= figures.coolant_c { figures.run_s } else { 0.0 });
            }
        }
    }

    /// The amp itself asks for the compressor.
    pub(super) fn is_asked_for(&self, now: Millis) -> bool {
        self.own_run.is_on(now)
    }

    /// The amp or the ECM is circulating the oil.
    pub(super) fn is_running(&self, now: Millis) -> bool {
        self.own_run.is_on(now) || self.ecm_run.is_on(now)
    }
}
