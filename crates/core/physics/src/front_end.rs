//! The air that crosses the condenser and then the radiator, and the warmth of the engine bay.

use acnet_control::Memo;

use crate::air::AIR_J_KG_K;
use crate::math::{follow, square};
use crate::surroundings::Surroundings;
use crate::{Readings, parameters};

/// The air flow at which the condenser's and the radiator's conductances hold.
pub(crate) const RATED_AIR_KG_S: f64 = 0.6;
/// The motor at full speed.
pub(crate) const FAN_W: f64 = 240.0;
const FAN_LAG_S: f64 = 1.0;
/// What rises through warm fins by itself.
const DRAUGHT_KG_S: f64 = 0.04;
/// How far the bay of a standing car comes from the outside temperature towards the coolant's.
const BAY_WARMTH: f64 = 0.5;
/// The road speed that halves that.
const BAY_FLUSHED_KPH: f64 = 15.0;
const BAY_LAG_S: f64 = 90.0;

#[derive(Debug, Clone)]
pub(crate) struct FrontEnd {
    spec: parameters::FrontEnd,
    outside_c: f64,
    /// As a share of full speed, for the drive that it is given.
    rated_speed: Memo<f64>,
    fan_speed: f64,
    air_kg_s: f64,
    /// How much warmer than the outside the engine bay is.
    bay_k: f64,
    /// How much the condenser warms the air for the radiator.
    condenser_k: f64,
}

impl FrontEnd {
    pub(crate) fn soaked(spec: &parameters::FrontEnd, outside_c: f64) -> Self {
        Self {
            spec: spec.clone(),
            outside_c,
            rated_speed: Memo::default(),
            fan_speed: 0.0,
            air_kg_s: DRAUGHT_KG_S,
            bay_k: 0.0,
            condenser_k: 0.0,
        }
    }

    /// `supply` is the battery's voltage against the fan's rated one.
    pub(crate) fn step(&mut self, supply: f64, coolant_c: f64, around: &Surroundings) {
        let inputs = around.inputs;
        self.outside_c = inputs.ambient_c;
        // The drive sets the motor's power, and a fan's power goes with the cube of its speed.
        let driven = supply * self.rated_speed.of(inputs.cooling_fan_pct / 100.0, libm::cbrt);
        follow(&mut self.fan_speed, driven * (1.0 - inputs.faults.fan_seized), FAN_LAG_S, around.dt_s);
        let ram_kg_s = self.spec.ram_air_kg_s * inputs.speed_kph / 100.0;
        self.air_kg_s =
            (square(self.spec.fan_air_kg_s * self.fan_speed) + square(ram_kg_s) + square(DRAUGHT_KG_S))
                .sqrt();

        let flushing = 1.0 + inputs.speed_kph / BAY_FLUSHED_KPH;
        let still = 1.0 / (1.0 + square(inputs.speed_kph / BAY_FLUSHED_KPH));
        let settled_k = BAY_WARMTH * still * (coolant_c - self.outside_c).max(0.0);
        follow(&mut self.bay_k, settled_k, BAY_LAG_S / flushing, around.dt_s);
    }

    pub(crate) fn air_kg_s(&self) -> f64 {
        self.air_kg_s
    }

    pub(crate) fn fan_speed(&self) -> f64 {
        self.fan_speed
    }

    pub(crate) fn bay_c(&self) -> f64 {
        self.outside_c + self.bay_k
    }

    /// The air before the condenser. The fan pulls some of it round from the bay.
    pub(crate) fn inlet_c(&self) -> f64 {
        self.outside_c + self.bay_k * self.fan_speed * self.spec.recirculation_pct / 100.0
    }

    pub(crate) fn warm_by(&mut self, condenser_w: f64) {
        self.condenser_k = condenser_w / (self.air_kg_s * AIR_J_KG_K);
    }

    pub(crate) fn radiator_inlet_c(&self) -> f64 {
        self.inlet_c() + self.condenser_k
    }

    pub(crate) fn read(&self, readings: &mut Readings) {
        readings.fan_speed_pct = 100.0 * self.fan_speed;
        readings.ambient_sensor_c = self.outside_c + self.bay_k * self.spec.sensor_exposure_pct / 100.0;
    }
}
