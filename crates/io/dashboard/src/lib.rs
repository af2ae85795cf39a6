//! The dashboard: one page, and the server between it and a car.
//!
//! The routes under `/api` belong to that page, and change with it. Programs use gRPC and the buses.
//! The public modules are what a class builds each student's bench from.

pub mod assets;
mod audience;
pub mod bay;
mod car;
pub mod controls;
mod faults;
pub mod feed;
mod guard;
pub mod history;
pub mod performance;
mod refusal;
mod sampler;
pub mod scan;
pub mod service;
pub mod setup;
pub mod state;
#[cfg(test)]
mod tests;
pub mod traffic;

use std::io;
use std::sync::Arc;

use acnet_car::SharedCar;
use acnet_catalog::Dbcs;
pub use audience::Audience;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
pub use car::blocking;
pub use guard::{HostName, InvalidHostName};
pub use refusal::Refusal;
pub use sampler::PERIOD;
use tokio::net::TcpListener;

use crate::car::Handles;
use crate::feed::Feed;
use crate::sampler::Sampler;

const MAX_REQUEST_BYTES: usize = 4096;
const MAX_STREAMS: usize = 64;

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
        .route("/", get(assets::page))
        .merge(assets::routes(audience))
        .merge(faults::routes(car.clone(), audience))
        .route("/api/stream", get(async move || feed.subscribe(MAX_STREAMS).map(feed::response)))
        .route("/api/set", post(controls::set).with_state((car.clone(), audience)))
        .route("/api/bay", post(bay::handle).with_state((car.clone(), audience)))
        .route("/api/service", post(service::order).with_state(car.clone()))
        .route("/api/scan", post(scan::handle).with_state(Arc::new(scan::Tool::new(car))));
    (guarded(routes, allowed_hosts), sampler)
}

/// Keeps other sites from those routes, and bounds a request's body.
pub fn guarded(routes: Router, allowed_hosts: Vec<HostName>) -> Router {
    routes
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(allowed_hosts.into(), guard::guard))
}
