//! FAN-3: the cooling fan follows the greater of the A/C's demand and the coolant's.

use acnet_control::stage;
use acnet_vehicle::Vehicle;

use crate::coolant::Coolant;
use crate::inputs::Inputs;

#[derive(Clone, Default)]
pub(crate) struct Fan {
    coolant_stage: usize,
    ac_stages: [usize; 2],
}

impl Fan {
    /// The duty to ask of the IPDM E/R.
    pub(crate) fn step(&mut self, vehicle: &Vehicle, inputs: &Inputs, coolant: &Coolant) -> f64 {
        let demand_pct = self.for_coolant(vehicle, coolant).max(self.for_ac(vehicle, inputs));
        if inputs.ignition.is_on() { demand_pct } else { 0.0 }
    }

    fn for_coolant(&mut self, vehicle: &Vehicle, coolant: &Coolant) -> f64 {
        if coolant.is_estimated() {
            return vehicle.ecm.coolant_fail_safe.fan_pct;
        }
        let figures = &vehicle.ecm.coolant_fan;
        self.coolant_stage = stage(self.coolant_stage, coolant.celsius(), &figures.up_c, &figures.down_c);
        figures.duty_pct[self.coolant_stage]
    }

    fn for_ac(&mut self, vehicle: &Vehicle, inputs: &Inputs) -> f64 {
        if vehicle.amp.fan_stages.is_some() {
            // FSF-3: where the request comes by wire, the compressor can run while the amp's frame is lost.
            return inputs.amp_fan_strength_pct.unwrap_or(if inputs.wants_cooling() { 100.0 } else { 0.0 });
        }
        let Some(table) = &vehicle.ecm.ac_fan else { return 0.0 };
        // With no pressure to go by, it takes stage 3.
        let pressure_mpa = inputs.valid_pressure_mpa().unwrap_or(table.pressure_up_mpa[1]);
        let strength_pct = table.advance(&mut self.ac_stages, inputs.speed_kph, pressure_mpa);
        if inputs.wants_cooling() { strength_pct } else { 0.0 }
    }
}
