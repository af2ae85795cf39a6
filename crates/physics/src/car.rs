//! The whole car.

use crate::{Inputs, Parameters, Quantity, Readings};

/// A car's physical state.
#[derive(Debug, Clone)]
pub struct Car {
    readings: Readings,
}

impl Car {
    /// A car that has stood in the shade until every part is at the ambient temperature.
    pub fn soaked(_parameters: &Parameters, _ambient_c: f64, _humidity_pct: f64) -> Self {
        Self { readings: Readings::default() }
    }

    /// Advances by `dt_s` seconds.
    pub fn step(&mut self, _inputs: &Inputs, _dt_s: f64) {}

    /// What instruments would show now.
    pub fn readings(&self) -> Readings {
        self.readings
    }

    /// Moves a quantity once.
    pub fn set(&mut self, _quantity: Quantity, _value: f64) {}

    /// Holds a quantity until it is released.
    pub fn force(&mut self, _quantity: Quantity, _value: f64) {}

    /// Lets a held quantity go.
    pub fn release(&mut self, _quantity: Quantity) {}
}
