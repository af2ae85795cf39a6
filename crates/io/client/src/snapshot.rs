//! The six nodes at one moment.

use acnet_node::{NodeId, Value};

use crate::{ActiveFault, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Running,
    /// It was left to the user's program, which need not speak gRPC.
    EmptySeat,
    Dead,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    states: [Option<State>; NodeId::ALL.len()],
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
            (Some(_), _) => Presence::Running,
            (None, Some(plant)) if plant.empty_seats.contains(&node) => Presence::EmptySeat,
            (None, _) => Presence::Dead,
        }
    }

    /// [`Value::Unknown`] if its node does not answer.
    pub fn value(&self, name: &str) -> &Value {
        self.states.iter().flatten().find_map(|state| state.values.get(name)).unwrap_or(&Value::Unknown)
    }

    /// Every active fault once, in order of node. Those of a dead ECU's wires are still there, in the plant.
    pub fn faults(&self) -> Vec<&ActiveFault> {
        let listed = |node| {
            let keeper = self.state(node).or(self.state(NodeId::Plant));
            keeper.into_iter().flat_map(|state| &state.faults).filter(move |fault| fault.node == node)
        };
        NodeId::ALL.into_iter().flat_map(listed).collect()
    }
}
