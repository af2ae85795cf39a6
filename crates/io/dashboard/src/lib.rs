//! The live dashboard: one page, and the server between it and a running network.
//!
//! The routes under `/api` belong to that page, and change with it. Programs use gRPC and the buses.

mod assets;
mod audience;
mod controls;
mod faults;
mod feed;
mod guard;
mod history;
mod refusal;
mod sampler;
mod scan;
mod setup;
mod state;
mod traffic;

use std::io;
use std::sync::Arc;

use acnet_bus::BusConfig;
use acnet_client::Network;
pub use audience::Audience;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Router, middleware};
pub use guard::{HostName, InvalidHostName};
use tokio::net::TcpListener;

use crate::feed::Feed;

const MAX_REQUEST_BYTES: usize = 4096;

/// Serves the page for as long as it is polled. The network may come later, and may come and go.
///
/// Besides `allowed_hosts`, the page can be opened as `localhost` and by any IP address.
pub async fn serve(
    listener: TcpListener,
    network: Network,
    bus: BusConfig,
    audience: Audience,
    allowed_hosts: Vec<HostName>,
) -> io::Result<()> {
    let feed = Arc::new(Feed::default());
    let routes = Router::new()
        .merge(assets::routes(audience))
        .merge(faults::routes(network.clone(), audience))
        .route("/api/stream", get(feed::stream).with_state(feed.clone()))
        .route("/api/set", post(controls::set).with_state(network.clone()))
        .route("/api/scan", post(scan::handle).with_state(Arc::new(scan::Tool::new(bus.clone()))))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(allowed_hosts.into(), guard::guard));
    tokio::select! {
        served = axum::serve(listener, routes) => served,
        never = sampler::run(&network, &bus, audience, &feed) => match never {},
    }
}
