//! The refrigerant loop of every vehicle, with its own ECUs at work.

mod charge;
mod road;
mod saved;
mod symptoms;

use acnet_car::Car;
use acnet_control::Millis;
use acnet_model::{NodeId, Soak, Value};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use crate::by_name::ByName;
use crate::vehicles;

const FULL_COLD: &str = "panel.fan=7 panel.ac=true panel.temp_c=18 panel.mode=vent panel.intake=recirc";

/// A car whose engine runs.
#[derive(Clone)]
struct Running {
    id: String,
    sim: Sim,
}

impl Running {
    fn started(vehicle: &Vehicle, ambient_c: f64) -> Running {
        let mut sim = Sim::parked(vehicle, Soak::at(ambient_c));
        sim.set("driver.ignition=run");
        Running { id: format!("{} at {ambient_c} °C", vehicle.id()), sim }
    }

    /// At the end of Nissan's performance test.
    fn tested(vehicle: &Vehicle, ambient_c: f64) -> Running {
        let started = Running::started(vehicle, ambient_c);
        started.with("env.humidity_pct=60 driver.windows_open=true").with(FULL_COLD).after(600)
    }

    fn with(&self, settings: &str) -> Running {
        let mut next = self.clone();
        next.sim.set(settings);
        next
    }

    /// Three minutes after the fault began.
    fn broken(&self, fault: &str) -> Running {
        let mut next = self.clone();
        next.sim.inject(NodeId::Plant, fault, &[]);
        next.after(180)
    }

    fn after(mut self, seconds: u64) -> Running {
        self.wait(Millis(1000 * seconds));
        self
    }

    fn wait(&mut self, span: Millis) {
        self.sim.advance(self.sim.now() + span).unwrap();
    }

    fn number(&self, name: &str) -> f64 {
        self.sim.get(&format!("plant.{name}")).number().unwrap()
    }

    fn is(&self, name: &str) -> bool {
        self.sim.get(&format!("plant.{name}")) == Value::Flag(true)
    }

    fn has_frost(&self) -> bool {
        ["drier_frost", "expansion_valve_frost", "suction_line_frost"].iter().any(|it| self.is(it))
    }

    #[track_caller]
    fn assert_within(&self, what: &str, value: f64, [least, most]: [f64; 2]) {
        assert!((least..=most).contains(&value), "{}: {what} is {value}, not {least} to {most}", self.id);
    }

    #[track_caller]
    fn assert_reads(&self, name: &str, range: [f64; 2]) {
        self.assert_within(name, self.number(name), range);
    }

    /// How much more it reads than `other` does.
    #[track_caller]
    fn assert_differs(&self, other: &Running, name: &str, range: [f64; 2]) {
        self.assert_within(&format!("the change in {name}"), self.number(name) - other.number(name), range);
    }
}

fn at_least(least: f64) -> [f64; 2] {
    [least, f64::INFINITY]
}

fn at_most(most: f64) -> [f64; 2] {
    [f64::NEG_INFINITY, most]
}
