//! What a run leaves behind.

mod frames;
mod html;
mod junit;
pub(crate) mod table;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use acnet_control::Millis;

use crate::error::printable;
use crate::play::{Ending, Played, Player, Recorder};
use crate::{Error, Format, Lineup, Run, Target, Verdict};
use frames::{Candump, Labels};
use html::Plots;
pub use html::write_html;
pub use junit::write_junit;
use table::Table;

/// What to keep of one run.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    pub csv: Option<PathBuf>,
    /// The time between the CSV's rows.
    pub sample: Millis,
    pub candump: Option<PathBuf>,
    pub labels: Option<PathBuf>,
    /// For [`write_html`]: how many points across its plots keep, however long the run.
    pub plot_points: Option<u64>,
}

impl Recording {
    /// All three files, in `folder`. Whatever of `stem` does not suit a file's name is replaced.
    pub fn in_folder(folder: &Path, stem: &str, sample: Millis) -> Recording {
        let stem = stem.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
        let file = |extension| Some(folder.join(format!("{stem}.{extension}")));
        Recording {
            csv: file("csv"),
            candump: file("log"),
            labels: file("labels.csv"),
            sample,
            plot_points: None,
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = (&Path, Format)> {
        let all =
            [(&self.csv, Format::Values), (&self.candump, Format::Candump), (&self.labels, Format::Labels)];
        all.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }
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
    took: Duration,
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
    pub fn play(&self, target: &mut dyn Target, recording: &Recording) -> Result<Outcome, Error> {
        self.play_with(target, recording, None)
    }

    pub(crate) fn play_with(
        &self,
        target: &mut dyn Target,
        recording: &Recording,
        extra: Option<&mut dyn Recorder>,
    ) -> Result<Outcome, Error> {
        fn erased(recorder: &mut Option<impl Recorder>) -> Option<&mut dyn Recorder> {
            recorder.as_mut().map(|recorder| recorder as _)
        }
        let started = Instant::now();
        let mut table =
            recording.csv.as_deref().map(|path| Table::create(path, recording.sample)).transpose()?;
        let mut candump = recording.candump.as_deref().map(Candump::create).transpose()?;
        let mut labels = recording.labels.as_deref().map(Labels::create).transpose()?;
        let is_live = target.lineup().is_live;
        let mut plots = recording.plot_points.map(|points| Plots::new(&self.scenario, points, is_live));
        let extra = extra.map(|recorder| recorder as _);
        let recorders =
            [erased(&mut table), erased(&mut candump), erased(&mut labels), erased(&mut plots), extra];
        let Played { verdicts, error } =
            Player::new(self, target, recorders.into_iter().flatten().collect()).play(Ending::AtDuration)?;
        if error.is_none() {
            // A full disk must show before the first is renamed, so that the three belong to one run.
            let mut outputs = [table.map(|it| it.output), candump.map(|it| it.0), labels.map(|it| it.0)];
            outputs.iter_mut().flatten().try_for_each(|output| output.flush())?;
            outputs.iter_mut().flatten().try_for_each(|output| output.commit())?;
        }
        let (lineup, plots) = (target.lineup(), plots.filter(|_| error.is_none()));
        Ok(Outcome { run: self.clone(), lineup, verdicts, error, plots, took: started.elapsed() })
    }
}
