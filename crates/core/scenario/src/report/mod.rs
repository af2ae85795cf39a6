//! What a run leaves behind.

mod frames;
pub(crate) mod html;
mod junit;
mod mdf;
pub(crate) mod table;
mod trace;
mod traffic;

use std::io::{Seek, Write};
use std::time::Duration;

use acnet_control::Millis;
use acnet_logs::OutputFormat;
use acnet_model::{Breakdown, NodeId};
use serde::{Deserialize, Serialize};

use crate::play::{Ending, Player, Progress, Recorder, Sight};
use crate::sweep::Summary;
use crate::{Case, Error, Lineup, Run, Target, Verdict};
use acnet_text::printable;
use frames::{Candump, Labels};
use html::Plots;
pub use html::{HEADLINES, html, plot_points};
pub use junit::junit;
use mdf::Mdf;
use table::Table;
pub use trace::{Column, Trace};
use traffic::Traffic;

/// What to keep of one run, and where each goes.
pub struct Sinks<'a, W> {
    pub csv: Option<W>,
    pub mf4: Option<W>,
    /// The time between the samples of those two.
    pub sample: Millis,
    pub candump: Option<W>,
    pub labels: Option<W>,
    pub frames: Option<(W, OutputFormat)>,
    /// For [`html`]: how many points across its plots keep, however long the run.
    pub plot_points: Option<u64>,
    /// For [`Sweep::row`](crate::Sweep::row): each value's last, and its least, greatest and mean at every `sample`.
    pub keeps_summary: bool,
    pub trace: Option<&'a mut Trace>,
    pub pulse: Option<Pulse<'a>>,
}

/// With nothing kept.
impl<W> Default for Sinks<'_, W> {
    fn default() -> Self {
        Sinks {
            csv: None,
            mf4: None,
            sample: Millis::NEVER,
            candump: None,
            labels: None,
            frames: None,
            plot_points: None,
            keeps_summary: false,
            trace: None,
            pulse: None,
        }
    }
}

/// It is called every simulated second, and its error ends the run.
pub struct Pulse<'a>(pub &'a mut dyn FnMut() -> Result<(), Error>);

impl Recorder for Pulse<'_> {
    fn period(&self) -> Option<Millis> {
        Some(Millis(1000))
    }

    fn sample(&mut self, _: Millis, _: Sight) -> Result<(), Error> {
        self.0()
    }
}

/// How a run came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    /// The car did not meet an expectation, or the user's ECU broke down.
    Failed,
    /// The run says nothing of the car: see [`Outcome::error`].
    Error,
}

/// What a report tells.
#[derive(Debug, Clone, Copy)]
pub struct Results<'a> {
    pub outcomes: &'a [Outcome],
    /// Those of a check, whose runs the outcomes are. Otherwise none.
    pub cases: &'a [Case],
    pub is_live: bool,
    /// Why there are fewer outcomes than runs, if there are.
    pub unfinished: Option<&'a str>,
}

/// What playing a run has shown. It can be sent from one process to another.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// As [`Outcome::verdicts`].
    pub(crate) verdicts: Vec<Verdict>,
    /// Why the run cannot be trusted, and so ended early.
    pub(crate) error: Option<String>,
    /// Why the user's ECU could not go on, which ended it early too.
    pub(crate) breakdown: Option<String>,
    plots: Option<Plots>,
    pub(crate) summary: Option<Summary>,
}

impl Findings {
    /// For a guest whose log was kept by another process.
    pub fn add_to_breakdown(&mut self, log: &str) {
        self.breakdown.iter_mut().for_each(|cause| cause.push_str(log));
    }
}

/// A run that has been played.
#[derive(Debug)]
pub struct Outcome {
    run: Run,
    lineup: Lineup,
    pub findings: Findings,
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
        self.findings.error.as_deref()
    }

    /// One for each expectation, in the order of the steps, and then for each invariant; after an error, for those
    /// decided before it.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.findings.verdicts
    }

    pub fn failures(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts().iter().filter(|verdict| verdict.is_failure())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts().iter().filter(|verdict| verdict.is_warning())
    }

    /// When and why the user's ECU could not go on. Its last log lines follow, each on a line of its own.
    pub fn breakdown(&self) -> Option<&str> {
        self.findings.breakdown.as_deref()
    }

    /// All that keeps it from passing, the gravest first.
    pub fn causes(&self) -> Vec<String> {
        let ends = self.error().into_iter().chain(self.breakdown()).map(str::to_owned);
        ends.chain(self.failures().map(Verdict::to_string)).collect()
    }

    pub fn standing(&self) -> Standing {
        match self.error() {
            Some(_) => Standing::Error,
            None if self.breakdown().is_some() || self.failures().next().is_some() => Standing::Failed,
            None => Standing::Passed,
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
    pub fn play(&self, target: &mut dyn Target, sinks: Sinks<impl Write + Seek>) -> Result<Outcome, Error> {
        fn erased(recorder: &mut Option<impl Recorder>) -> Option<&mut dyn Recorder> {
            recorder.as_mut().map(|recorder| recorder as _)
        }
        let ids = self.scenario.tabled();
        let mut table = sinks.csv.map(|out| Table::begin(out, sinks.sample, ids)).transpose()?;
        let mut mdf = sinks.mf4.map(|out| Mdf::begin(out, sinks.sample, ids)).transpose()?;
        let mut traffic = sinks.frames.map(|(out, format)| Traffic::begin(out, format)).transpose()?;
        let mut candump = sinks.candump.map(Candump);
        let mut labels = sinks.labels.map(|out| Labels::begin(out, &self.scenario)).transpose()?;
        let is_live = target.lineup().is_live;
        let mut plots = sinks.plot_points.map(|points| Plots::new(&self.scenario, points, is_live));
        let mut summary = sinks.keeps_summary.then(|| Summary::new(sinks.sample, ids));
        let mut pulse = sinks.pulse;
        let recorders = [
            erased(&mut table),
            erased(&mut mdf),
            erased(&mut traffic),
            erased(&mut candump),
            erased(&mut labels),
            erased(&mut plots),
            erased(&mut summary),
            sinks.trace.map(|trace| trace as _),
            erased(&mut pulse),
        ];
        let (mut progress, recorders) = (Progress::at_start(self), recorders.into_iter().flatten().collect());
        let found = Player::new(self, target, &mut progress, recorders).play(Ending::AtDuration)?;
        let findings = Findings { plots: plots.filter(|_| found.error.is_none()), summary, ..found };
        let outcome = Outcome { lineup: target.lineup(), ..self.outcome(findings) };
        mdf.map_or(Ok(()), |mdf| mdf.close(&outcome.title()))?;
        traffic.map_or(Ok(()), Traffic::close)?;
        Ok(outcome)
    }

    /// For a run that another process has played, in virtual time.
    pub fn outcome(&self, findings: Findings) -> Outcome {
        Outcome { run: self.clone(), lineup: self.seating.lineup(), findings, took: Duration::ZERO }
    }

    /// The same, if the guest in that seat took the process with it.
    pub fn lost_to(&self, seat: NodeId, at: Millis, cause: &Breakdown) -> Outcome {
        self.outcome(Findings { breakdown: Some(self.breakdown(seat, at, cause)), ..Findings::default() })
    }
}
