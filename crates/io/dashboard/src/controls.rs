//! The driver's, the weather's and the workshop's controls.

use acnet_client::Network;
use axum::Json;
use axum::extract::State;
use serde::Deserialize;

use crate::audience::is_control;
use crate::refusal::Refusal;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Assignment {
    name: String,
    value: String,
}

pub(crate) async fn set(
    State(network): State<Network>,
    Json(Assignment { name, value }): Json<Assignment>,
) -> Result<Json<()>, Refusal> {
    if !is_control(&name) {
        return Err(Refusal::forbidden(format!("`{name}` is not one of the page's controls")));
    }
    Ok(Json(network.set(&[(name, value)]).await?))
}
