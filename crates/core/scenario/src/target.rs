//! What a scenario is played against.

use acnet_car::{Car, Error};
use acnet_control::Millis;
use acnet_model::{Node, Outgoing};
use acnet_sim::{Seat, Sim};

use crate::{Lineup, Occupant};

/// A car in a scenario's starting state, whose clock is the scenario's, and whose every change can be seen.
pub trait Target: Car {
    fn lineup(&self) -> Lineup;

    /// When the values are next worth a look.
    fn next_change(&self) -> Millis;

    /// As [`Car::send`], for frames whose labels are known. One that a real bus has no room for is lost, and counted there.
    fn send_all(&mut self, frames: &[Outgoing]) -> Result<(), Error> {
        frames.iter().try_for_each(|it| self.send(it.bus, it.frame))
    }

    /// For a target that runs by itself: nothing is written or sampled before `next_stop`, where it must wait.
    /// Until then, its values count only if an expectation is open; the first to close does so at `deadline`.
    fn plan(&mut self, _next_stop: Millis, _deadline: Option<Millis>) {}

    /// For the same: an expectation opens now, and must hold by `deadline`.
    fn expect_by(&mut self, _deadline: Millis) {}

    /// For a target that passes through several states in one millisecond: goes to the next, if there is one.
    fn next_state(&mut self) -> bool {
        false
    }
}

impl<G: Node> Target for Sim<G> {
    fn lineup(&self) -> Lineup {
        Lineup::new(false, |ecu| match self.seat(ecu).map(Seat::without_shadow) {
            Some(Seat::Own(_)) => Occupant::Acnet,
            Some(Seat::Guest(_)) => Occupant::StandIn,
            _ => Occupant::Empty,
        })
    }

    fn next_change(&self) -> Millis {
        self.next_event()
    }

    fn send_all(&mut self, frames: &[Outgoing]) -> Result<(), Error> {
        frames.iter().for_each(|it| _ = self.send_as(it.label, it.bus, it.frame));
        Ok(())
    }
}
