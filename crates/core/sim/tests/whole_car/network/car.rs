//! A simulated car, addressed by names.

use acnet_can::{Bus, Message};
use acnet_car::Car as _;
use acnet_control::Millis;
use acnet_model::{Command, Kind, NodeId, SeatSpec, Sent, Soak, Timing, Value};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use crate::by_name::{ByName, dtcs};

/// Long enough for any ECU to boot, to begin supervising, and to miss what is missing.
pub(crate) const SETTLING: Millis = Millis(4000);

pub(crate) fn vehicles() -> Vec<Vehicle> {
    crate::vehicles().collect()
}

/// Each ECU in each vehicle, cooling. A failure's output ends in the one that it concerns.
pub(crate) fn seats() -> impl Iterator<Item = (Car, NodeId)> {
    vehicles().into_iter().flat_map(|vehicle| {
        NodeId::ECUS.into_iter().map(move |ecu| {
            println!("{ecu} of {}", vehicle.id());
            (Car::cooling(&vehicle), ecu)
        })
    })
}

/// The frames of one message.
pub(crate) fn of(message: &Message, frames: &[Sent]) -> Vec<Sent> {
    frames.iter().copied().filter(|sent| sent.bus == message.bus && sent.frame.id() == message.id).collect()
}

/// The distinct times between frames, in ms.
pub(crate) fn gaps_ms(frames: &[Sent]) -> Vec<u64> {
    let mut gaps: Vec<_> = frames.windows(2).map(|pair| (pair[1].at - pair[0].at).0).collect();
    gaps.sort_unstable();
    gaps.dedup();
    gaps
}

pub(crate) struct Car {
    pub(crate) vehicle: Vehicle,
    pub(crate) sim: Sim,
}

impl Car {
    pub(crate) fn parked(vehicle: &Vehicle, ambient_c: f64) -> Car {
        Car { vehicle: vehicle.clone(), sim: Sim::parked(vehicle, Soak::at(ambient_c)) }
    }

    /// The reference vehicle.
    pub(crate) fn timed(timing: Timing, seed: u64) -> Car {
        Car::parked(&Vehicle::builtin("reference").unwrap(), 30.0).with(timing, seed)
    }

    pub(crate) fn with(self, timing: Timing, seed: u64) -> Car {
        Car { sim: self.sim.with_timing(timing, seed), ..self }
    }

    pub(crate) fn cooling(vehicle: &Vehicle) -> Car {
        Car::parked(vehicle, 30.0).cooled()
    }

    pub(crate) fn cooled(mut self) -> Car {
        self.ask_for_cooling();
        self.run(SETTLING);
        self.assert_healthy();
        self
    }

    #[track_caller]
    pub(crate) fn number(&self, name: &str) -> f64 {
        self.get(name).number().unwrap()
    }

    /// Returns the frames of the vehicle bus.
    pub(crate) fn watch(&mut self, ms: u64) -> Vec<Sent> {
        self.run(Millis(ms)).into_iter().filter(|sent| sent.bus == Bus::Vehicle).collect()
    }

    /// Also holds the car where nothing cuts the compressor.
    pub(crate) fn ask_for_cooling(&mut self) {
        self.set("driver.ignition", "run");
        self.set("driver.pedal_pct", "0");
        self.set("panel.fan", "4");
        self.set("panel.ac", "true");
        self.force("plant.high_side_mpa", 1.2);
        self.force("plant.evaporator_c", 15.0);
        self.force("plant.coolant_c", 85.0);
        self.force("plant.engine_rpm", 800.0);
    }

    pub(crate) fn set(&mut self, name: &str, text: &str) {
        self.sim.set(&format!("{name}={text}"));
    }

    pub(crate) fn force(&mut self, name: &str, number: f64) {
        self.sim.force(name, number);
    }

    pub(crate) fn get(&self, name: &str) -> Value {
        self.sim.get(name)
    }

    pub(crate) fn inject(&mut self, node: NodeId, fault: &str, params: &[(&str, &str)]) {
        self.sim.inject(node, fault, params);
    }

    /// Returns the frames of both buses.
    pub(crate) fn run(&mut self, span: Millis) -> Vec<Sent> {
        let mut frames = Vec::new();
        self.sim.run_until(self.sim.now() + span, |sent| frames.push(*sent)).unwrap();
        frames
    }

    /// An ECU's cyclic messages on the vehicle bus.
    pub(crate) fn messages(&self, ecu: NodeId) -> Vec<&'static Message> {
        SeatSpec::of(ecu, &self.vehicle).sends_on(Bus::Vehicle).collect()
    }

    /// The ECUs that the DBC names as receivers of a message.
    pub(crate) fn receivers(message: &Message) -> Vec<NodeId> {
        let receives = |ecu: &NodeId| message.signals.iter().any(|it| it.receivers.contains(&ecu.name()));
        NodeId::ECUS.into_iter().filter(receives).collect()
    }

    /// The ECUs whose U1000 is current.
    pub(crate) fn complaining(&self) -> Vec<NodeId> {
        let complains =
            |ecu: &NodeId| dtcs(&self.sim, *ecu).iter().any(|it| it.failing && it.code.name == "U1000");
        NodeId::ECUS.into_iter().filter(complains).collect()
    }

    /// Every stored code, current or history, with its ECU.
    pub(crate) fn codes(&self) -> Vec<(NodeId, &'static str)> {
        let of_ecu = |ecu| dtcs(&self.sim, ecu).into_iter().map(move |it| (ecu, it.code.name));
        NodeId::ECUS.into_iter().flat_map(of_ecu).collect()
    }

    /// Ends every fault. The network must then be whole again by itself, and its history is wiped.
    #[track_caller]
    pub(crate) fn recover(&mut self) {
        self.sim.clear(None);
        self.run(SETTLING);
        self.assert_healthy();
        NodeId::ECUS.into_iter().for_each(|ecu| self.sim.does(Command::ClearCodes(ecu)));
    }

    #[track_caller]
    pub(crate) fn assert_healthy(&self) {
        for ecu in NodeId::ECUS {
            assert_eq!(self.get(&format!("{ecu}.current_dtcs")), Value::list([]), "{ecu}");
        }
        let reasons = ["acamp.off_reason", "ecm.cut_reason"].map(|name| self.get(name).to_string());
        assert_eq!(self.get("plant.clutch"), true.into(), "{reasons:?}");
    }

    /// Checks the values of those nodes.
    #[track_caller]
    pub(crate) fn assert_values_fit_their_specs(&self, owners: &[NodeId]) {
        for &id in acnet_catalog::values().iter().filter(|id| owners.contains(&id.owner)) {
            let value = self.sim.value(id);
            let fits = match (id.kind, &value) {
                (_, Value::Unknown) | (Kind::Flag, Value::Flag(_)) => true,
                (Kind::Number { min, max, .. }, Value::Number(number)) => (min..=max).contains(number),
                (Kind::Name(names), Value::Name(name)) => names.contains(&&**name),
                (Kind::List(names), Value::List(items)) => items.iter().all(|item| names.contains(&&**item)),
                _ => false,
            };
            assert!(fits, "{} = {value} is not {}", id.name, id.range());
        }
    }
}
