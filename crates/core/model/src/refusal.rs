//! Why a request is turned down.

use crate::UnknownNode;

/// Bad input, which changed nothing. The kinds are gRPC's first three status codes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// There is no node, value or fault of that name.
    #[error("{0}")]
    Unknown(String),
    /// It would be wrong on any vehicle.
    #[error("{0}")]
    Invalid(String),
    /// This vehicle lacks the part, or this frame the field.
    #[error("{0}")]
    NotFitted(String),
}

impl From<UnknownNode> for Refusal {
    fn from(unknown: UnknownNode) -> Refusal {
        Refusal::Unknown(unknown.to_string())
    }
}
