//! `acnet dashboard`

use acnet_dashboard::Audience;
use acnet_live::Live;
use acnet_settings::{Settings, stop_signal};
use anyhow::Result;
use clap::builder::FalseyValueParser;

use crate::{output, web};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Serve only what a technician would have: no faults, and no reasons
    #[arg(long, env = "ACNET_STUDENT", value_parser = FalseyValueParser::new())]
    student: bool,
    /// The port, so that two dashboards can serve one network [default: 8080 plus the offset]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    hosts: web::HostArgs,
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let allowed_hosts = args.hosts.allowed()?;
    let audience = if args.student { Audience::Student } else { Audience::Instructor };

    let (dbcs, stop) = (crate::signals::dbcs(settings)?, stop_signal()?);
    let listener = web::listen("the dashboard", settings.dashboard_address(), args.port).await?;
    let page = if args.student { "student's dashboard" } else { "dashboard" };
    output::line(format!("{page} at {}\nready", web::own_url(listener.local_addr()?)))?;
    tokio::select! {
        served = acnet_dashboard::serve(listener, Box::new(Live::new(settings)?), audience, allowed_hosts, dbcs) => {
            Ok(served?)
        }
        () = stop => Ok(()),
    }
}
