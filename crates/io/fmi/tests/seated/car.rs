//! A car with an FMU in one seat, worked by the names that a user types.

use acnet_car::{Car as _, Error};
use acnet_catalog::find;
use acnet_control::Millis;
use acnet_fmi::{Fmu, Package};
use acnet_model::fault::Fault;
use acnet_model::{Access, Assignment, Command, NodeId, Sent, Soak, Value};
use acnet_sim::{Seat, Sim};
use acnet_vehicle::Vehicle;

pub(crate) struct Car {
    pub(crate) sim: Sim<Fmu>,
    seat: NodeId,
}

impl Car {
    pub(crate) fn new(package: &Package, seat: NodeId, vehicle: &str) -> Car {
        let vehicle = Vehicle::builtin(vehicle).unwrap();
        let fill = |ecu| {
            if ecu == seat { Seat::Guest(package.instance(&vehicle)) } else { Seat::own(ecu, &vehicle) }
        };
        Car { sim: Sim::seating(&vehicle, Soak::at(35.0), fill), seat }
    }

    /// Past the oil circulation, with the driver asking for full cooling.
    pub(crate) fn cooling(mut self) -> Car {
        self.set("driver.ignition=run panel.temp_c=18 panel.fan=7 panel.ac=on");
        self.wait(10_000);
        self
    }

    /// Takes `name=value name=value`.
    pub(crate) fn set(&mut self, settings: &str) {
        for (name, text) in settings.split_whitespace().map(|it| it.split_once('=').unwrap()) {
            let assignment = Assignment::parse(find(name).unwrap(), text, Access::Set).unwrap();
            self.sim.apply(&Command::Set(vec![assignment])).unwrap();
        }
    }

    pub(crate) fn inject(&mut self, node: NodeId, fault: &str, duration: &str) {
        let fault = Fault::new(&self.sim.vehicle().unwrap(), node, fault, [("duration", duration)]).unwrap();
        self.sim.apply(&Command::Inject(fault)).unwrap();
    }

    pub(crate) fn get(&self, name: &str) -> Value {
        self.sim.value(find(name).unwrap())
    }

    /// With nobody watching the buses.
    pub(crate) fn wait(&mut self, ms: u64) {
        self.sim.advance(self.sim.now() + Millis(ms)).unwrap();
    }

    /// Every frame of both buses.
    pub(crate) fn watch(&mut self, ms: u64) -> Vec<Sent> {
        let mut frames = Vec::new();
        self.sim.run_until(self.sim.now() + Millis(ms), |sent| frames.push(*sent)).unwrap();
        frames
    }

    /// What the FMU's seat sends with that ID.
    pub(crate) fn sent(&mut self, id: u32, ms: u64) -> Vec<Sent> {
        let mut frames = self.watch(ms);
        frames.retain(|it| it.sender == Some(self.seat) && it.frame.id().raw() == id);
        frames
    }

    /// The millisecond, and the cause.
    pub(crate) fn breakdown(mut self) -> (u64, String) {
        let Err(Error::BrokeDown { cause, .. }) = self.sim.advance(Millis(1000)) else { panic!("it ran on") };
        (self.sim.now().0, cause.0)
    }
}
