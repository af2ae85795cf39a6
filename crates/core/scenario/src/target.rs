//! What a scenario is played against.

use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_node::fault::{ActiveFault, Fault};
use acnet_node::{NodeId, Value};
use acnet_sim::{Sent, Sim};

use crate::{Lineup, Occupant};

/// Why a target's time cannot go on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    /// A node does not answer.
    Broken(String),
    /// Whatever the car did, this run cannot tell: something was not seen, came late, or was disturbed.
    Untrusted(String),
}

/// The six nodes, in a scenario's starting state at time zero: the simulation, or a live network.
/// A value's id is its place in [`acnet_sim::catalog`].
pub trait Target {
    fn lineup(&self) -> Lineup;

    /// When the values are next worth a look.
    fn next_change(&self) -> Millis;

    /// For a target that runs by itself: nothing is written or sampled before `next_stop`, where it must wait.
    /// Until then, its values count only if an expectation is open; the first to close does so at `deadline`.
    fn plan(&mut self, _next_stop: Millis, _deadline: Option<Millis>) {}

    /// For the same: an expectation opens now, and must hold by `deadline`.
    fn expect_by(&mut self, _deadline: Millis) {}

    /// Lets time pass, and appends the frames of the vehicle bus to `frames` if that is given.
    fn run_until(&mut self, end: Millis, frames: Option<&mut Vec<Sent>>) -> Result<(), Halt>;

    /// For a target that passes through several states in one millisecond: goes to the next, if there is one.
    fn next_state(&mut self) -> bool {
        false
    }

    fn get(&self, id: usize) -> Value;

    fn set(&mut self, id: usize, value: &Value) -> Result<(), String>;

    fn force(&mut self, id: usize, value: &Value) -> Result<(), String>;

    fn release(&mut self, id: usize) -> Result<(), String>;

    fn inject(&mut self, fault: &Fault) -> Result<(), String>;

    /// Ends the faults that match; `None` matches all.
    fn clear(&mut self, node: Option<NodeId>, fault: Option<&str>) -> Result<(), String>;

    /// Sends a frame as an outsider.
    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), String>;

    /// The faults, for labelling frames. A target that cannot label its frames need not know them.
    fn faults(&self) -> Vec<ActiveFault> {
        Vec::new()
    }
}

impl Target for Sim {
    fn lineup(&self) -> Lineup {
        Lineup::new(false, |ecu| if self.is_running(ecu) { Occupant::Acnet } else { Occupant::Empty })
    }

    fn next_change(&self) -> Millis {
        self.next_event()
    }

    fn run_until(&mut self, end: Millis, mut frames: Option<&mut Vec<Sent>>) -> Result<(), Halt> {
        Sim::run_until(self, end, |sent: &Sent| {
            if let Some(frames) = frames.as_mut().filter(|_| sent.bus == Bus::Vehicle) {
                frames.push(*sent);
            }
        });
        Ok(())
    }

    fn get(&self, id: usize) -> Value {
        Sim::get(self, id)
    }

    fn set(&mut self, id: usize, value: &Value) -> Result<(), String> {
        Sim::set(self, id, value)
    }

    fn force(&mut self, id: usize, value: &Value) -> Result<(), String> {
        Sim::force(self, id, value)
    }

    fn release(&mut self, id: usize) -> Result<(), String> {
        Sim::release(self, id)
    }

    fn inject(&mut self, fault: &Fault) -> Result<(), String> {
        Sim::inject(self, fault.clone());
        Ok(())
    }

    fn clear(&mut self, node: Option<NodeId>, fault: Option<&str>) -> Result<(), String> {
        Sim::clear(self, node, fault);
        Ok(())
    }

    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), String> {
        Sim::send(self, bus, frame);
        Ok(())
    }

    fn faults(&self) -> Vec<ActiveFault> {
        Sim::faults(self)
    }
}
