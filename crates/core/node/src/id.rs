//! The six nodes.

use std::fmt;
use std::str::FromStr;

/// A node, in the order of their ports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NodeId {
    Plant,
    Acamp,
    Ecm,
    Bcm,
    Ipdm,
    Meter,
}

impl NodeId {
    pub const ALL: [NodeId; 6] =
        [NodeId::Plant, NodeId::Acamp, NodeId::Ecm, NodeId::Bcm, NodeId::Ipdm, NodeId::Meter];
    pub const ECUS: [NodeId; 5] = [NodeId::Acamp, NodeId::Ecm, NodeId::Bcm, NodeId::Ipdm, NodeId::Meter];

    /// The name that users type, and that the DBC files use.
    pub const fn name(self) -> &'static str {
        ["plant", "acamp", "ecm", "bcm", "ipdm", "meter"][self as usize]
    }

    /// The name in running text.
    pub const fn title(self) -> &'static str {
        ["plant", "A/C amp", "ECM", "BCM", "IPDM E/R", "meter"][self as usize]
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no node `{name}`{hint} The nodes are acamp, ecm, bcm, ipdm, meter and plant")]
pub struct UnknownNode {
    name: String,
    hint: String,
}

impl FromStr for NodeId {
    type Err = UnknownNode;

    fn from_str(name: &str) -> Result<NodeId, UnknownNode> {
        NodeId::ALL.into_iter().find(|node| node.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let hint = acnet_control::did_you_mean(name, NodeId::ALL.map(NodeId::name));
            UnknownNode { name: name.to_owned(), hint }
        })
    }
}
