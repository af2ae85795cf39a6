//! What all nodes and tools speak of: values, faults, commands, and the [`Node`] that a seat holds.

mod code;
mod command;
pub mod fault;
pub mod framing;
mod inbox;
mod named;
mod node;
mod outbox;
mod refusal;
mod seat;
mod sent;
pub mod service;
mod value;
mod value_id;
mod wakefulness;

pub use acnet_signals::{NodeId, NodeSet, UnknownNode};
pub use code::{Code, Dtc, KeptCodes};
pub use command::{Assignment, Command, Soak};
pub use inbox::{Inbox, PIN_TIMEOUT};
pub use node::{Arrival, Breakdown, Node, OwnNode, Repeat};
pub use outbox::{Outbox, PinSchedule};
pub use refusal::Refusal;
pub use seat::{SeatSpec, signal_need};
pub use sent::{AttackKind, Label, Outgoing, Sent, Timing};
pub use value::{Access, Kind, Value, ValueSpec};
pub use value_id::ValueId;
pub use wakefulness::Wakefulness;
