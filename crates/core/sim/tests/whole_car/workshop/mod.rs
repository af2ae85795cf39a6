//! A technician's work on the car: telling its faults apart, and mending them.

mod examination;
mod faults;
mod jobs;

use acnet_car::Car;
use acnet_control::Millis;
use acnet_model::service::Job;
use acnet_model::{Command, Soak};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use crate::by_name::ByName;

/// Hot enough that no sound car's clutch cycles.
const HOT_DAY: Soak = Soak { ambient_c: 35.0, humidity_pct: 60.0 };

/// PLT-1, with an engine that is warm already.
const PERFORMANCE_TEST: &str = "plant.coolant_c=88 driver.windows_open=true driver.ignition=run \
    panel.mode=vent panel.intake=recirc panel.temp_c=18 panel.fan=7 panel.ac=true";

fn parked(vehicle: &Vehicle) -> Sim {
    Sim::parked(vehicle, HOT_DAY)
}

fn wait_s(sim: &mut Sim, seconds: f64) {
    sim.advance(sim.now() + Millis::from_seconds(seconds)).unwrap();
}

/// Queues the jobs, and waits for as long as they are said to take.
fn work(sim: &mut Sim, jobs: &[Job]) {
    let vehicle = sim.vehicle().unwrap();
    jobs.iter().for_each(|job| sim.does(Command::Service(*job)));
    wait_s(sim, time_s(jobs, &vehicle));
    assert_eq!(sim.get("workshop.job"), "none".into());
}

fn time_s(jobs: &[Job], vehicle: &Vehicle) -> f64 {
    1.0 + jobs.iter().map(|job| job.duration(vehicle).seconds()).sum::<f64>()
}
