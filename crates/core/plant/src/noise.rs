//! The sensors' noise, which a car with real timing has.
//!
//! What a user dictates is read exactly: a quantity that is forced, and the weather, the road speed and the pedal.

use acnet_control::{Dice, Millis};
use acnet_physics::{Car, Quantity, Readings};

use crate::PHYSICS_STEP;

/// What a sensor measures, and its largest error in that unit (assumed).
const SENSORS: [(Quantity, f64); 5] = [
    (Quantity::CabinC, 0.1),
    (Quantity::EvaporatorC, 0.1),
    (Quantity::HighSideMpa, 0.004),
    (Quantity::CoolantC, 0.3),
    (Quantity::EngineRpm, 10.0),
];

/// The quantities of the physical model, as their sensors make them out.
#[derive(Clone, Copy)]
pub(crate) struct Measured {
    pub(crate) cabin_c: f64,
    pub(crate) intake_c: f64,
    pub(crate) high_side_mpa: f64,
    pub(crate) coolant_c: f64,
    pub(crate) engine_rpm: f64,
}

/// The errors of the present step of the physical model. Without a seed there are none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Noise {
    seed: Option<u64>,
    errors: [f64; SENSORS.len()],
}

impl Noise {
    pub(crate) fn seeded(seed: u64) -> Noise {
        Noise { seed: Some(seed), ..Noise::default() }
    }

    /// The same step always has the same errors, and small ones are likelier than large.
    #[inline]
    pub(crate) fn draw(&mut self, now: Millis, car: &Car) {
        let Some(seed) = self.seed else { return };
        let mut dice = Dice::new(seed, [now.0 / PHYSICS_STEP.0]);
        self.errors = SENSORS.map(|(quantity, most)| {
            let error = most * (dice.share() - dice.share());
            if car.is_forced(quantity) { 0.0 } else { error }
        });
    }

    #[inline]
    pub(crate) fn on(&self, truth: &Readings) -> Measured {
        let [cabin_c, intake_c, high_side_mpa, coolant_c, engine_rpm] = self.errors;
        Measured {
            cabin_c: truth.cabin_c + cabin_c,
            intake_c: truth.intake_sensor_c + intake_c,
            high_side_mpa: truth.high_side_mpa + high_side_mpa,
            coolant_c: truth.coolant_c + coolant_c,
            // An engine that stands still makes no pulses.
            engine_rpm: truth.engine_rpm + if truth.engine_rpm > engine_rpm.abs() { engine_rpm } else { 0.0 },
        }
    }
}
