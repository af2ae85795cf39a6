//! Labs: their files, the trial of a fault, and the marking of work on a car in virtual time.

mod files;
mod marks;
mod trials;

use acnet_car::Tools;
use acnet_lab::{Card, Setting, Unfit, Weather, parse_fault};
use acnet_vehicle::Vehicle;

fn setting(vehicle: &str, tools: Tools) -> Setting {
    Setting::new(
        &Vehicle::builtin(vehicle).unwrap(),
        Weather { ambient_c: 32.0, ..Weather::default() },
        tools,
    )
}

fn trial(setting: &Setting, fault: &str) -> Result<Card, Unfit> {
    setting.trial(&parse_fault(fault, &setting.vehicle).unwrap())
}
