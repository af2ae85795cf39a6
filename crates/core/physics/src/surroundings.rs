//! What every part sees during one step.

use crate::air::Air;
use crate::readings::Overrides;
use crate::{Balance, Inputs};

pub(crate) struct Surroundings<'a> {
    pub(crate) inputs: &'a Inputs,
    pub(crate) outside: Air,
    pub(crate) forced: &'a Overrides,
    pub(crate) dt_s: f64,
    pub(crate) balance: &'a mut Balance,
}

impl Surroundings<'_> {
    /// Books power that crosses the car's boundary, positive inwards, and hands it back.
    pub(crate) fn boundary_w(&mut self, watts: f64) -> f64 {
        self.balance.gain(watts * self.dt_s);
        watts
    }
}
