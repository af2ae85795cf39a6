//! DIA-1: the ECM's trouble codes.

use acnet_ecu::{Code, Cycle};

use crate::inputs::Inputs;

// Only the engine's own sensor lights the warning lamp.
const COOLANT_LOW: Code =
    Code::related("P0117", "Coolant temperature sensor: low voltage (short)").with_lamp();
const COOLANT_HIGH: Code =
    Code::related("P0118", "Coolant temperature sensor: high voltage (open)").with_lamp();

const PRESSURE_LOW: Code = Code::assumed("P0532", "Refrigerant pressure sensor: low voltage (short)");
const PRESSURE_HIGH: Code = Code::assumed("P0533", "Refrigerant pressure sensor: high voltage (open)");

pub(crate) const ALL: &[&Code] = &[&COOLANT_LOW, &COOLANT_HIGH, &PRESSURE_LOW, &PRESSURE_HIGH];

pub(crate) fn check(inputs: &Inputs, cycle: &mut Cycle) {
    if let Some(reading) = inputs.coolant_c {
        cycle.check_circuit([&COOLANT_LOW, &COOLANT_HIGH], reading);
    }
    if let Some(reading) = inputs.pressure_mpa {
        cycle.check_circuit([&PRESSURE_LOW, &PRESSURE_HIGH], reading);
    }
}
