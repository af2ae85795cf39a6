//! `acnet stand-in`

use std::path::PathBuf;

use acnet_catalog::Shadowed;
use acnet_control::Millis;
use acnet_model::{Breakdown, NodeId};
use acnet_runtime::run_stand_in;
use acnet_settings::Settings;
use acnet_standin::{Lost, Orphanage};
use anyhow::{Context, Result, bail};

use crate::exit::Failed;
use crate::venue::guests;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// One of those that --ecu names
    seat: NodeId,
    /// From `acnet up`: the folder of the settings file that named the ECU
    #[arg(long, hide = true)]
    from: Option<PathBuf>,
}

pub(crate) fn run(&Args { seat, ref from }: &Args, settings: &Settings) -> Result<()> {
    let (vehicle, mut settings) = (settings.vehicle()?, settings.clone());
    settings.ecus.retain(|(taken, _)| *taken == seat);
    settings.ecu_log = true;
    settings.ecu_folder = from.clone().unwrap_or(settings.ecu_folder);
    let shadow = acnet_catalog::ecu(seat, &vehicle, Millis::ZERO).filter(|_| settings.has_guest(seat));
    let shadow = shadow.with_context(|| format!("no --ecu names the seat {seat}"))?;
    let (guests, _orphanage) = (guests(&settings)?, Orphanage::open());
    // An error comes back as its text, and whether it is a breakdown.
    let hosted = guests.isolate(|| {
        let node = Shadowed { node: guests.guest(seat, &vehicle), shadow };
        run_stand_in(node, &vehicle, &settings)
            .map_err(|error| (format!("{error:#}"), error.is::<Breakdown>()))
    });
    match hosted {
        Ok((Ok(()), _)) => Ok(()),
        Ok((Err((cause, true)), _)) => bail!(Failed(cause)),
        Ok((Err((cause, false)), _)) => bail!(cause),
        Err(Lost { cause, .. }) => bail!(Failed(format!("the {} broke down: {cause}", seat.title()))),
    }
}
