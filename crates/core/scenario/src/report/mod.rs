//! What a run leaves behind.

mod frames;
mod html;
mod junit;
pub(crate) mod table;

use std::io::Write;
use std::time::Duration;

use acnet_control::Millis;

use crate::play::{Ending, Played, Player, Recorder};
use crate::{Error, Lineup, Run, Target, Verdict};
use acnet_text::printable;
use frames::{Candump, Labels};
use html::Plots;
pub use html::html;
pub use junit::junit;
use table::Table;

/// What to keep of one run, and where each goes.
#[derive(Debug)]
pub struct Sinks<W> {
    pub csv: Option<W>,
    /// The time between the CSV's rows.
    pub sample: Millis,
    pub candump: Option<W>,
    pub labels: Option<W>,
    /// For [`html`]: how many points across its plots keep, however long the run.
    pub plot_points: Option<u64>,
}

/// How a run came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    /// The car did not meet an expectation.
    Failed,
    /// The run says nothing of the car: see [`Outcome::error`].
    Error,
}

/// What a report tells.
#[derive(Debug, Clone, Copy)]
pub struct Results<'a> {
    pub outcomes: &'a [Outcome],
    pub is_live: bool,
    /// Why there are fewer outcomes than runs, if there are.
    pub unfinished: Option<&'a str>,
}

/// A run that has been played.
#[derive(Debug)]
pub struct Outcome {
    run: Run,
    lineup: Lineup,
    verdicts: Vec<Verdict>,
    error: Option<String>,
    plots: Option<Plots>,
    /// In real time, for whoever has a clock to fill in.
    pub took: Duration,
}

impl Outcome {
    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn lineup(&self) -> Lineup {
        self.lineup
    }

    /// Why the run cannot be trusted. It ended there, and kept no data file.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// One for each expectation, in the order of the steps; after an error, for those decided before it.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    pub fn failures(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(|verdict| !verdict.passed())
    }

    pub fn standing(&self) -> Standing {
        match (&self.error, self.failures().next()) {
            (Some(_), _) => Standing::Error,
            (None, Some(_)) => Standing::Failed,
            (None, None) => Standing::Passed,
        }
    }

    pub fn passed(&self) -> bool {
        self.standing() == Standing::Passed
    }

    /// The scenario's name and the vehicle, on one line.
    pub fn title(&self) -> String {
        printable(&format!("{} [{}]", self.run.scenario.name, self.run.vehicle.source()))
    }
}

impl Run {
    /// Plays to the scenario's duration, whatever fails. `target` is in the state of [`Run::sim`].
    pub fn play(&self, target: &mut dyn Target, sinks: Sinks<impl Write>) -> Result<Outcome, Error> {
        self.play_with(target, sinks, None)
    }

    pub(crate) fn play_with(
        &self,
        target: &mut dyn Target,
        sinks: Sinks<impl Write>,
        extra: Option<&mut dyn Recorder>,
    ) -> Result<Outcome, Error> {
        fn erased(recorder: &mut Option<impl Recorder>) -> Option<&mut dyn Recorder> {
            recorder.as_mut().map(|recorder| recorder as _)
        }
        let mut table = sinks.csv.map(|out| Table::begin(out, sinks.sample)).transpose()?;
        let mut candump = sinks.candump.map(Candump);
        let mut labels = sinks.labels.map(Labels::begin).transpose()?;
        let is_live = target.lineup().is_live;
        let mut plots = sinks.plot_points.map(|points| Plots::new(&self.scenario, points, is_live));
        let extra = extra.map(|recorder| recorder as _);
        let recorders =
            [erased(&mut table), erased(&mut candump), erased(&mut labels), erased(&mut plots), extra];
        let Played { verdicts, error } =
            Player::new(self, target, recorders.into_iter().flatten().collect()).play(Ending::AtDuration)?;
        let (lineup, plots) = (target.lineup(), plots.filter(|_| error.is_none()));
        Ok(Outcome { run: self.clone(), lineup, verdicts, error, plots, took: Duration::ZERO })
    }
}
