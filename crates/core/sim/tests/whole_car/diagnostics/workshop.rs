//! A car with a scan tool plugged in.

use acnet_can::{Bus, Frame};
use acnet_car::Car as _;
use acnet_control::Millis;
use acnet_diag::isotp::Link;
use acnet_ecu::{Address, Encoding, Identifier};
use acnet_model::{NodeId, Soak, Value};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use crate::by_name::ByName;

/// Longer than any exchange here takes.
const PATIENCE_MS: u64 = 300;

pub(crate) fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    digits
        .as_bytes()
        .chunks(2)
        .map(|it| u8::from_str_radix(str::from_utf8(it).unwrap(), 16).unwrap())
        .collect()
}

/// Such as `03E8`.
pub(crate) fn encoded(identifier: &Identifier, value: &Value) -> String {
    Encoding::of(&identifier.spec).encode(value).iter().map(|byte| format!("{byte:02X}")).collect()
}

pub(crate) struct Workshop {
    pub(crate) vehicle: Vehicle,
    pub(crate) sim: Sim,
}

impl Workshop {
    /// A day of 25 °C. The settings are made, and five seconds pass.
    pub(crate) fn with(vehicle: &str, settings: &str) -> Workshop {
        let vehicle = Vehicle::builtin(vehicle).unwrap();
        let mut shop = Workshop { sim: Sim::parked(&vehicle, Soak::at(25.0)), vehicle };
        shop.set(settings);
        shop.wait(5.0);
        shop
    }

    /// Takes `name=value name=value`.
    pub(crate) fn set(&mut self, settings: &str) {
        self.sim.set(settings);
    }

    pub(crate) fn get(&self, name: &str) -> Value {
        self.sim.get(name)
    }

    pub(crate) fn number(&self, name: &str) -> f64 {
        self.get(name).number().unwrap()
    }

    pub(crate) fn inject(&mut self, node: NodeId, fault: &str) {
        self.sim.inject(node, fault, &[]);
    }

    /// Returns the frames that ECUs sent to the scan tool meanwhile.
    pub(crate) fn wait(&mut self, seconds: f64) -> Vec<Frame> {
        let mut answers = Vec::new();
        self.sim
            .run_until(self.sim.now() + Millis::from_seconds(seconds), |sent| {
                if sent.bus == Bus::Vehicle && sent.sender.is_some() && sent.frame.id().raw() >= 0x700 {
                    answers.push(sent.frame);
                }
            })
            .unwrap();
        answers
    }

    /// Sends one frame to every ECU, and returns those that come back.
    pub(crate) fn broadcast(&mut self, data: &str) -> Vec<String> {
        let id = Address::of(NodeId::Ecm).unwrap().functional;
        self.sim.send(Bus::Vehicle, Frame::new(id, &hex(data)).unwrap()).unwrap();
        self.wait(0.05).iter().map(Frame::to_string).collect()
    }

    /// The response, which is empty if there is none.
    pub(crate) fn ask(&mut self, node: NodeId, request: &str) -> Vec<u8> {
        let address = Address::of(node).unwrap();
        let (mut link, mut out) = (Link::new(address.request), Vec::new());
        link.send(self.sim.now(), &hex(request), &mut out).unwrap();
        for _ in 0..PATIENCE_MS {
            out.drain(..).for_each(|frame| self.sim.send(Bus::Vehicle, frame).unwrap());
            for frame in self.wait(0.001) {
                assert_eq!(frame.id(), address.response, "only {node} may answer");
                if let Some(response) = link.receive(self.sim.now(), frame.data(), &mut out).unwrap() {
                    return response;
                }
            }
            link.poll(self.sim.now(), &mut out).unwrap();
        }
        Vec::new()
    }

    /// Plays lines of `request > response`.
    #[track_caller]
    pub(crate) fn play(&mut self, node: NodeId, script: &str) {
        for (request, expected) in script.lines().map(|line| line.trim().split_once('>').unwrap()) {
            let (response, vehicle) = (self.ask(node, request), self.vehicle.id());
            assert!(
                response == hex(expected),
                "{vehicle} {node}: {request}>{expected}, but got {response:02X?}"
            );
        }
    }

    /// Lets time pass, with a tester present.
    pub(crate) fn stay(&mut self, seconds: u32) {
        for _ in 0..seconds {
            assert!(self.broadcast("02 3E 80").is_empty());
            self.wait(0.95);
        }
    }
}
