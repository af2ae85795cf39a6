//! Listing, injecting and clearing faults.

use std::collections::BTreeMap;

use acnet_client::{FaultInfo, Network, ParamInfo};
use axum::extract::{Path, State};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Audience;
use crate::refusal::Refusal;

pub(crate) fn routes(network: Network, audience: Audience) -> Router {
    let handlers =
        [("/api/faults/{node}", get(list)), ("/api/inject", post(inject)), ("/api/clear", post(clear))];
    let routes = handlers.into_iter().fold(Router::new(), |routes, (path, handler)| match audience {
        Audience::Instructor => routes.route(path, handler),
        Audience::Student => {
            routes.route(path, any(async || Refusal::forbidden("a student's page has no faults")))
        }
    });
    routes.with_state(network)
}

async fn list(State(network): State<Network>, Path(node): Path<String>) -> Result<Json<Value>, Refusal> {
    let catalogue = network.catalogue(node.parse()?).await?;
    let param = |it: &ParamInfo| json!({ "name": it.name, "doc": it.doc, "default": it.default, "range": it.range, "choices": it.choices });
    let fault = |it: &FaultInfo| json!({ "name": it.name, "doc": it.doc, "params": Value::from_iter(it.params.iter().map(param)) });
    let faults = Value::from_iter(catalogue.faults.iter().map(fault));
    Ok(Json(json!({ "faults": faults, "notApplicable": catalogue.not_applicable })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Injection {
    node: String,
    name: String,
    #[serde(default)]
    params: BTreeMap<String, String>,
}

async fn inject(State(network): State<Network>, Json(fault): Json<Injection>) -> Result<Json<()>, Refusal> {
    Ok(Json(network.inject(fault.node.parse()?, &fault.name, &Vec::from_iter(fault.params)).await?))
}

/// What is left out matches all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Selection {
    node: Option<String>,
    name: Option<String>,
}

async fn clear(State(network): State<Network>, Json(which): Json<Selection>) -> Result<Json<()>, Refusal> {
    network.clear_faults(which.node.map(|node| node.parse()).transpose()?, which.name.as_deref()).await?;
    Ok(Json(()))
}
