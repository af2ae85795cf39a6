//! `acnet stand-in`

use std::env;
use std::path::PathBuf;

use acnet_catalog::Shadowed;
use acnet_control::Millis;
use acnet_model::{Breakdown, Node, NodeId};
use acnet_protocol::SEAT_VARIABLE;
use acnet_runtime::{run_stand_in, take_turns};
use acnet_settings::Settings;
use acnet_standin::{Guests, Lost, Options, Orphanage, keep_stdout};
use anyhow::{Context, Result, bail, ensure};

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
    let mut settings = settings.clone();
    settings.ecus.retain(|(taken, _)| *taken == seat);
    ensure!(settings.has_guest(seat), "no --ecu names the seat {seat}");
    if env::var_os(SEAT_VARIABLE).is_some() {
        return as_a_program(seat, &settings);
    }
    let vehicle = settings.vehicle()?;
    settings.ecu_log = true;
    settings.ecu_folder = from.clone().unwrap_or(settings.ecu_folder);
    let shadow = acnet_catalog::ecu(seat, &vehicle, Millis::ZERO).context("the plant has no seat")?;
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

/// An FMU takes turns with the Python module, as any program would, so that it cannot take the interpreter down.
fn as_a_program(seat: NodeId, settings: &Settings) -> Result<()> {
    let guests = Guests::open(&settings.ecus, Options::default())?;
    take_turns(seat, true, keep_stdout()?, |vehicle, now| {
        let mut guest = guests.guest(seat, vehicle);
        guest.restart(now);
        guest
    })
}
