//! An answer of no: a status, and a sentence for the user.

use acnet_node::UnknownNode;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

#[derive(Debug, Clone)]
pub(crate) struct Refusal(pub(crate) StatusCode, pub(crate) String);

impl Refusal {
    pub(crate) fn forbidden(reason: impl Into<String>) -> Refusal {
        Refusal(StatusCode::FORBIDDEN, reason.into())
    }

    fn of(error: impl ToString, is_bad_input: bool) -> Refusal {
        Refusal(
            if is_bad_input { StatusCode::BAD_REQUEST } else { StatusCode::BAD_GATEWAY },
            error.to_string(),
        )
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

impl From<UnknownNode> for Refusal {
    fn from(error: UnknownNode) -> Refusal {
        Refusal::of(error, true)
    }
}

impl From<acnet_client::Error> for Refusal {
    fn from(error: acnet_client::Error) -> Refusal {
        Refusal::of(&error, error.is_bad_input())
    }
}

impl From<acnet_tester::Error> for Refusal {
    fn from(error: acnet_tester::Error) -> Refusal {
        Refusal::of(&error, error.is_bad_input())
    }
}
