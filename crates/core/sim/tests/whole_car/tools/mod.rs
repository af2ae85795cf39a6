//! What stands on a [`Car`](acnet_car::Car), and what sits in its seats.

mod explanation;
mod guests;
mod scan_tool;

use acnet_car::Car;
use acnet_control::Millis;
use acnet_model::Soak;
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use crate::by_name::ByName;

const HOT_DAY: Soak = Soak::at(35.0);

/// Past the oil circulation, with the driver asking for full cooling.
fn cooled<C: Car>(mut car: C) -> C {
    car.set("driver.ignition=run panel.temp_c=18 panel.fan=7 panel.ac=on");
    wait(&mut car, 10_000);
    car
}

fn cooling(vehicle: &Vehicle) -> Sim {
    cooled(Sim::parked(vehicle, HOT_DAY))
}

fn reference() -> Vehicle {
    Vehicle::builtin("reference").unwrap()
}

fn wait(car: &mut impl Car, ms: u64) {
    car.advance(car.now() + Millis(ms)).unwrap();
}
