//! From the intake door to the outlets: filter, blower, evaporator, air-mix doors, heater core and ducts.

use crate::air::{AIR_J_KG_K, AIR_KG_M3, Fins};
use crate::cabin::{Cabin, Supply};
use crate::engine::Engine;
use crate::evaporator::Evaporator;
use crate::math::{blend, follow, square};
use crate::surroundings::Surroundings;
use crate::{Inputs, Readings, parameters};

/// How the air divides between driver, passenger and rear.
const ZONE_SHARES: [f64; 3] = [0.44, 0.44, 0.12];
const BLOWER_LAG_S: f64 = 0.5;
/// The motor at full speed; the air cools it.
pub(crate) const BLOWER_W: f64 = 220.0;
/// What the car's own speed pushes through the fresh-air intake, at 100 km/h.
const RAM_KG_S: f64 = 0.015;
// The flow that each narrower path loses, against the face vents at full cold.
const FOOT_LOSS: f64 = 0.15;
const DEFROST_LOSS: f64 = 0.2;
const HEATER_LOSS: f64 = 0.15;
const BLOCKED_FILTER_LOSS: f64 = 0.7;
/// The air flow at which `heater_w_k` holds.
const RATED_HEATER_KG_S: f64 = 0.1;
const DUCTS_J_K: f64 = 600.0;
/// From the evaporator through its case to the cabin, which matters only when no air flows.
const CASE_W_K: f64 = 8.0;

#[derive(Debug, Clone)]
pub(crate) struct AirPath {
    spec: parameters::AirPath,
    heater: Fins,
    blower_speed: f64,
    air_kg_s: f64,
    /// Each zone's duct, and the air that leaves it.
    outlets_c: [f64; 3],
}

impl AirPath {
    pub(crate) fn soaked(spec: &parameters::AirPath, celsius: f64) -> Self {
        Self {
            spec: spec.clone(),
            heater: Fins::new(spec.heater_w_k, RATED_HEATER_KG_S),
            blower_speed: 0.0,
            air_kg_s: 0.0,
            outlets_c: [celsius; 3],
        }
    }

    /// Returns what the cabin receives. `supply` is the battery's voltage against the blower's rated one.
    pub(crate) fn step(
        &mut self,
        supply: f64,
        cabin: &Cabin,
        evaporator: &mut Evaporator,
        engine: &mut Engine,
        around: &mut Surroundings,
    ) -> Supply {
        let (inputs, dt_s) = (around.inputs, around.dt_s);
        let before = self.blower_speed;
        follow(&mut self.blower_speed, supply * inputs.blower_pct / 100.0, BLOWER_LAG_S, dt_s);
        let speed = 0.5 * (before + self.blower_speed);
        let heated = inputs.air_mix.map(|mix| blend(self.spec.air_mix_leak_pct / 100.0, 1.0, mix));
        let heated_share: f64 = heated.iter().zip(ZONE_SHARES).map(|(heated, share)| heated * share).sum();
        self.air_kg_s = self.flow_kg_s(speed, heated_share, inputs) * evaporator.open_share();

        // With the windows down, what the intake finds in the footwell is outside air.
        let fresh_share = if inputs.windows_open { 1.0 } else { inputs.fresh_share };
        let mut inlet = cabin.air().mixed_with(around.outside, fresh_share);
        let blower_k = BLOWER_W * square(speed) / (AIR_J_KG_K * self.rated_kg_s());
        inlet.celsius += blower_k;
        let air_w_k = self.air_kg_s * AIR_J_KG_K;
        around.boundary_w(air_w_k * blower_k);
        let case_w = CASE_W_K * (cabin.interior_c() - evaporator.fins_c());
        let cooled = evaporator.treat(inlet, self.air_kg_s, around);
        evaporator.give_up(-case_w * dt_s);

        let heater = self.heater.effectiveness(self.air_kg_s * heated_share);
        let heater_k = heater * (engine.coolant_c() - cooled.celsius);
        engine.give_up(air_w_k * heated_share * heater_k * dt_s);

        // The ducts change quickly, so their flows are taken at the middle of the step.
        let (mut mean_c, mut ducts_w) = (self.outlets_c, 0.0);
        let midstep_j_k = DUCTS_J_K + 0.5 * dt_s * (air_w_k + self.spec.ducts_w_k);
        for (zone, outlet_c) in self.outlets_c.iter_mut().enumerate() {
            let wall_w = |duct_c| self.spec.ducts_w_k * (cabin.interior_c() - duct_c);
            let stream_w = air_w_k * (cooled.celsius + heated[zone] * heater_k - *outlet_c);
            let rise_k = (wall_w(*outlet_c) + stream_w) * dt_s / midstep_j_k;
            *outlet_c += rise_k;
            mean_c[zone] += 0.5 * rise_k;
            ducts_w += ZONE_SHARES[zone] * wall_w(mean_c[zone]);
        }
        let [driver_c, passenger_c, rear_c] = mean_c;
        Supply {
            air_kg_s: self.air_kg_s,
            fresh_share,
            sides_c: [driver_c, passenger_c].map(|side_c| blend(side_c, rear_c, ZONE_SHARES[2])),
            water_kg_kg: cooled.water_kg_kg,
            interior_w: -ducts_w - case_w,
        }
    }

    fn rated_kg_s(&self) -> f64 {
        self.spec.blower_m3h * AIR_KG_M3 / 3600.0
    }

    fn flow_kg_s(&self, blower_speed: f64, heated_share: f64, inputs: &Inputs) -> f64 {
        let ram_kg_s = RAM_KG_S * inputs.fresh_share * inputs.speed_kph / 100.0;
        // The pressures of blower and ram air add, and flow goes with the root of pressure.
        (square(self.rated_kg_s() * blower_speed) + square(ram_kg_s)).sqrt()
            * (1.0 - FOOT_LOSS * inputs.foot_share - DEFROST_LOSS * inputs.defrost_share)
            * (1.0 - HEATER_LOSS * heated_share)
            * (1.0 - BLOCKED_FILTER_LOSS * inputs.faults.cabin_filter_blocked)
    }

    pub(crate) fn blower_speed(&self) -> f64 {
        self.blower_speed
    }

    pub(crate) fn set_outlets_c(&mut self, celsius: f64) {
        self.outlets_c = [celsius; 3];
    }

    pub(crate) fn stored_j(&self) -> f64 {
        self.outlets_c.iter().zip(ZONE_SHARES).map(|(celsius, share)| DUCTS_J_K * share * celsius).sum()
    }

    pub(crate) fn read(&self, readings: &mut Readings) {
        [readings.vent_c, readings.passenger_vent_c, readings.rear_vent_c] = self.outlets_c;
        readings.air_flow_m3h = self.air_kg_s * 3600.0 / AIR_KG_M3;
    }
}
