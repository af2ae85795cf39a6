//! An answer of no: a status, and a sentence for the user.

use acnet_model::UnknownNode;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

#[derive(Debug, Clone)]
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn forbidden(reason: impl Into<String>) -> Refusal {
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

impl From<acnet_model::Refusal> for Refusal {
    fn from(error: acnet_model::Refusal) -> Refusal {
        Refusal::of(error, true)
    }
}

impl From<UnknownNode> for Refusal {
    fn from(error: UnknownNode) -> Refusal {
        Refusal::of(error, true)
    }
}

impl From<acnet_car::Error> for Refusal {
    fn from(error: acnet_car::Error) -> Refusal {
        Refusal::of(&error, error.is_bad_input())
    }
}

impl From<acnet_car::scan::Error> for Refusal {
    fn from(error: acnet_car::scan::Error) -> Refusal {
        Refusal::of(&error, error.is_bad_input())
    }
}
