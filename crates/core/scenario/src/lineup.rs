//! How a run was played, and who sat in each seat.

use std::fmt;

use acnet_model::NodeId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occupant {
    Empty,
    /// The user's program or FMU; or on a live network, whatever was heard from an empty seat.
    StandIn,
    Acnet,
}

impl Occupant {
    pub const fn name(self) -> &'static str {
        ["empty", "stand-in", "acnet"][self as usize]
    }
}

pub(crate) fn mode(is_live: bool) -> &'static str {
    if is_live { "live" } else { "virtual" }
}

/// Its `Display` is such as `virtual; acamp=acnet ecm=empty …`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lineup {
    pub is_live: bool,
    pub seats: [(NodeId, Occupant); NodeId::ECUS.len()],
}

impl Lineup {
    pub fn new(is_live: bool, occupant: impl Fn(NodeId) -> Occupant) -> Lineup {
        Lineup { is_live, seats: NodeId::ECUS.map(|ecu| (ecu, occupant(ecu))) }
    }

    pub fn mode(&self) -> &'static str {
        mode(self.is_live)
    }

    /// Such as `acamp=acnet ecm=empty …`.
    pub fn seating(&self) -> String {
        self.seats.map(|(ecu, occupant)| format!("{ecu}={}", occupant.name())).join(" ")
    }
}

impl fmt::Display for Lineup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.mode(), self.seating())
    }
}
