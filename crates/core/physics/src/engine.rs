//! The engine: cranking, speed, warm-up, thermostat and radiator.

use crate::air::{AIR_J_KG_K, Fins};
use crate::front_end::{FrontEnd, RATED_AIR_KG_S};
use crate::math::{blend, follow, ramp, square};
use crate::surroundings::Surroundings;
use crate::{Inputs, Key, Quantity, Readings, parameters};

const CRANKING_S: f64 = 0.5;
const CRANKING_RPM: f64 = 250.0;
const SPEED_LAG_S: f64 = 0.2;
/// Added to the idle speed at 0 °C and below, and gone by 60 °C.
const FAST_IDLE_RPM: f64 = 150.0;
/// Added to the idle speed while the A/C relay is closed.
const IDLE_UP_RPM: f64 = 50.0;
const FLOORED_RPM: f64 = 5000.0;
const LIMITER_RPM: f64 = 6500.0;
/// In the lower gears the engine turns this fast at a walking pace, and joins top gear at 100 km/h.
const CREEP_RPM: f64 = 1000.0;

const ROLLING_N: f64 = 220.0;
const DRAG_N_S2_M2: f64 = 0.45;
const MOST_POWER_W: f64 = 110e3;
/// Heat into the coolant, for each watt of work.
const HEAT_PER_WORK: f64 = 0.6;
/// The part of the idle heat that is friction, and so grows with engine speed.
const FRICTION_SHARE: f64 = 0.45;
/// Thick oil and a rich mixture add this share at 0 °C and below, and nothing from 80 °C.
const COLD_EXTRA_HEAT: f64 = 0.7;
const BLOCK_W_K: f64 = 12.0;
/// From closed to wide open.
const THERMOSTAT_SPAN_K: f64 = 12.0;
/// The radiator's own chimney, and its radiation.
const RADIATOR_STILL_W_K: f64 = 65.0;
/// Under the cap's pressure. Steam carries off any heat that would take the coolant past it.
const BOILING_C: f64 = 128.0;
const STEAM_W_K: f64 = 20e3;

#[derive(Debug, Clone)]
pub(crate) struct Engine {
    spec: parameters::Engine,
    radiator: Fins,
    /// How long the key has been at `Run`.
    started_s: f64,
    rpm: f64,
    coolant_c: f64,
}

impl Engine {
    pub(crate) fn soaked(spec: &parameters::Engine, celsius: f64) -> Self {
        Self {
            spec: spec.clone(),
            radiator: Fins::new(spec.radiator_w_k, RATED_AIR_KG_S),
            started_s: 0.0,
            rpm: 0.0,
            coolant_c: celsius,
        }
    }

    /// Advances the engine's speed, and returns its mean over the step.
    pub(crate) fn turn(&mut self, around: &Surroundings) -> f64 {
        let (inputs, before) = (around.inputs, self.rpm);
        self.started_s = if inputs.key == Key::Run { self.started_s + around.dt_s } else { 0.0 };
        let wanted = match inputs.key {
            Key::Run if self.cranking() => CRANKING_RPM.max(self.rpm),
            Key::Run => self.running_rpm(inputs),
            Key::Off | Key::On => 0.0,
        };
        follow(&mut self.rpm, around.forced[Quantity::EngineRpm].unwrap_or(wanted), SPEED_LAG_S, around.dt_s);
        if wanted == 0.0 && self.rpm < 20.0 {
            self.rpm = 0.0;
        }
        0.5 * (before + self.rpm)
    }

    fn running_rpm(&self, inputs: &Inputs) -> f64 {
        let idle = self.spec.idle_rpm
            + FAST_IDLE_RPM * ramp(self.coolant_c, 60.0, 0.0)
            + IDLE_UP_RPM * f64::from(inputs.clutch_powered);
        let (top_gear, pace) = (self.spec.rpm_at_100_kph, inputs.speed_kph / 100.0);
        let geared =
            (top_gear * pace).max(blend(CREEP_RPM, top_gear, pace) * ramp(inputs.speed_kph, 0.0, 10.0));
        blend(idle, FLOORED_RPM, inputs.pedal_pct / 100.0).max(geared).min(LIMITER_RPM)
    }

    /// Burns fuel for the road and for `accessories_w`, and cools by the air of `front`.
    pub(crate) fn heat(&mut self, accessories_w: f64, front: &FrontEnd, around: &mut Surroundings) {
        let inputs = around.inputs;
        let speed_m_s = inputs.speed_kph / 3.6;
        let road_w = ((ROLLING_N + DRAG_N_S2_M2 * square(speed_m_s)) * speed_m_s).min(MOST_POWER_W);
        let unloaded_w =
            1000.0 * self.spec.idle_heat_kw * blend(1.0, self.rpm / self.spec.idle_rpm, FRICTION_SHARE);
        let cold = 1.0 + COLD_EXTRA_HEAT * ramp(self.coolant_c, 80.0, 0.0);
        let fuel_w = self.firing() * (cold * unloaded_w + HEAT_PER_WORK * (road_w + accessories_w));

        let opens_c = self.spec.thermostat_c;
        let thermostat =
            ramp(self.coolant_c, opens_c, opens_c + THERMOSTAT_SPAN_K).max(inputs.faults.thermostat_open);
        let air_kg_s = front.air_kg_s();
        let radiator_w_k = air_kg_s * AIR_J_KG_K * self.radiator.effectiveness(air_kg_s);
        let above_outside_k = self.coolant_c - inputs.ambient_c;
        let radiator_w =
            radiator_w_k * (self.coolant_c - front.radiator_inlet_c()) + RADIATOR_STILL_W_K * above_outside_k;
        let lost_w = self.firing() * thermostat * radiator_w
            + BLOCK_W_K * (1.0 + inputs.speed_kph / 50.0) * above_outside_k
            + STEAM_W_K * (self.coolant_c - BOILING_C).max(0.0);
        let net_w = around.boundary_w(fuel_w) + around.boundary_w(-lost_w);
        self.give_up(-net_w * around.dt_s);
    }

    /// 1 when the engine runs by itself and drives its pump and alternator, 0 at cranking speed and below.
    pub(crate) fn firing(&self) -> f64 {
        ramp(self.rpm, CRANKING_RPM, 2.0 * CRANKING_RPM)
    }

    pub(crate) fn cranking(&self) -> bool {
        // The margin keeps a rounded sum of steps from ending the crank a step early.
        self.started_s > 0.0 && self.started_s < CRANKING_S + 1e-6
    }

    pub(crate) fn give_up(&mut self, joules: f64) {
        self.coolant_c -= joules / (1000.0 * self.spec.heat_capacity_kj_k);
    }

    pub(crate) fn coolant_c(&self) -> f64 {
        self.coolant_c
    }

    pub(crate) fn set_coolant_c(&mut self, celsius: f64) {
        self.coolant_c = celsius;
    }

    pub(crate) fn set_rpm(&mut self, rpm: f64) {
        self.rpm = rpm;
    }

    pub(crate) fn stored_j(&self) -> f64 {
        1000.0 * self.spec.heat_capacity_kj_k * self.coolant_c
    }

    pub(crate) fn read(&self, readings: &mut Readings) {
        readings.engine_rpm = self.rpm;
        readings.coolant_c = self.coolant_c;
        readings.cranking = self.cranking();
    }
}
