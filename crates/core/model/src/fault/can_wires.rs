//! The faults of the vehicle bus's two wires, and what they leave of the bus.

use super::Effect;
use crate::{NodeId, NodeSet};

/// The share of frames that an error spoils (assumed): with one terminator, and with a wire held at the rail that it
/// is driven towards.
const ONE_TERMINATOR_ERRORS: f64 = 0.001;
const HELD_WIRE_ERRORS: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CanLine {
    High,
    Low,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rail {
    Ground,
    Battery,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CanFault {
    /// Between that ECU and the main line.
    Open(NodeId, CanLine),
    TerminatorLost(NodeId),
    /// One wire touches the other.
    Crossed,
    Short(CanLine, Rail),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CanWires {
    /// The ECUs that a broken wire parts from the rest.
    pub parted: NodeSet,
    /// No dominant bit can be made on it.
    pub is_dead: bool,
    pub error_share: f64,
}

impl CanWires {
    /// The ECUs at the two ends of the bus.
    pub const TERMINATED: [NodeId; 2] = [NodeId::Ecm, NodeId::Ipdm];

    pub fn of(effects: &[Effect]) -> CanWires {
        let (mut wires, mut unterminated) = (CanWires::default(), NodeSet::default());
        for effect in effects {
            let Effect::Can(fault) = *effect else { continue };
            match fault {
                CanFault::Open(ecu, _) => wires.parted.put(ecu, true),
                CanFault::TerminatorLost(ecu) => unterminated.put(ecu, true),
                // A dominant bit is CAN-H above CAN-L, which these two still allow.
                CanFault::Short(CanLine::High, Rail::Battery)
                | CanFault::Short(CanLine::Low, Rail::Ground) => {
                    wires.error_share += HELD_WIRE_ERRORS;
                }
                CanFault::Short(..) | CanFault::Crossed => wires.is_dead = true,
            }
        }
        match CanWires::TERMINATED
            .into_iter()
            .filter(|&ecu| (unterminated | wires.parted).contains(ecu))
            .count()
        {
            0 => {}
            1 => wires.error_share += ONE_TERMINATOR_ERRORS,
            _ => wires.is_dead = true,
        }
        wires
    }

    /// The ECUs that can neither send nor hear.
    pub fn cut(&self) -> NodeSet {
        if self.is_dead { NodeSet::from_iter(NodeId::ECUS) } else { self.parted }
    }
}
