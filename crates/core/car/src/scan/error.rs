//! What can go wrong, in words for the user.

use acnet_diag::Nrc;
use acnet_model::{NodeId, Refusal};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// An unknown name, a value out of range, or a part that the vehicle lacks.
    #[error(transparent)]
    BadInput(#[from] Refusal),
    #[error(transparent)]
    Car(#[from] crate::Error),
    #[error("the {} does not answer; is it running, with its power and its bus?", .0.title())]
    NoAnswer(NodeId),
    #[error("the {} answers, but not with what was asked for", .0.title())]
    WrongAnswer(NodeId),
    /// A negative response, with its code.
    #[error("the {} refuses with code {code:02X}: {}", node.title(), reason(*code))]
    Refused { node: NodeId, code: u8 },
}

impl Error {
    /// Whether the request was at fault, and not the network.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Error::Car(error) => error.is_bad_input(),
            other => matches!(other, Error::BadInput(_)),
        }
    }

    /// The ECU does not have the identifier that was asked for.
    pub(super) fn is_unknown_identifier(&self) -> bool {
        matches!(self, Error::Refused { code, .. } if *code == Nrc::RequestOutOfRange as u8)
    }
}

fn reason(code: u8) -> String {
    match Nrc::from_repr(code) {
        Some(Nrc::ConditionsNotCorrect) => "conditions are not correct; is the ignition on?".into(),
        Some(Nrc::ServiceNotSupportedInActiveSession) => {
            "the session has ended, by a restart, a long pause or another tester".into()
        }
        Some(Nrc::RequestSequenceError) => "the routine is running already, or was never started".into(),
        Some(other) => format!("{other:?}"),
        None => "the standard gives it no meaning".into(),
    }
}
