//! What the nodes say of themselves.

use std::collections::BTreeMap;

use acnet_control::Millis;
use acnet_diag::{CodeNumber, uds};
use acnet_model::fault::ActiveFault;
use acnet_model::{Dtc, NodeId, Value, ValueId};

/// How much of a node's state to ask for.
#[derive(Debug, Clone, Copy)]
pub enum Wanted<'a> {
    Everything,
    /// Just these of its values, and no faults or codes. With none, it tells whether the node is there and ready.
    Values(&'a [ValueId]),
}

#[derive(Debug, Clone, PartialEq)]
pub struct State {
    pub node: NodeId,
    /// The built-in id, or the file's name.
    pub vehicle: String,
    pub vehicle_hash: u32,
    /// Simulated time since it started. The plant's is the car's clock.
    pub time: Millis,
    /// Simulated seconds for each one of [`Car::now`](crate::Car::now): as asked, and as the machine allows.
    pub speed: f64,
    pub achieved_speed: f64,
    /// The plant's only: what is left of a [`Car::fast_forward`](crate::Car::fast_forward).
    pub fast_forward_left: Millis,
    /// `None` in virtual time.
    pub pid: Option<u32>,
    /// Its process only hosts something of the user's, so it has no listed values and no codes.
    pub is_stand_in: bool,
    /// Why the node is not ready, if it is not.
    pub not_ready: Option<String>,
    pub values: BTreeMap<ValueId, Value>,
    /// Those that are kept here, whichever node they are listed under.
    pub faults: Vec<ActiveFault>,
    pub dtcs: Vec<StoredCode>,
    /// The plant's only: the seats that are not acnet's.
    pub empty_seats: Vec<NodeId>,
    /// The plant's only: the values that are held.
    pub forced: Vec<ValueId>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredCode {
    /// Such as `B257C`.
    pub name: String,
    /// Empty for a code that acnet's own ECU does not have.
    pub doc: String,
    /// The status byte of ISO 14229.
    pub status: u8,
}

impl StoredCode {
    /// The codes in a positive response to the UDS request `19 02`, after its first byte. They have no `doc`.
    pub fn parse_list(data: &[u8]) -> Option<Vec<StoredCode>> {
        let [uds::CODES_BY_STATUS, _mask, list @ ..] = data else { return None };
        let stored = |&[high, low, _failure_type, status]: &[u8; 4]| StoredCode {
            name: CodeNumber(u16::from_be_bytes([high, low])).to_string(),
            doc: String::new(),
            status,
        };
        // Other makers' ECUs also list the codes whose checks have merely not run yet.
        Some(
            list.as_chunks()
                .0
                .iter()
                .map(stored)
                .filter(|code| code.status & Dtc::STATUS_MASK != 0)
                .collect(),
        )
    }

    /// The fault is there now; otherwise the code is history.
    pub fn is_failing(&self) -> bool {
        self.status & 1 == 1
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Running,
    /// acnet's process runs something of the user's.
    StandIn,
    /// It was left to something of the user's, which says nothing of itself.
    EmptySeat,
    Dead,
}

/// All nodes at one moment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    states: [Option<State>; NodeId::ALL.len()],
}

impl FromIterator<State> for Snapshot {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Snapshot {
        let mut snapshot = Snapshot::default();
        states.into_iter().for_each(|state| snapshot.put(state.node, Some(state)));
        snapshot
    }
}

impl Snapshot {
    /// `None` is a node that does not answer.
    pub fn put(&mut self, node: NodeId, state: Option<State>) {
        self.states[node as usize] = state;
    }

    pub fn state(&self, node: NodeId) -> Option<&State> {
        self.states[node as usize].as_ref()
    }

    /// Only the plant knows which seats are empty, so without it they count as dead.
    pub fn presence(&self, node: NodeId) -> Presence {
        match (self.state(node), self.state(NodeId::Plant)) {
            (Some(state), _) if state.is_stand_in => Presence::StandIn,
            (Some(_), _) => Presence::Running,
            (None, Some(plant)) if plant.empty_seats.contains(&node) => Presence::EmptySeat,
            (None, _) => Presence::Dead,
        }
    }

    /// [`Value::Unknown`] if its node does not answer.
    pub fn value(&self, id: ValueId) -> &Value {
        self.state(id.owner).and_then(|state| state.values.get(&id)).unwrap_or(&Value::Unknown)
    }

    /// Whether a running ECU is without its supply.
    pub fn is_unpowered(&self, node: NodeId) -> bool {
        acnet_catalog::shell(node).is_some_and(|values| *self.value(values.powered) == Value::Flag(false))
    }

    /// In order of node. Those of a dead ECU's wires are still there, in the plant.
    pub fn faults(&self) -> Vec<&ActiveFault> {
        let mut faults: Vec<_> = self.states.iter().flatten().flat_map(|state| &state.faults).collect();
        faults.sort_by_key(|fault| fault.node);
        faults
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In ISO 14229, bits 4 and 6 say that a test has not completed, and bit 3 that its code is confirmed.
    #[test]
    fn a_code_whose_check_has_merely_not_run_is_not_stored() {
        let reply = [0x02, 0xFF, 0xD0, 0x00, 0x00, 0x50, 0xA5, 0x7C, 0x00, 0x48];
        let names: Vec<_> = StoredCode::parse_list(&reply).unwrap().into_iter().map(|it| it.name).collect();
        assert_eq!(names, ["B257C"]);
    }
}
