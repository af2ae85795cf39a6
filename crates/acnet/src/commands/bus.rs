//! `acnet bus`

use std::net::SocketAddr;

use acnet_bus::{BusConfig, Server};
use acnet_runtime::stop_signal;
use anyhow::Result;

use crate::output;

pub(crate) async fn run(address: SocketAddr, config: BusConfig) -> Result<()> {
    let stop = stop_signal()?;
    let server = Server::bind(address, &config).await?;
    output::line(format!("{}\nready", server.describe()))?;
    tokio::select! {
        never = server.run() => match never {},
        () = stop => Ok(()),
    }
}
