//! What the commands that serve pages share: their port, and the names under which they are opened.

use std::net::SocketAddr;

use acnet_dashboard::HostName;
use acnet_settings::host_beside;
use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tracing::warn;

use crate::exit::Failed;

/// The Fetch standard's bad ports, above the system's own.
const REFUSED_BY_BROWSERS: [u16; 19] = [
    1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679,
    6697, 10080,
];

#[derive(Debug, clap::Args)]
pub(crate) struct HostArgs {
    /// A name under which the page may be opened, besides localhost and IP addresses
    #[arg(long, env = "ACNET_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
}

impl HostArgs {
    pub(crate) fn allowed(&self) -> Result<Vec<HostName>> {
        // An empty variable is an unset one.
        let names = self.allow_host.iter().filter(|name| !name.trim().is_empty());
        names.map(|name| name.parse().with_context(|| format!("--allow-host {name}"))).collect()
    }
}

/// `server` is such as "the dashboard".
pub(crate) async fn listen(server: &str, mut address: SocketAddr, port: Option<u16>) -> Result<TcpListener> {
    address.set_port(port.unwrap_or(address.port()));
    let taken = || Failed(format!("{server} cannot listen on {address} (--port chooses another)"));
    let listener = TcpListener::bind(address).await.with_context(taken)?;
    if REFUSED_BY_BROWSERS.contains(&address.port()) {
        warn!("browsers refuse to open port {}; choose another with --port or --port-offset", address.port());
    }
    Ok(listener)
}

/// For a browser on this machine.
pub(crate) fn own_url(listening: SocketAddr) -> String {
    format!("http://{}:{}", host_beside(listening.ip()), listening.port())
}

/// For the browsers of a room: by the first allowed name, or else by an address of this machine.
pub(crate) fn room_url(listening: SocketAddr, allowed: &[HostName]) -> String {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let mut outer = interfaces.iter().filter(|it| it.is_oper_up() && !it.is_loopback() && it.ip().is_ipv4());
    match (allowed.first(), outer.next().filter(|_| listening.ip().is_unspecified())) {
        (Some(name), _) => format!("http://{name}:{}", listening.port()),
        (None, Some(interface)) => format!("http://{}:{}", interface.ip(), listening.port()),
        (None, None) => own_url(listening),
    }
}
