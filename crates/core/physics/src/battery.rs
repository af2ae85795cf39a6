//! The battery and the alternator.

use crate::engine::Engine;
use crate::math::blend;
use crate::surroundings::Surroundings;
use crate::{Key, Quantity};

/// With no load, when drained and when full.
const RESTING_V: [f64; 2] = [11.8, 12.6];
const CHARGING_V: f64 = 14.2;
/// The voltage from which blower and fan reach their full speed.
const RATED_V: f64 = 13.5;
const CAPACITY_AS: f64 = 60.0 * 3600.0;
const BATTERY_OHM: f64 = 0.012;
const ALTERNATOR_OHM: f64 = 0.005;
const RECHARGE_A: f64 = 20.0;
const IGNITION_A: f64 = 8.0;
const STARTER_A: f64 = 170.0;
const CLUTCH_A: f64 = 3.5;
const DEFOGGER_A: f64 = 14.0;
/// What a flat battery and a weak alternator give, resting and charging.
const WEAK_V: [f64; 2] = [8.6, 8.8];

#[derive(Debug, Clone)]
pub(crate) struct Battery {
    /// From 0, drained, to 1.
    charge: f64,
    volts: f64,
}

impl Battery {
    pub(crate) fn full() -> Self {
        Self { charge: 1.0, volts: RESTING_V[1] }
    }

    /// `motors_w` is what blower and fan take.
    pub(crate) fn step(&mut self, motors_w: f64, engine: &Engine, around: &Surroundings) {
        let inputs = around.inputs;
        let load_a = motors_w / RATED_V
            + IGNITION_A * f64::from(inputs.key != Key::Off)
            + STARTER_A * f64::from(engine.cranking())
            + CLUTCH_A * f64::from(inputs.clutch_powered)
            + DEFOGGER_A * f64::from(inputs.rear_defogger);
        let (weak, charging) = (inputs.faults.low_battery, engine.firing());
        let resting_v = blend(blend(RESTING_V[0], RESTING_V[1], self.charge), WEAK_V[0], weak);
        let charging_v = blend(CHARGING_V, WEAK_V[1], weak);
        let volts = blend(resting_v - BATTERY_OHM * load_a, charging_v - ALTERNATOR_OHM * load_a, charging);
        self.volts = around.forced[Quantity::BatteryV].unwrap_or(volts);
        let gained_as = blend(-load_a, RECHARGE_A, charging) * around.dt_s;
        self.charge = (self.charge + gained_as / CAPACITY_AS).clamp(0.0, 1.0);
    }

    pub(crate) fn volts(&self) -> f64 {
        self.volts
    }

    /// The speed that a motor reaches, against its full speed.
    pub(crate) fn supply(&self) -> f64 {
        (self.volts / RATED_V).min(1.0)
    }
}
