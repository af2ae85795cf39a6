//! What a run leaves behind.

mod frames;
mod html;
mod junit;
pub(crate) mod output;
pub(crate) mod table;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use acnet_control::Millis;

use crate::error::printable;
use crate::play::{Ending, Player, Recorder};
use crate::{Error, Run, Target, Verdict};
use frames::{Candump, Labels};
use html::Plots;
pub use html::write_html;
pub use junit::write_junit;
pub use output::check_outputs;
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

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.csv, &self.candump, &self.labels].into_iter().filter_map(|path| path.as_deref())
    }
}

/// A run that has been played to its end.
#[derive(Debug)]
pub struct Outcome {
    run: Run,
    verdicts: Vec<Verdict>,
    plots: Option<Plots>,
    took: Duration,
}

impl Outcome {
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// One for each expectation, in the order of the steps.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    pub fn failures(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(|verdict| !verdict.passed())
    }

    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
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
        let mut plots = recording.plot_points.map(|points| Plots::new(&self.scenario, points));
        let extra = extra.map(|recorder| recorder as _);
        let recorders =
            [erased(&mut table), erased(&mut candump), erased(&mut labels), erased(&mut plots), extra];
        let verdicts =
            Player::new(self, target, recorders.into_iter().flatten().collect()).play(Ending::AtDuration)?;
        Ok(Outcome { run: self.clone(), verdicts, plots, took: started.elapsed() })
    }
}
