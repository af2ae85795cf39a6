//! The driver's, the weather's and the workshop's controls.

use acnet_model::{Access, Assignment, Command};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;

use crate::audience::is_control;
use crate::car::Handles;
use crate::refusal::Refusal;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Request {
    name: String,
    value: String,
}

pub(crate) async fn set(
    State(car): State<Handles>,
    Json(Request { name, value }): Json<Request>,
) -> Result<Json<()>, Refusal> {
    if !is_control(&name) {
        return Err(Refusal::forbidden(format!("`{name}` is not one of the page's controls")));
    }
    let command = setting(&[(&name, &value)])?;
    car.with(move |car| Ok(Json(car.apply(&command).map(drop)?))).await
}

/// The command that sets each name to its text, in order.
pub(crate) fn setting(pairs: &[(&str, &str)]) -> Result<Command, acnet_model::Refusal> {
    let parse =
        |(name, text): &(&str, &str)| Assignment::parse(acnet_catalog::find(name)?, text, Access::Set);
    pairs.iter().map(parse).collect::<Result<_, _>>().map(Command::Set)
}
