//! The six nodes on a virtual clock, in one thread, through the same encoded frames as on a real bus.
//!
//! Frames go out in order of time, bus, ID and sender, and arrive a millisecond later. So the same input
//! always gives the same bytes.

mod catalog;
mod nodes;

use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_node::fault::{ActiveFault, Fault};
use acnet_node::{Label, Node, NodeId, Outgoing, Value};
use acnet_plant::{Options, Plant, Start};
use acnet_vehicle::Vehicle;

pub use acnet_node::ecu::Tables;
pub use catalog::{Entry, catalog, find, tables};
use nodes::Nodes;

/// A frame on a bus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sent {
    pub at: Millis,
    pub bus: Bus,
    pub frame: Frame,
    /// `None` for an outsider.
    pub sender: Option<NodeId>,
    pub label: Label,
}

pub struct Sim {
    nodes: Nodes,
    now: Millis,
    /// The frames of the moment; between moments, those that an outsider has sent.
    frames: Vec<Sent>,
    polled: Vec<Outgoing>,
}

impl Sim {
    /// A car in the shade with the ignition and the panel off, soaked to the ambient temperature.
    pub fn parked(vehicle: &Vehicle, ambient_c: f64, humidity_pct: f64) -> Sim {
        Sim::parked_without(vehicle, ambient_c, humidity_pct, &[])
    }

    /// The same, with nobody in the seats of those ECUs.
    pub fn parked_without(vehicle: &Vehicle, ambient_c: f64, humidity_pct: f64, empty: &[NodeId]) -> Sim {
        let options = Options { speed: 1.0, instance: 0, start: Start::Parked { ambient_c, humidity_pct } };
        let nodes = Nodes::new(vehicle, Plant::new(vehicle, options, Millis::ZERO));
        let mut sim = Sim { nodes, now: Millis::ZERO, frames: Vec::new(), polled: Vec::new() };
        empty.iter().for_each(|&ecu| sim.stop(ecu));
        // The car has stood a while, so every ECU knows its pins, and the plant theirs, from the start.
        for node in NodeId::ALL.into_iter().filter(|node| !empty.contains(node)) {
            sim.nodes.get_mut(node).poll(Millis::ZERO, &mut sim.polled);
            for Outgoing { bus, frame, .. } in sim.polled.drain(..) {
                sim.nodes.deliver(Millis::ZERO, bus, &frame, Some(node));
            }
        }
        sim
    }

    pub fn now(&self) -> Millis {
        self.now
    }

    /// The next moment at which anything happens; it may be now. No value changes before it.
    #[inline]
    pub fn next_event(&self) -> Millis {
        if self.frames.is_empty() { self.nodes.deadline().max(self.now) } else { self.now }
    }

    /// Runs every moment up to and including `end`, and shows `tap` each frame of both buses.
    pub fn run_until(&mut self, end: Millis, mut tap: impl FnMut(&Sent)) {
        loop {
            let at = self.next_event();
            if at > end {
                break;
            }
            self.run_moment(at);
            self.frames.iter().for_each(&mut tap);
            self.frames.clear();
        }
        self.now = self.now.max(end);
    }

    fn run_moment(&mut self, at: Millis) {
        self.now = at;
        let frames = &mut self.frames;
        self.nodes.poll(at, &mut self.polled, |sender, Outgoing { bus, frame, label }| {
            frames.push(Sent { at, bus, frame, sender: Some(sender), label });
        });
        // A stable sort: frames of one ID stay in the order of their senders, and of sending.
        frames.sort_by_key(|sent| (sent.bus as u8, sent.frame.id()));
        for sent in frames.iter() {
            self.nodes.deliver(at + Millis(1), sent.bus, &sent.frame, sent.sender);
        }
    }

    /// The value at that place in the [`catalog`]. A stopped node's values are unknown.
    pub fn get(&self, id: usize) -> Value {
        let Entry { owner, index, .. } = catalog()[id];
        if self.nodes.is_running(owner) { self.nodes.get(owner).value(index) } else { Value::Unknown }
    }

    pub fn set(&mut self, id: usize, value: &Value) -> Result<(), String> {
        self.nodes.plant.set(self.now, catalog::of_plant(id)?, value)
    }

    pub fn force(&mut self, id: usize, value: &Value) -> Result<(), String> {
        self.nodes.plant.force(self.now, catalog::of_plant(id)?, value)
    }

    pub fn release(&mut self, id: usize) -> Result<(), String> {
        self.nodes.plant.release(catalog::of_plant(id)?)
    }

    pub fn inject(&mut self, fault: Fault) {
        self.nodes.get_mut(fault.site()).inject(self.now, fault);
    }

    /// Ends the faults that are listed under `node` and have that `name`; `None` matches all.
    pub fn clear(&mut self, node: Option<NodeId>, name: Option<&str>) -> Vec<Fault> {
        NodeId::ALL.into_iter().flat_map(|site| self.nodes.get_mut(site).clear_faults(node, name)).collect()
    }

    pub fn faults(&self) -> Vec<ActiveFault> {
        let running = NodeId::ALL.into_iter().filter(|site| self.nodes.is_running(*site));
        running.flat_map(|site| self.nodes.get(site).faults(self.now)).collect()
    }

    /// Puts an outsider's frame on a bus, now.
    pub fn send(&mut self, bus: Bus, frame: Frame) {
        self.frames.push(Sent { at: self.now, bus, frame, sender: None, label: Label::Injected });
    }

    pub fn node(&self, node: NodeId) -> &dyn Node {
        self.nodes.get(node)
    }

    pub fn node_mut(&mut self, node: NodeId) -> &mut dyn Node {
        self.nodes.get_mut(node)
    }

    pub fn is_running(&self, node: NodeId) -> bool {
        self.nodes.is_running(node)
    }

    /// Kills a node, as `kill -9` does its process.
    pub fn stop(&mut self, node: NodeId) {
        self.nodes.set_running(node, false);
    }

    /// Starts a node anew, with no faults. An ECU has its codes still.
    pub fn start(&mut self, node: NodeId) {
        let restarted = self.nodes.get_mut(node);
        let kept = restarted.kept_codes().cloned().unwrap_or_default();
        restarted.reset(self.now);
        restarted.restore_codes(kept);
        self.nodes.set_running(node, true);
    }
}
