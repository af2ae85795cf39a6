//! FSF-4: the coolant temperature that the ECM goes by.

use acnet_control::{Millis, interpolate};
use acnet_ecu::Cycle;
use acnet_vehicle::CoolantFailSafe;

use crate::inputs::Inputs;

#[derive(Clone, Default)]
pub(crate) struct Coolant {
    celsius: f64,
    is_estimated: bool,
    key_on_at: Millis,
}

impl Coolant {
    pub(crate) fn step(&mut self, figures: &CoolantFailSafe, inputs: &Inputs, cycle: &Cycle) {
        if cycle.key_on || !cycle.ignition.is_on() {
            self.key_on_at = cycle.now;
        }
        let measured = inputs.coolant_c.and_then(Result::ok);
        self.is_estimated = measured.is_none();
        self.celsius = measured.unwrap_or_else(|| {
            let warm_up = [[0.0, figures.start_c], [figures.rise_s, figures.end_c]];
            interpolate(&warm_up, (cycle.now - self.key_on_at).seconds())
        });
    }

    pub(crate) fn celsius(&self) -> f64 {
        self.celsius
    }

    pub(crate) fn is_estimated(&self) -> bool {
        self.is_estimated
    }
}
