//! The service cart: what it offers for a vehicle, and the taking of orders.

use acnet_model::Command;
use acnet_model::service::{GRAMS, Job, Part, parts};
use acnet_vehicle::Vehicle;
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::car::Handles;
use crate::refusal::Refusal;

/// It depends on the vehicle alone, and so tells nothing of its faults.
pub(crate) fn offer(vehicle: &Vehicle) -> Value {
    let part = |it: &Part| {
        json!({
            "name": it.name,
            "title": it.title,
            "group": it.group.name(),
            "action": it.action.name(),
            "minutes": it.minutes,
            "opensCircuit": it.opens_circuit(),
        })
    };
    let minutes = |job: Job| (job.action().name(), job.duration(vehicle).seconds() / 60.0);
    json!({
        "specifiedG": Job::Charge { grams: None }.charge_g(vehicle),
        "grams": crate::setup::spec(&GRAMS),
        "jobMinutes": Value::from_iter([Job::Recover, Job::Evacuate, Job::Spray].map(minutes)),
        "parts": Value::from_iter(parts(vehicle).map(part)),
    })
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    #[serde(rename = "do")]
    action: String,
    part: Option<String>,
    grams: Option<String>,
}

impl Order {
    pub fn job(&self) -> Result<Job, Refusal> {
        Ok(Job::new(&self.action, self.part.as_deref(), self.grams.as_deref())?)
    }
}

/// The answer is the same whether or not the job will cure anything.
pub(crate) async fn order(State(car): State<Handles>, Json(order): Json<Order>) -> Result<Json<()>, Refusal> {
    let job = order.job()?;
    car.with(move |car| Ok(Json(car.apply(&Command::Service(job)).map(drop)?))).await
}
