//! Why a car did not do as it was asked.

use acnet_model::{Breakdown, NodeId, Refusal};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Its process is dead, or its seat is not acnet's. A live node has an address.
    #[error("the {} is not running{}", node.title(), address.iter().map(|it| format!(" at {it}")).collect::<String>())]
    NotRunning { node: NodeId, address: Option<String> },
    /// The connection was taken, and then the answer was late or broke off.
    #[error("the {} at {address} does not answer", node.title())]
    NoAnswer { node: NodeId, address: String },
    /// What the user put in that seat cannot go on, and so neither can the car.
    #[error("the {} broke down: {cause}", node.title())]
    BrokeDown { node: NodeId, cause: Breakdown },
    /// On a bus with real timing, an outsider's frame has been dropped.
    #[error("the frame is lost, as the sender's queue is full or its controller is bus-off; let time pass")]
    NoRoom,
    /// The request was good, and could not be carried out.
    #[error("{0}")]
    Failed(String),
    /// Whatever the car did, this run cannot tell: something was not seen, came late, or was disturbed.
    #[error("{0}")]
    Untrusted(String),
}

impl Error {
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Error::Refused(_))
    }

    pub fn is_not_running(&self) -> bool {
        matches!(self, Error::NotRunning { .. })
    }
}
