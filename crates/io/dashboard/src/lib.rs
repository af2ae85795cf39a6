//! The dashboard: one page, and the server between it and a car.
//!
//! The routes under `/api` belong to that page, and change with it. Programs use gRPC and the buses.

mod assets;
mod audience;
mod bay;
mod car;
mod controls;
mod faults;
mod feed;
mod guard;
mod history;
mod performance;
mod refusal;
mod sampler;
mod scan;
mod service;
mod setup;
mod state;
#[cfg(test)]
mod tests;
mod traffic;

use std::io;
use std::sync::Arc;

use acnet_car::SharedCar;
use acnet_catalog::Dbcs;
pub use audience::Audience;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
pub use guard::{HostName, InvalidHostName};
use tokio::net::TcpListener;

use crate::car::Handles;
use crate::feed::Feed;
use crate::sampler::Sampler;

const MAX_REQUEST_BYTES: usize = 4096;

/// Serves the page for as long as it is polled, and keeps a car in virtual time running at the pace of real time. A
/// live network may come later, and may come and go.
///
/// Besides `allowed_hosts`, the page can be opened as `localhost` and by any IP address. `dbcs` name the frames of its bus table.
pub async fn serve(
    listener: TcpListener,
    car: Box<dyn SharedCar>,
    audience: Audience,
    allowed_hosts: Vec<HostName>,
    dbcs: &'static Dbcs,
) -> io::Result<()> {
    let (routes, sampler) = assemble(car, audience, allowed_hosts, dbcs);
    tokio::select! {
        served = axum::serve(listener, routes) => served,
        never = sampler.run() => match never {},
    }
}

fn assemble(
    car: Box<dyn SharedCar>,
    audience: Audience,
    allowed_hosts: Vec<HostName>,
    dbcs: &'static Dbcs,
) -> (Router, Sampler) {
    let feed = Arc::new(Feed::default());
    let (sampler, car) = (Sampler::new(car.handle(), audience, dbcs, feed.clone()), Handles(car.into()));
    let routes = Router::new()
        .merge(assets::routes(audience))
        .merge(faults::routes(car.clone(), audience))
        .route("/api/stream", get(feed::stream).with_state(feed))
        .route("/api/set", post(controls::set).with_state(car.clone()))
        .route("/api/bay", post(bay::handle).with_state((car.clone(), audience)))
        .route("/api/service", post(service::order).with_state(car.clone()))
        .route("/api/scan", post(scan::handle).with_state(Arc::new(scan::Tool::new(car))))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(allowed_hosts.into(), guard::guard));
    (routes, sampler)
}
