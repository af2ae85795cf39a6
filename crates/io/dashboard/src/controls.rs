//! The driver's, the weather's and the workshop's controls.

use acnet_model::Command;
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};

use crate::Audience;
use crate::car::Handles;
use crate::refusal::Refusal;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub name: String,
    pub value: String,
}

impl Request {
    pub fn command(&self, audience: Audience) -> Result<Command, Refusal> {
        // By the value's own name, since the typed one may differ in its case.
        let name = acnet_catalog::named(&self.name).map_or(&*self.name, |id| id.name);
        if !audience.may_set(name) {
            return Err(Refusal::forbidden(format!("`{name}` is not one of the page's controls")));
        }
        Ok(acnet_catalog::setting([(name, &*self.value)])?)
    }
}

pub(crate) async fn set(
    State((car, audience)): State<(Handles, Audience)>,
    Json(request): Json<Request>,
) -> Result<Json<()>, Refusal> {
    let command = request.command(audience)?;
    car.with(move |car| Ok(Json(car.apply(&command).map(drop)?))).await
}
