//! One [`Car`] behind every tool, whether it runs in virtual time or as live processes.
//!
//! The explanation, the scan tool and the performance test stand on it, and do no I/O of their own.

mod error;
mod explanation;
pub mod performance;
pub mod scan;
mod state;
mod tools;

use acnet_can::{Bus, Frame, Id};
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, NodeId, Sent, Value, ValueId};
use acnet_vehicle::Vehicle;

pub use error::Error;
pub use explanation::{Explanation, Link, LinkState, explain, explain_once_settled};
pub use state::{Presence, Snapshot, State, StoredCode, Wanted};
pub use tools::{Tool, Tools};

pub trait Car {
    fn vehicle(&self) -> Result<Vehicle, Error>;

    /// Returns the faults that the command ended.
    fn apply(&mut self, command: &Command) -> Result<Vec<ActiveFault>, Error>;

    /// What one node says of itself.
    fn state(&self, node: NodeId, wanted: Wanted) -> Result<State, Error>;

    /// The clock that the next three go by: simulated time in virtual time, and real time on a live network.
    fn now(&self) -> Millis;

    fn advance(&mut self, until: Millis) -> Result<(), Error>;

    /// Lets that much simulated time pass as fast as it can. In virtual time it has passed on return. A live network
    /// only begins, and comes back to its speed by itself; a later call takes the place of an earlier, so zero ends one.
    fn fast_forward(&mut self, span: Millis) -> Result<(), Error> {
        self.advance(self.now() + span)
    }

    /// Puts an outsider's frame on a bus, now.
    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Error>;

    /// Appends the frames that have been heard. If there are none, time passes until one comes, or `until`.
    fn receive(&mut self, until: Millis, frames: &mut Vec<Sent>) -> Result<(), Error>;

    /// From now on, just these frames are kept for [`Car::receive`]. At first none are.
    fn listen(&mut self, wanted: &[Hearing]) -> Result<(), Error>;

    /// Unknown if its node does not answer.
    fn value(&self, id: ValueId) -> Value {
        let state = self.state(id.owner, Wanted::Values(&[id]));
        state.ok().and_then(|mut state| state.values.remove(&id)).unwrap_or(Value::Unknown)
    }

    /// Everything, of every node that answers.
    fn snapshot(&self) -> Snapshot {
        NodeId::ALL.into_iter().filter_map(|node| self.state(node, Wanted::Everything).ok()).collect()
    }

    /// A snapshot for a display, which must not wait: a node that is slow to answer keeps its last state.
    fn glance(&mut self) -> Snapshot {
        self.snapshot()
    }

    /// Every active fault.
    fn faults(&self) -> Vec<ActiveFault> {
        self.snapshot().faults().into_iter().cloned().collect()
    }

    /// Whether the error only means that the node's seat is not acnet's: it is empty, or the user's.
    fn is_empty_seat(&self, error: &Error) -> bool {
        let Error::NotRunning { node, .. } = error else { return false };
        self.state(NodeId::Plant, Wanted::Values(&[])).is_ok_and(|plant| plant.empty_seats.contains(node))
    }
}

/// A car that several threads can use at once.
pub trait SharedCar: Car + Send + Sync {
    /// Another way into the same car. It listens to frames by itself.
    fn handle(&self) -> Box<dyn SharedCar>;
}

/// The frames of one ID on a bus, or all of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hearing {
    pub bus: Bus,
    pub id: Option<Id>,
}

impl Hearing {
    pub const fn all(bus: Bus) -> Hearing {
        Hearing { bus, id: None }
    }

    #[inline]
    pub fn takes(&self, sent: &Sent) -> bool {
        self.bus == sent.bus && self.id.is_none_or(|id| id == sent.frame.id())
    }
}
