//! The files that a run leaves behind.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use acnet_control::Millis;
use acnet_scenario::{Error, Outcome, Results, Run, Sinks, Target};
use acnet_standin::{Guests, Lost};

use crate::Format;
use crate::output::{Output, log_format};

/// What to keep of one run.
#[derive(Debug, Clone, Default)]
pub struct Recording {
    pub csv: Option<PathBuf>,
    pub mf4: Option<PathBuf>,
    /// The time between the samples of those two.
    pub sample: Millis,
    pub candump: Option<PathBuf>,
    pub labels: Option<PathBuf>,
    /// Both buses, in the format of its extension.
    pub frames: Option<PathBuf>,
    /// For [`write_html`]: how many points across its plots keep, however long the run.
    pub plot_points: Option<u64>,
    /// For a row of a sweep.
    pub keeps_summary: bool,
}

impl Recording {
    /// The CSV, the candump log and the labels, in `folder`. Whatever of `stem` does not suit a file's name is replaced.
    pub fn in_folder(folder: &Path, stem: &str, sample: Millis) -> Recording {
        let stem = stem.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
        let file = |extension| Some(folder.join(format!("{stem}.{extension}")));
        Recording {
            csv: file("csv"),
            candump: file("log"),
            labels: file("labels.csv"),
            sample,
            ..Recording::default()
        }
    }

    /// The same for one point of a sweep.
    pub fn of_point(folder: &Path, point: usize, sample: Millis) -> Recording {
        Recording::in_folder(folder, &format!("point-{point:06}"), sample)
    }

    pub fn outputs(&self) -> impl Iterator<Item = (&Path, Format)> {
        self.files().into_iter().flatten()
    }

    fn files(&self) -> [Option<(&Path, Format)>; 5] {
        let all = [
            (&self.csv, Format::Values),
            (&self.mf4, Format::Mdf),
            (&self.candump, Format::Candump),
            (&self.labels, Format::Labels),
            (&self.frames, Format::Frames),
        ];
        all.map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// As [`Run::play`]. A run that cannot be trusted keeps no file.
    pub fn play(&self, run: &Run, target: &mut dyn Target) -> Result<Outcome, Error> {
        self.keep(|outputs| {
            self.play_into(outputs, run, target).map(|outcome| (outcome.error().is_none(), outcome))
        })
    }

    /// The same in virtual time. `guests` has those of the run's seating.
    pub fn play_virtual(&self, run: &Run, guests: &Guests) -> Result<Outcome, Error> {
        if guests.seats().is_empty() {
            return self.play(run, &mut run.sim());
        }
        self.keep(|outputs| {
            let mut play =
                || self.play_into(outputs, run, &mut run.sim_with(|seat| guests.guest(seat, run.vehicle())));
            match guests.place(|| guests.isolate(|| play().map(|outcome| outcome.findings))) {
                Ok((findings, log)) => {
                    let mut findings = findings?;
                    findings.add_to_breakdown(&log);
                    Ok((true, run.outcome(findings)))
                }
                // The files break off anywhere.
                Err(Lost { seat, at, cause }) => Ok((false, run.lost_to(seat, at, &cause))),
            }
        })
    }

    fn play_into(&self, outputs: &mut Outputs, run: &Run, target: &mut dyn Target) -> Result<Outcome, Error> {
        let Recording { sample, plot_points, keeps_summary, .. } = *self;
        let [csv, mf4, candump, labels, frames] = outputs.each_mut().map(Option::as_mut);
        let frames = frames.zip(self.frames.as_deref().map(log_format).transpose()?);
        let outcome = run.play(
            target,
            Sinks {
                csv,
                mf4,
                candump,
                labels,
                frames,
                sample,
                plot_points,
                keeps_summary,
                ..Sinks::default()
            },
        )?;
        // A full disk must show before the first is renamed, so that they all belong to one run.
        outputs.iter_mut().flatten().try_for_each(Output::flush)?;
        Ok(outcome)
    }

    /// `play` also says whether the files are worth keeping.
    fn keep(
        &self,
        play: impl FnOnce(&mut Outputs) -> Result<(bool, Outcome), Error>,
    ) -> Result<Outcome, Error> {
        let (started, mut outputs) = (Instant::now(), Outputs::default());
        for (output, file) in outputs.iter_mut().zip(self.files()) {
            *output = file.map(|(path, format)| Output::in_format(path, format)).transpose()?;
        }
        let (is_whole, mut outcome) = play(&mut outputs)?;
        if is_whole {
            outputs.iter_mut().flatten().try_for_each(Output::commit)?;
        }
        outcome.took = started.elapsed();
        Ok(outcome)
    }
}

/// As [`Recording::files`].
type Outputs = [Option<Output>; 5];

pub fn write_html(path: &Path, results: Results) -> Result<(), Error> {
    let mut output = Output::create(path)?;
    acnet_scenario::html(&mut output, results)?;
    output.commit()
}

pub fn write_junit(path: &Path, results: Results) -> Result<(), Error> {
    // The XML writer would wrap an error of the file's in words of its own.
    let (mut output, mut xml) = (Output::create(path)?, Vec::new());
    acnet_scenario::junit(&mut xml, results)?;
    output.write_all(&xml)?;
    output.commit()
}
