//! The six nodes by their own types, so that the inner loop makes no dynamic call.

use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_node::ecu::Ecu;
use acnet_node::{Node, NodeId, Outgoing, Seat};
use acnet_plant::Plant;
use acnet_signals::MESSAGE_COUNT;
use acnet_vehicle::Vehicle;

pub(crate) struct Nodes {
    pub(crate) plant: Plant,
    acamp: Ecu<ecu_acamp::Acamp>,
    ecm: Ecu<ecu_ecm::Ecm>,
    bcm: Ecu<ecu_bcm::Bcm>,
    ipdm: Ecu<ecu_ipdm::Ipdm>,
    meter: Ecu<ecu_meter::Meter>,
    /// For each message, a bit for each node that hears it.
    hearers: [u8; MESSAGE_COUNT],
    /// A bit for each node that runs.
    running: u8,
}

/// Runs the block once for each node whose bit is in the set.
macro_rules! for_each {
    (($id:ident, $node:ident) in $nodes:expr, $set:expr, $block:block) => {
        for_each!($id, $node, $nodes, $set, $block: Plant plant, Acamp acamp, Ecm ecm, Bcm bcm, Ipdm ipdm, Meter meter)
    };
    ($id:ident, $node:ident, $nodes:expr, $set:expr, $block:block: $($name:ident $field:ident),*) => {{
        let set = $set;
        let Nodes { $($field,)* .. } = $nodes;
        $(if set & bit(NodeId::$name) != 0 {
            let ($id, $node) = (NodeId::$name, $field);
            $block
        })*
    }};
}

const fn bit(node: NodeId) -> u8 {
    1 << node as u8
}

impl Nodes {
    pub(crate) fn new(vehicle: &Vehicle, plant: Plant) -> Nodes {
        let mut hearers = [0; _];
        for node in NodeId::ALL {
            Seat::hears(node, vehicle).iter().for_each(|message| hearers[message.index] |= bit(node));
        }
        Nodes {
            plant,
            acamp: Ecu::new(vehicle, Millis::ZERO),
            ecm: Ecu::new(vehicle, Millis::ZERO),
            bcm: Ecu::new(vehicle, Millis::ZERO),
            ipdm: Ecu::new(vehicle, Millis::ZERO),
            meter: Ecu::new(vehicle, Millis::ZERO),
            hearers,
            running: NodeId::ALL.map(bit).iter().sum(),
        }
    }

    pub(crate) fn get(&self, node: NodeId) -> &dyn Node {
        let all: [&dyn Node; _] = [&self.plant, &self.acamp, &self.ecm, &self.bcm, &self.ipdm, &self.meter];
        all[node as usize]
    }

    pub(crate) fn get_mut(&mut self, node: NodeId) -> &mut dyn Node {
        let Nodes { plant, acamp, ecm, bcm, ipdm, meter, .. } = self;
        let all: [&mut dyn Node; _] = [plant, acamp, ecm, bcm, ipdm, meter];
        all[node as usize]
    }

    pub(crate) fn is_running(&self, node: NodeId) -> bool {
        self.running & bit(node) != 0
    }

    pub(crate) fn set_running(&mut self, node: NodeId, is_running: bool) {
        self.running = self.running & !bit(node) | if is_running { bit(node) } else { 0 };
    }

    pub(crate) fn deadline(&self) -> Millis {
        let mut earliest = Millis::NEVER;
        for_each!((_id, node) in self, self.running, { earliest = earliest.min(node.deadline()) });
        earliest
    }

    /// Polls the nodes that are due. `polled` is only a buffer.
    #[inline]
    pub(crate) fn poll(
        &mut self,
        now: Millis,
        polled: &mut Vec<Outgoing>,
        mut sent: impl FnMut(NodeId, Outgoing),
    ) {
        for_each!((id, node) in self, self.running, {
            if node.deadline() <= now {
                node.poll(now, polled);
                polled.drain(..).for_each(|outgoing| sent(id, outgoing));
            }
        });
    }

    /// No frame returns to its sender.
    #[inline]
    pub(crate) fn deliver(&mut self, now: Millis, bus: Bus, frame: &Frame, sender: Option<NodeId>) {
        let Some(message) = acnet_signals::message(bus, frame.id()) else { return };
        let hearers = self.hearers[message.index] & self.running & !sender.map_or(0, bit);
        for_each!((_id, node) in self, hearers, { node.receive_message(now, message, frame) });
    }
}
