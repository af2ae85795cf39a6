//! What an ECU's seat holds.

use acnet_catalog::{Ecu, Shadowed};
use acnet_control::Millis;
use acnet_model::{Arrival, Breakdown, Node, NodeId, Outbox, Outgoing, Repeat};
use acnet_vehicle::Vehicle;

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "nearly every seat holds the large one")]
pub enum Seat<G> {
    Own(Ecu),
    /// Something of the user's. It hears every frame of both buses, and says nothing of itself.
    Guest(G),
    Empty,
    /// One of the last two, for which the `shadow.` values are wanted.
    Shadowed(Box<Shadowed<Seat<G>>>),
}

impl<G> Seat<G> {
    /// With acnet's own ECU in it.
    pub fn own(ecu: NodeId, vehicle: &Vehicle) -> Seat<G> {
        acnet_catalog::ecu(ecu, vehicle, Millis::ZERO).map_or(Seat::Empty, Seat::Own)
    }

    /// acnet's own ECU needs none: it is its own shadow.
    pub fn with_shadow(self, ecu: NodeId, vehicle: &Vehicle) -> Seat<G> {
        match (self, acnet_catalog::ecu(ecu, vehicle, Millis::ZERO)) {
            (node @ (Seat::Guest(_) | Seat::Empty), Some(shadow)) => {
                Seat::Shadowed(Box::new(Shadowed { node, shadow }))
            }
            (seat, _) => seat,
        }
    }

    pub(crate) fn guest_mut(&mut self) -> Option<&mut G> {
        match self {
            Seat::Guest(guest) => Some(guest),
            Seat::Shadowed(shadowed) => shadowed.node.guest_mut(),
            Seat::Own(_) | Seat::Empty => None,
        }
    }

    /// What the buses hear of it.
    pub fn without_shadow(&self) -> &Seat<G> {
        if let Seat::Shadowed(shadowed) = self { &shadowed.node } else { self }
    }
}

/// Calls the node in a seat, with no dynamic dispatch.
macro_rules! seated {
    ($seat:expr, $node:ident => $call:expr, else $if_empty:expr) => {
        match $seat {
            Seat::Own($node) => $call,
            Seat::Guest($node) => $call,
            Seat::Shadowed($node) => $call,
            Seat::Empty => $if_empty,
        }
    };
}

impl<G: Node> Node for Seat<G> {
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        seated!(self, node => node.take_repeat(now, repeat), else true)
    }

    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        seated!(self, node => node.receive(now, arrival), else ());
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        seated!(self, node => node.poll(now, out), else Ok(()))
    }

    #[inline]
    fn deadline(&self) -> Millis {
        seated!(self, node => node.deadline(), else Millis::NEVER)
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        seated!(self, node => node.set_power(now, is_on), else ());
    }

    fn replace(&mut self, now: Millis) {
        seated!(self, node => node.replace(now), else ());
    }

    fn can_rest(&self) -> bool {
        seated!(self, node => node.can_rest(), else true)
    }

    fn let_rest(&mut self) {
        seated!(self, node => node.let_rest(), else ());
    }

    fn end_rest(&mut self, through: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        seated!(self, node => node.end_rest(through, left_out), else ());
    }

    #[inline]
    fn mailboxes(&self) -> Option<&Outbox> {
        seated!(self, node => node.mailboxes(), else None)
    }
}

/// The guests of a car that has none.
#[derive(Debug, Clone, Copy)]
pub enum NoGuest {}

impl Node for NoGuest {
    fn receive(&mut self, _: Millis, _: &Arrival) {}

    fn poll(&mut self, _: Millis, _: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        match *self {}
    }

    fn deadline(&self) -> Millis {
        match *self {}
    }

    fn set_power(&mut self, _: Millis, _: bool) {}
}
