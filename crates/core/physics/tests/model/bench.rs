//! A car whose actuators stay where a test puts them.

use acnet_physics::{Car, Inputs, Key, Parameters, Readings};
use acnet_vehicle::Vehicle;

pub(crate) const STEP_S: f64 = 0.1;

pub(crate) fn parameters(id: &str) -> Parameters {
    Vehicle::builtin(id).unwrap().plant.clone()
}

#[derive(Clone)]
pub(crate) struct Bench {
    pub(crate) car: Car,
    pub(crate) inputs: Inputs,
}

impl Bench {
    pub(crate) fn parked(id: &str, ambient_c: f64) -> Self {
        let inputs = Inputs { ambient_c, humidity_pct: 60.0, vent_share: 1.0, ..Inputs::default() };
        Self { car: Car::soaked(&parameters(id), ambient_c, inputs.humidity_pct), inputs }
    }

    pub(crate) fn idling(id: &str, ambient_c: f64) -> Self {
        Self::parked(id, ambient_c).with(|inputs| inputs.key = Key::Run)
    }

    /// Idling, with everything at full cold and the windows down.
    pub(crate) fn cooling(id: &str, ambient_c: f64) -> Self {
        Self::idling(id, ambient_c).with(|inputs| {
            (inputs.clutch_powered, inputs.windows_open) = (true, true);
            (inputs.ecv_duty_pct, inputs.cooling_fan_pct, inputs.blower_pct) = (100.0, 100.0, 100.0);
        })
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Inputs)) -> Self {
        change(&mut self.inputs);
        self
    }

    /// The readings after each step.
    pub(crate) fn watch(&mut self, seconds: f64) -> impl Iterator<Item = Readings> {
        (0..(seconds / STEP_S).round() as u32).map(|_| {
            self.car.step(&self.inputs, STEP_S);
            self.car.readings()
        })
    }

    pub(crate) fn run(&mut self, seconds: f64) -> Readings {
        self.watch(seconds).last().unwrap()
    }
}
