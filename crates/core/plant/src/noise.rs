//! The sensors' noise, which a car with real timing has.

use acnet_control::{Dice, Millis};
use acnet_model::fault::Sensor;
use acnet_physics::{Car, Quantity};

use crate::PHYSICS_STEP;

/// Each sensor's largest error in its own unit (assumed), and the quantity that leaves it none while it is forced.
const SENSORS: [(Sensor, f64, Option<Quantity>); 9] = [
    (Sensor::Ambient, 0.05, None),
    (Sensor::InVehicle, 0.05, Some(Quantity::CabinC)),
    (Sensor::Intake, 0.05, Some(Quantity::EvaporatorC)),
    (Sensor::Sun, 3.0, None),
    (Sensor::PassengerSun, 3.0, None),
    (Sensor::Pressure, 0.004, Some(Quantity::HighSideMpa)),
    (Sensor::Coolant, 0.2, Some(Quantity::CoolantC)),
    (Sensor::Pedal, 0.4, None),
    (Sensor::Speed, 0.1, None),
];
const ENGINE_RPM: f64 = 8.0;

/// The errors of the present step of the physical model. Without a seed there are none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Noise {
    seed: Option<u64>,
    errors: [f64; SENSORS.len()],
    engine_rpm: f64,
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
        let mut error = |most: f64, quantity: Option<Quantity>| {
            let error = most * (dice.share() - dice.share());
            if quantity.is_some_and(|it| car.is_forced(it)) { 0.0 } else { error }
        };
        for (sensor, most, quantity) in SENSORS {
            self.errors[sensor as usize] = error(most, quantity);
        }
        self.engine_rpm = error(ENGINE_RPM, Some(Quantity::EngineRpm));
    }

    #[inline]
    pub(crate) fn on(&self, sensor: Sensor, truth: f64) -> f64 {
        let error = self.errors[sensor as usize];
        match sensor {
            Sensor::Sun | Sensor::PassengerSun | Sensor::Pedal | Sensor::Speed => of_amount(truth, error),
            _ => truth + error,
        }
    }

    #[inline]
    pub(crate) fn on_engine_rpm(&self, truth: f64) -> f64 {
        of_amount(truth, self.engine_rpm)
    }
}

/// A wheel that stands still makes no pulses, and the dark no current.
#[inline]
fn of_amount(truth: f64, error: f64) -> f64 {
    if truth > error.abs() { truth + error } else { truth }
}
