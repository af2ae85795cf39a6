//! Why a call came to nothing.

use acnet_node::NodeId;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing listens there: the process is dead, or its seat is empty.
    #[error("the {} is not running at {address}", node.title())]
    NotRunning { node: NodeId, address: String },
    /// The connection was taken, and then the answer was late or broke off.
    #[error("the {} at {address} does not answer", node.title())]
    NoAnswer { node: NodeId, address: String },
    /// The request was at fault, and changed nothing.
    #[error("{0}")]
    Refused(String),
    /// The request was good, and the node could not carry it out.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Error::Refused(_))
    }

    pub fn is_not_running(&self) -> bool {
        matches!(self, Error::NotRunning { .. })
    }
}
