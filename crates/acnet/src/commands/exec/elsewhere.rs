//! SocketCAN programs are Linux's alone.

use acnet_bus::Server;
use acnet_settings::Settings;
use anyhow::{Result, bail};

use super::Args;

pub(crate) fn run(_: &Args, _: &Settings) -> Result<()> {
    bail!(
        "SocketCAN programs run only on Linux; start the containers, and use `docker compose exec bus PROGRAM`"
    )
}

pub(crate) fn supervise_if_asked() -> Option<Result<()>> {
    None
}

pub(crate) fn serve_preloaded_programs(_: &Server, _: &Settings) -> Result<()> {
    Ok(())
}
