//! The nodes that the DBC files declare, and who sends each message.

use std::fmt;
use std::str::FromStr;

use acnet_can::{Message, Signal};
use acnet_text::did_you_mean;

use crate::{ECUS, NodeId, SENDERS};

/// What the DBC files give every ECU.
#[derive(Debug)]
pub struct EcuLayout {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// From a scan tool, and back to it.
    pub request: &'static Message,
    pub response: &'static Message,
    /// Its process's answer to the plant's beat.
    pub echo: &'static Message,
    /// Its pin from the ignition switch.
    pub ignition: (&'static Message, &'static Signal),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Node(NodeId),
    /// A scan tool.
    Tester,
    /// The message only keeps the processes in step. It is no part of the car, and virtual time has none.
    Pacer,
}

impl Sender {
    #[inline]
    pub fn of(message: &Message) -> Sender {
        SENDERS[message.index]
    }
}

impl NodeId {
    /// `None` for the plant.
    #[inline]
    pub const fn ecu(self) -> Option<&'static EcuLayout> {
        match self {
            NodeId::Plant => None,
            ecu => Some(&ECUS[ecu as usize - 1]),
        }
    }

    /// The name that users type, and that the DBC files use.
    pub fn name(self) -> &'static str {
        self.ecu().map_or("plant", |ecu| ecu.name)
    }

    /// The name in running text.
    pub fn title(self) -> &'static str {
        self.ecu().map_or("plant", |ecu| ecu.title)
    }

    pub const ECU_NAMES: [&str; ECUS.len()] = {
        let (mut names, mut place) = ([""; _], 0);
        while place < ECUS.len() {
            names[place] = ECUS[place].name;
            place += 1;
        }
        names
    };

    pub fn sends(self, message: &Message) -> bool {
        Sender::of(message) == Sender::Node(self)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no node `{name}`{hint} The nodes are {} and plant", NodeId::ECU_NAMES.join(", "))]
pub struct UnknownNode {
    name: String,
    hint: String,
}

impl FromStr for NodeId {
    type Err = UnknownNode;

    fn from_str(name: &str) -> Result<NodeId, UnknownNode> {
        let found = NodeId::ALL.into_iter().find(|node| node.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| UnknownNode {
            name: name.to_owned(),
            hint: did_you_mean(name, NodeId::ALL.map(NodeId::name)),
        })
    }
}
