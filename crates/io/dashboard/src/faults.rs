//! Listing, injecting and clearing faults.

use std::collections::BTreeMap;

use acnet_model::Command;
use acnet_model::fault::{Fault, FaultFilter, FaultSpec, Param};
use axum::extract::{Path, State};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Audience;
use crate::car::Handles;
use crate::refusal::Refusal;

pub(crate) fn routes(car: Handles, audience: Audience) -> Router {
    let handlers =
        [("/api/faults/{node}", get(list)), ("/api/inject", post(inject)), ("/api/clear", post(clear))];
    let routes = handlers.into_iter().fold(Router::new(), |routes, (path, handler)| match audience {
        Audience::Instructor => routes.route(path, handler),
        _ => routes.route(path, any(async || Refusal::forbidden("a student's page has no faults"))),
    });
    routes.with_state(car)
}

async fn list(State(car): State<Handles>, Path(node): Path<String>) -> Result<Json<Value>, Refusal> {
    let node = node.parse()?;
    let vehicle = car.with(|car| Ok(car.vehicle()?)).await?;
    let param = |it: &Param| {
        let (range, choices) = (it.range(), it.choices(node, &vehicle));
        json!({ "name": it.name, "doc": it.doc, "default": it.default, "range": range, "choices": choices })
    };
    let fault = |it: &FaultSpec| json!({ "name": it.name, "doc": it.doc, "params": Value::from_iter(it.all_params().map(param)) });
    let (fitting, others) = FaultSpec::on(&vehicle, node);
    Ok(Json(json!({ "faults": Value::from_iter(fitting.into_iter().map(fault)), "notApplicable": others })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Injection {
    node: String,
    name: String,
    #[serde(default)]
    params: BTreeMap<String, String>,
}

async fn inject(State(car): State<Handles>, Json(fault): Json<Injection>) -> Result<Json<()>, Refusal> {
    let node = fault.node.parse()?;
    car.with(move |car| {
        let fault = Fault::new(&car.vehicle()?, node, &fault.name, fault.params)?;
        Ok(Json(car.apply(&Command::Inject(fault)).map(drop)?))
    })
    .await
}

/// What is left out matches all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Selection {
    node: Option<String>,
    name: Option<String>,
}

async fn clear(State(car): State<Handles>, Json(which): Json<Selection>) -> Result<Json<()>, Refusal> {
    let filter = FaultFilter::new(which.node.map(|node| node.parse()).transpose()?, which.name.as_deref())?;
    car.with(move |car| Ok(Json(car.apply(&Command::ClearFaults(filter)).map(drop)?))).await
}
