//! What an ECU's seat holds.

use acnet_catalog::Ecu;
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
}

impl<G> Seat<G> {
    /// With acnet's own ECU in it.
    pub fn own(ecu: NodeId, vehicle: &Vehicle) -> Seat<G> {
        acnet_catalog::ecu(ecu, vehicle, Millis::ZERO).map_or(Seat::Empty, Seat::Own)
    }
}

impl<G: Node> Node for Seat<G> {
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        match self {
            Seat::Own(ecu) => ecu.take_repeat(now, repeat),
            Seat::Guest(guest) => guest.take_repeat(now, repeat),
            Seat::Empty => true,
        }
    }

    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        match self {
            Seat::Own(ecu) => ecu.receive(now, arrival),
            Seat::Guest(guest) => guest.receive(now, arrival),
            Seat::Empty => {}
        }
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        match self {
            Seat::Own(ecu) => ecu.poll(now, out),
            Seat::Guest(guest) => guest.poll(now, out),
            Seat::Empty => Ok(()),
        }
    }

    #[inline]
    fn deadline(&self) -> Millis {
        match self {
            Seat::Own(ecu) => ecu.deadline(),
            Seat::Guest(guest) => guest.deadline(),
            Seat::Empty => Millis::NEVER,
        }
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        match self {
            Seat::Own(ecu) => ecu.set_power(now, is_on),
            Seat::Guest(guest) => guest.set_power(now, is_on),
            Seat::Empty => {}
        }
    }

    fn can_rest(&self) -> bool {
        match self {
            Seat::Own(ecu) => ecu.can_rest(),
            Seat::Guest(guest) => guest.can_rest(),
            Seat::Empty => true,
        }
    }

    fn let_rest(&mut self) {
        match self {
            Seat::Own(ecu) => ecu.let_rest(),
            Seat::Guest(guest) => guest.let_rest(),
            Seat::Empty => {}
        }
    }

    fn end_rest(&mut self, through: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        match self {
            Seat::Own(ecu) => ecu.end_rest(through, left_out),
            Seat::Guest(guest) => guest.end_rest(through, left_out),
            Seat::Empty => {}
        }
    }

    #[inline]
    fn mailboxes(&self) -> Option<&Outbox> {
        match self {
            Seat::Own(ecu) => ecu.mailboxes(),
            Seat::Guest(guest) => guest.mailboxes(),
            Seat::Empty => None,
        }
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
