//! `acnet dashboard`

use acnet_dashboard::{Audience, HostName};
use acnet_live::Live;
use acnet_settings::{Settings, stop_signal};
use anyhow::{Context, Result};
use clap::builder::FalseyValueParser;
use tokio::net::TcpListener;
use tracing::warn;

use crate::exit::Failed;
use crate::output;

/// The Fetch standard's bad ports, above the system's own.
const REFUSED_BY_BROWSERS: [u16; 19] = [
    1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679,
    6697, 10080,
];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Serve only what a technician would have: no faults, and no reasons
    #[arg(long, env = "ACNET_STUDENT", value_parser = FalseyValueParser::new())]
    student: bool,
    /// The port, so that two dashboards can serve one network [default: 8080 plus the offset]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// A name under which the page may be opened, besides localhost and IP addresses
    #[arg(long, env = "ACNET_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    // An empty variable is an unset one.
    let names = args.allow_host.iter().filter(|name| !name.trim().is_empty());
    let parse = |name: &String| name.parse().with_context(|| format!("--allow-host {name}"));
    let allowed_hosts: Vec<HostName> = names.map(parse).collect::<Result<_>>()?;
    let audience = if args.student { Audience::Student } else { Audience::Instructor };

    let (dbcs, stop) = (crate::signals::dbcs(settings)?, stop_signal()?);
    let mut address = settings.dashboard_address();
    address.set_port(args.port.unwrap_or(address.port()));
    let taken = || Failed(format!("the dashboard cannot listen on {address} (--port chooses another)"));
    let listener = TcpListener::bind(address).await.with_context(taken)?;
    if REFUSED_BY_BROWSERS.contains(&address.port()) {
        warn!("browsers refuse to open port {}; choose another with --port or --port-offset", address.port());
    }
    let page = if args.student { "student's dashboard" } else { "dashboard" };
    output::line(format!("{page} at http://{}\nready", listener.local_addr()?))?;
    tokio::select! {
        served = acnet_dashboard::serve(listener, Box::new(Live::new(settings)?), audience, allowed_hosts, dbcs) => {
            Ok(served?)
        }
        () = stop => Ok(()),
    }
}
