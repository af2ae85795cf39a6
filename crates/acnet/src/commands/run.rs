//! `acnet run`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use acnet_can::Bus;
use acnet_runner::{Recording, is_stdout};
use acnet_scenario::{Error, Outcome, Run, Scenario, Seating};
use acnet_settings::Settings;
use anyhow::{Result, ensure};
use tracing::warn;

use crate::progress::Progress;
use crate::reports::{ReportArgs, Reports};
use crate::scenarios::{SharedArgs, shelf, tell_notes};
use crate::venue::{Venue, VirtualTime};
use crate::{interrupt, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Files, folders, or names of built-in scenarios and their folders [default: all that are built in]
    #[arg(value_name = "SCENARIO|FOLDER")]
    scenarios: Vec<PathBuf>,
    /// Check and list them, and run nothing
    #[arg(long, conflicts_with_all = ["live", "junit", "html", "csv", "mf4", "candump", "labels", "frames", "out"])]
    list: bool,
    #[command(flatten)]
    pub(crate) reports: ReportArgs,
    /// Write every value of a single run
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    csv: Option<PathBuf>,
    /// Write the same values with their units, as ASAM MDF 4
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    mf4: Option<PathBuf>,
    /// Write both buses of a single run, in the format of the file's extension: .log, .asc or .blf
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    frames: Option<PathBuf>,
    /// Write vcan0 of a single run, as a candump log
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    candump: Option<PathBuf>,
    /// Write a CSV row for each of those frames: its true sender, its label, the faults then active, and its attack
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    interrupt::leave_no_drafts()?;
    let mut reports = Reports::of(&args.reports);
    reports.write_for_a_kill()?;
    if args.shared.sample.is_some() && args.csv.is_none() && args.mf4.is_none() && args.shared.out.is_none() {
        warn!("--sample has no effect without --csv, --mf4 or --out");
    }
    if args.list {
        if args.shared.seed.is_some() {
            warn!("--seed has no effect with --list");
        }
        return list(&load(args, settings, Some(VirtualTime::of(settings)?.seating))?.0);
    }
    let mut outcomes = Vec::new();
    let played = play(args, settings, &mut reports, &mut outcomes);
    let written = reports.finish(&[], &outcomes, &played);
    let verdict = played?.finish();
    written.and(verdict)
}

/// The scenarios, and for each its run on every vehicle. A live network's seating is not known yet.
fn load(
    args: &Args,
    settings: &Settings,
    seating: Option<Seating>,
) -> Result<(Vec<Scenario>, Vec<Vec<Run>>)> {
    let scenarios = args.shared.timing.on_each(shelf(settings)?.find_each(&args.scenarios)?);
    tell_notes(&scenarios);
    let chosen = settings.chosen_vehicle()?;
    let runs = |scenario: &Scenario| match seating {
        Some(seating) => scenario.runs(chosen.as_ref(), args.shared.seed(), seating),
        None => Error::gather(
            scenario.vehicles_or(chosen.as_ref()).iter().map(|it| scenario.on(it, args.shared.seed())),
        ),
    };
    let runs = Error::gather(scenarios.iter().map(runs))?;
    Ok((scenarios, runs))
}

/// Checks everything, and then plays every run.
fn play(
    args: &Args,
    settings: &Settings,
    reports: &mut Reports,
    outcomes: &mut Vec<Outcome>,
) -> Result<Progress> {
    let time = (!args.reports.live).then(|| VirtualTime::of(settings)).transpose()?;
    let (scenarios, mut runs) = load(args, settings, time.as_ref().map(|it| it.seating))?;
    let inputs = || scenarios.iter().flat_map(Scenario::inputs).cloned();
    let mut venue = match time {
        Some(time) => Venue::Virtual(time),
        None => {
            ensure!(
                args.labels.is_none(),
                "--labels needs virtual time: a live bus does not tell who sent a frame"
            );
            Error::gather(scenarios.iter().map(Scenario::check_live))?;
            // A network that is not there is worth a report.
            args.shared.prepare(reports.outputs(), inputs(), settings)?;
            reports.mark_checked()?;
            Venue::live(settings, &scenarios, args.logged_buses())?
        }
    };
    if let Venue::Live(network) = &venue {
        runs = Error::gather(runs.iter().map(|choices| network.choose(choices).map(|run| vec![run])))?;
    }
    let jobs = args.with_recordings(runs.concat())?;
    let outputs: Vec<_> = jobs.iter().flat_map(|(_, it)| it.outputs()).chain(reports.outputs()).collect();
    args.shared.prepare(outputs.iter().copied(), inputs().chain(venue.inputs()), settings)?;
    reports.mark_checked()?;

    let mut progress = Progress::new(jobs.len(), outputs.iter().any(|(path, _)| is_stdout(path)))?;
    venue.play(&jobs, |outcome| {
        progress.add(&outcome.title(), &outcome);
        outcomes.push(outcome);
        Ok(())
    })?;
    Ok(progress)
}

fn list(scenarios: &[Scenario]) -> Result<()> {
    let width = scenarios.iter().map(|scenario| scenario.source().chars().count()).max().unwrap_or(0);
    scenarios.iter().try_for_each(|it| output::line(format!("{:width$}  {}", it.source(), it.name())))
}

impl Args {
    fn logged_buses(&self) -> &'static [Bus] {
        match self.frames {
            Some(_) => &Bus::ALL,
            None if self.candump.is_some() || self.shared.out.is_some() => &[Bus::Vehicle],
            None => &[],
        }
    }

    fn with_recordings(&self, runs: Vec<Run>) -> Result<Vec<(Run, Recording)>> {
        let named = Recording {
            csv: self.csv.clone(),
            mf4: self.mf4.clone(),
            sample: self.shared.sample(),
            candump: self.candump.clone(),
            labels: self.labels.clone(),
            frames: self.frames.clone(),
            ..Recording::default()
        };
        ensure!(
            runs.len() == 1 || named.outputs().next().is_none(),
            "--csv, --mf4, --frames, --candump and --labels hold one run, and these scenarios and their vehicles \
             make {}; name one scenario and one --vehicle, or keep them all with --out DIR",
            runs.len()
        );
        let plot_points = self.reports.plot_points(runs.len());
        let mut uses = HashMap::new();
        let job = |run: Run| {
            let recording = match &self.shared.out {
                Some(folder) => Recording::in_folder(folder, &file_stem(&run, &mut uses), named.sample),
                None => named.clone(),
            };
            (run, Recording { plot_points, ..recording })
        };
        Ok(runs.into_iter().map(job).collect())
    }
}

/// `SCENARIO.VEHICLE`, with a number after it where two folders have files of the same name.
fn file_stem(run: &Run, uses: &mut HashMap<String, u32>) -> String {
    let stem = |path| Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let stem = format!("{}.{}", stem(run.scenario().source()), stem(run.vehicle().source()));
    match uses.entry(stem.to_lowercase()).and_modify(|count| *count += 1).or_insert(1) {
        1 => stem,
        count => format!("{stem}.{count}"),
    }
}
