//! `acnet bus`

use std::net::SocketAddr;

use acnet_bus::{BusConfig, Server};
use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use crate::output;

pub(crate) async fn run(address: SocketAddr, config: BusConfig) -> Result<()> {
    let mut term = signal(SignalKind::terminate())?;
    let server = Server::bind(address, &config).await?;
    output::line(format!("{}\nready", server.describe()))?;
    tokio::select! {
        never = server.run() => match never {},
        _ = term.recv() => Ok(()),
    }
}
