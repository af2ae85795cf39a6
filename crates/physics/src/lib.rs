//! The physical model: refrigerant loop, air path, cabin and engine.

mod car;
mod inputs;
mod parameters;
mod readings;

pub use car::Car;
pub use inputs::{Faults, Inputs, Key};
pub use parameters::{CompressorKind, Parameters};
pub use readings::{Quantity, Readings};
