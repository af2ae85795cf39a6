//! Where the runs of `run`, `sweep`, `hunt` and `check` are played, and with whom.

use std::path::PathBuf;

use acnet_can::Bus;
use acnet_live::Stages;
use acnet_runner::{Format, Recording, in_parallel};
use acnet_scenario::{Error, Outcome, Run, Scenario, Seating};
use acnet_settings::{Flag, Settings};
use acnet_standin::{Guests, Options, Orphanage};
use anyhow::{Result, ensure};
use tracing::warn;

use crate::exit::Failed;

/// The user's own ECUs, as the settings name them.
pub(crate) fn guests(settings: &Settings) -> Result<Guests> {
    let options = Options {
        turn_limit: settings.turn_limit,
        shows_log: settings.ecu_log,
        folder: settings.ecu_folder.clone(),
        acnet_folder: None,
    };
    for (flag, name) in [(Flag::TurnLimit, "--turn-limit"), (Flag::EcuLog, "--ecu-log")] {
        if settings.ecus.is_empty() && settings.is_typed(flag) {
            warn!("{name} has no effect without --ecu");
        }
    }
    let guests = Guests::open(&settings.ecus, options)?;
    guests.warnings().for_each(|warning| warn!("{warning}"));
    Ok(guests)
}

pub(crate) struct VirtualTime {
    pub(crate) guests: Guests,
    pub(crate) seating: Seating,
    _orphanage: Option<Orphanage>,
}

impl VirtualTime {
    /// It refuses a speed, which only the live network has.
    pub(crate) fn of(settings: &Settings) -> Result<VirtualTime> {
        ensure!(
            !settings.is_typed(Flag::Speed),
            "--speed has no meaning in virtual time, which runs as fast as it can; leave it out"
        );
        // `ACNET_WITHOUT` and a settings file describe the live network too, so only the flag counts.
        let empty = if settings.is_typed(Flag::Without) { &settings.without[..] } else { &[] };
        let guests = guests(settings)?;
        let seating = Seating { guests: guests.seats(), ..Seating::without(empty) };
        Ok(VirtualTime { guests, seating, _orphanage: (!seating.guests.is_empty()).then(Orphanage::open) })
    }
}

pub(crate) enum Venue {
    Virtual(VirtualTime),
    Live(Box<Stages>),
}

impl Venue {
    /// Claims the running network.
    pub(crate) fn live(settings: &Settings, scenarios: &[Scenario], logged: &[Bus]) -> Result<Venue> {
        let sends = scenarios.iter().any(|scenario| scenario.sends().next().is_some());
        Ok(Venue::Live(Box::new(Stages::claim(settings, sends, logged)?)))
    }

    pub(crate) fn seating(&self) -> Seating {
        match self {
            Venue::Virtual(time) => time.seating,
            Venue::Live(network) => network.seating(),
        }
    }

    /// The files that no output may overwrite.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        match self {
            Venue::Virtual(time) => time.guests.inputs(),
            Venue::Live(_) => Vec::new(),
        }
    }

    /// Hands `take` each outcome, in order.
    pub(crate) fn play(
        &mut self,
        jobs: &[(Run, Recording)],
        mut take: impl FnMut(Outcome) -> Result<()>,
    ) -> Result<()> {
        match self {
            Venue::Virtual(VirtualTime { guests, .. }) => in_parallel(
                jobs,
                |(run, recording)| recording.play_virtual(run, guests),
                |outcome| take(outcome?),
            ),
            Venue::Live(network) => {
                jobs.iter().try_for_each(|(run, recording)| take(play_live(network, run, recording)?))
            }
        }
    }
}

/// A live bus gives no labels, and those of an earlier run would not fit the new log.
fn play_live(live: &mut Stages, run: &Run, recording: &Recording) -> Result<Outcome> {
    let played = Recording { labels: None, ..recording.clone() }.play(run, &mut live.begin(run));
    let outcome = played.map_err(|error| match error {
        Error::Target(cause) => anyhow::Error::new(Failed(cause)),
        other => other.into(),
    })?;
    if let (Some(labels), None) = (&recording.labels, outcome.error()) {
        Format::Labels.remove_at(labels)?;
    }
    Ok(outcome)
}
