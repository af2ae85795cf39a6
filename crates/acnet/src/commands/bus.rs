//! `acnet bus`

use acnet_bus::{Beacon, Server};
use acnet_settings::{Settings, stop_signal};
use anyhow::Result;

use super::exec;
use crate::output;

pub(crate) async fn run(settings: &Settings) -> Result<()> {
    let stop = stop_signal()?;
    let server = Server::bind(settings.bus_address(), &settings.bus).await?;
    if settings.beacon {
        tokio::spawn(Beacon::for_server(server.address())?.run());
    }
    exec::serve_preloaded_programs(&server, settings)?;
    output::line(format!("{}\nready", server.describe()))?;
    tokio::select! {
        never = server.run() => match never {},
        () = stop => Ok(()),
    }
}
