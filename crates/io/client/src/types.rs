//! What a node says of itself.

use std::collections::BTreeMap;
use std::fmt;

use acnet_control::Millis;
use acnet_node::{NodeId, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct State {
    pub node: NodeId,
    /// The built-in id, or the file's name.
    pub vehicle: String,
    pub vehicle_hash: u32,
    /// Simulated time since the process started. The plant's is the network's clock.
    pub time: Millis,
    pub speed: f64,
    /// Less than `speed` when the machine cannot keep up.
    pub achieved_speed: f64,
    pub pid: u32,
    /// Why the node is not ready, if it is not.
    pub not_ready: Option<String>,
    pub values: BTreeMap<String, Value>,
    /// The plant gives all that it keeps, whichever node they are listed under.
    pub faults: Vec<ActiveFault>,
    pub dtcs: Vec<Dtc>,
    /// The plant's only: the seats left to the user's programs.
    pub empty_seats: Vec<NodeId>,
    /// The plant's only: the values that are held.
    pub forced: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActiveFault {
    /// The node that it is listed under.
    pub node: NodeId,
    pub name: String,
    /// As they were given, in order of name.
    pub params: Vec<(String, String)>,
    /// `None` if it lasts until cleared.
    pub remaining: Option<Millis>,
    /// False while an intermittent fault rests.
    pub on: bool,
}

/// The fault as it is typed after `acnet fault inject NODE`.
impl fmt::Display for ActiveFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.params.iter().try_for_each(|(key, text)| write!(f, " {key}={text}"))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dtc {
    pub code: String,
    pub doc: String,
    /// The fault is there now; otherwise the code is history.
    pub failing: bool,
    /// The status byte of ISO 14229.
    pub status: u8,
    /// The data monitor when the code was first set.
    pub snapshot: BTreeMap<String, Value>,
}

/// A node's faults, on the vehicle that it runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Catalogue {
    pub faults: Vec<FaultInfo>,
    /// The others: each name, with the reason.
    pub not_applicable: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FaultInfo {
    pub name: String,
    pub doc: String,
    /// Its own, and then those of every fault.
    pub params: Vec<ParamInfo>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ParamInfo {
    pub name: String,
    pub doc: String,
    pub default: Option<String>,
    /// The least and the greatest, for a number.
    pub range: Option<[f64; 2]>,
    /// The names that it takes; empty for a number or a time.
    pub choices: Vec<String>,
}
