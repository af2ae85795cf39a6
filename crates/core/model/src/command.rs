//! What can be done to a car. Names and text were resolved where they were typed.

use crate::fault::{Fault, FaultFilter};
use crate::service::Job;
use crate::{Access, NodeId, NodeSet, Refusal, Value, ValueId};

#[derive(Debug, Clone)]
pub enum Command {
    /// Works controls, changes the weather, or moves plant quantities once. All are checked, then done in order.
    Set(Vec<Assignment>),
    /// Holds plant quantities until they are released.
    Force(Vec<Assignment>),
    /// Lets those go; with none named, all.
    Release(Vec<ValueId>),
    /// It replaces a fault of the same name and aim.
    Inject(Fault),
    ClearFaults(FaultFilter),
    ClearCodes(NodeId),
    /// It starts when the jobs before it are done.
    Service(Job),
    /// A node back to power-on, with none of its faults or codes.
    Reset(NodeId),
    /// Resets the plant to a scenario's starting state.
    Park(Soak),
}

impl Command {
    /// The nodes that carry it out. This is the whole of its route, in virtual time and live.
    pub fn nodes(&self) -> NodeSet {
        match self {
            Command::Set(_)
            | Command::Force(_)
            | Command::Release(_)
            | Command::Service(_)
            | Command::Park(_) => NodeSet::only(NodeId::Plant),
            Command::Inject(fault) => NodeSet::only(fault.keeper()),
            Command::ClearFaults(filter) => filter.keepers(),
            Command::ClearCodes(ecu) => NodeSet::only(*ecu),
            // The plant keeps the faults of an ECU's wires.
            Command::Reset(node) => NodeSet::from_iter([NodeId::Plant, *node]),
        }
    }
}

/// A value, and what it is to be.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub id: ValueId,
    pub value: Value,
}

impl Assignment {
    /// Reads what a user typed, for a value that must allow `access`.
    pub fn parse(id: ValueId, text: &str, access: Access) -> Result<Assignment, Refusal> {
        id.require(access)?;
        Ok(Assignment { id, value: id.parse(text)? })
    }
}

/// The weather that a parked car has stood in, in the shade, with the ignition and the panel off.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Soak {
    pub ambient_c: f64,
    pub humidity_pct: f64,
}

impl Soak {
    /// With the humidity that counts where none is given.
    pub const fn at(ambient_c: f64) -> Soak {
        Soak { ambient_c, humidity_pct: 50.0 }
    }
}
