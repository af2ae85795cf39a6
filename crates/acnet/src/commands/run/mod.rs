//! `acnet run`

mod reports;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use acnet_live::Stages;
use acnet_runner::{Format, Recording, in_parallel, is_stdout};
use acnet_scenario::{Error, Outcome, Run, Scenario};
use acnet_settings::Settings;
use anyhow::{Result, ensure};
use tracing::warn;

use crate::exit::Failed;
use crate::progress::Progress;
use crate::scenarios::{BUILT_IN, SharedArgs, vehicles, virtual_empty_seats};
use crate::{interrupt, output};
use reports::Reports;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Files, folders, or names of built-in scenarios and their folders [default: all that are built in]
    #[arg(value_name = "SCENARIO|FOLDER")]
    scenarios: Vec<PathBuf>,
    /// Check and list them, and run nothing
    #[arg(long, conflicts_with_all = ["live", "junit", "html", "csv", "candump", "labels", "out"])]
    list: bool,
    /// Play against the running network, which is reset before each file
    #[arg(long)]
    pub(crate) live: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report with plots, as one page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write every value of a single run
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    csv: Option<PathBuf>,
    /// Write vcan0 of a single run, as a candump log
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    candump: Option<PathBuf>,
    /// Write a CSV row for each of those frames: its true sender, its label and the faults then active
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    interrupt::leave_no_drafts()?;
    let mut reports = Reports::of(args);
    reports.write_for_a_kill()?;
    if args.shared.sample.is_some() && args.csv.is_none() && args.shared.out.is_none() {
        warn!("--sample has no effect without --csv or --out");
    }
    if args.list {
        if args.shared.seed.is_some() {
            warn!("--seed has no effect with --list");
        }
        return list(&load(args, settings)?.0);
    }
    let mut outcomes = Vec::new();
    let played = play(args, settings, &mut reports, &mut outcomes);
    let unfinished = played.as_ref().err().map(|error| format!("{error:#}"));
    let written = reports.write(&outcomes, unfinished.as_deref());
    let verdict = played?.finish();
    written.and(verdict)
}

/// For an error that comes before [`run`] can: it must not leave an older report either.
pub(crate) fn refuse(args: &Args, error: &anyhow::Error) {
    // The cause to tell is the first.
    let _ = Reports::of(args).write(&[], Some(&format!("{error:#}")));
}

/// The same for a command line that cannot be parsed, if it was meant for this command.
pub(crate) fn refuse_words(words: &[OsString], error: &clap::Error) {
    if words.iter().any(|word| word == "run") {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        let _ = Reports::named_in(words).write(&[], Some(cause));
    }
}

/// The scenarios, and for each its run on every vehicle.
fn load(args: &Args, settings: &Settings) -> Result<(Vec<Scenario>, Vec<Vec<Run>>)> {
    let empty_seats = if args.live { &[] } else { virtual_empty_seats(settings)? };
    let (scenarios, chosen) = (find(&args.scenarios)?, settings.chosen_vehicle()?);
    let on_its_vehicles = |scenario: &Scenario| {
        let on = |vehicle| scenario.on(vehicle, args.shared.seed())?.without(empty_seats);
        Error::gather(vehicles(scenario, chosen.as_ref()).iter().map(on))
    };
    let runs = Error::gather(scenarios.iter().map(on_its_vehicles))?;
    Ok((scenarios, runs))
}

/// Checks everything, and then plays every run.
fn play(
    args: &Args,
    settings: &Settings,
    reports: &mut Reports,
    outcomes: &mut Vec<Outcome>,
) -> Result<Progress> {
    let (scenarios, mut runs) = load(args, settings)?;
    let inputs = || scenarios.iter().flat_map(Scenario::inputs);
    let mut live = None;
    if args.live {
        ensure!(
            args.labels.is_none(),
            "--labels needs virtual time: a live bus does not tell who sent a frame"
        );
        // A network that is not there is worth a report.
        args.shared.prepare(reports.outputs(), inputs(), settings)?;
        reports.mark_checked()?;
        let sends = scenarios.iter().any(|scenario| scenario.sends().next().is_some());
        let network = Stages::claim(settings, sends, args.candump.is_some() || args.shared.out.is_some())?;
        runs = Error::gather(runs.iter().map(|choices| network.choose(choices).map(|run| vec![run])))?;
        live = Some(network);
    }
    let jobs = args.with_recordings(runs.concat())?;
    let outputs: Vec<_> = jobs.iter().flat_map(|(_, it)| it.outputs()).chain(reports.outputs()).collect();
    args.shared.prepare(outputs.iter().copied(), inputs(), settings)?;
    reports.mark_checked()?;

    let mut progress = Progress::new(jobs.len(), outputs.iter().any(|(path, _)| is_stdout(path)))?;
    let mut take = |outcome: Result<Outcome>| {
        let outcome = outcome?;
        progress.add(&outcome.title(), &outcome);
        outcomes.push(outcome);
        anyhow::Ok(())
    };
    match &mut live {
        Some(live) => jobs.iter().try_for_each(|(run, recording)| take(play_live(live, run, recording)))?,
        None => in_parallel(&jobs, |(run, recording)| Ok(recording.play(run, &mut run.sim())?), take)?,
    }
    Ok(progress)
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

/// Each scenario once, however often it is named.
fn find(names: &[PathBuf]) -> Result<Vec<Scenario>, Error> {
    if names.is_empty() {
        return BUILT_IN.all();
    }
    let mut scenarios = Error::gather(names.iter().map(|name| BUILT_IN.find(name)))?.concat();
    let mut seen = HashSet::new();
    scenarios.retain(|scenario| seen.insert(scenario.source().to_owned()));
    Ok(scenarios)
}

fn list(scenarios: &[Scenario]) -> Result<()> {
    let width = scenarios.iter().map(|scenario| scenario.source().chars().count()).max().unwrap_or(0);
    scenarios.iter().try_for_each(|it| output::line(format!("{:width$}  {}", it.source(), it.name())))
}

impl Args {
    fn with_recordings(&self, runs: Vec<Run>) -> Result<Vec<(Run, Recording)>> {
        let (csv, candump, labels) = (self.csv.clone(), self.candump.clone(), self.labels.clone());
        let named = Recording { csv, candump, labels, sample: self.shared.sample(), plot_points: None };
        ensure!(
            runs.len() == 1 || named.outputs().next().is_none(),
            "--csv, --candump and --labels hold one run, and these scenarios and their vehicles make {}; \
             name one scenario and one --vehicle, or keep them all with --out DIR",
            runs.len()
        );
        // The page of a whole folder must stay small enough to open.
        let plot_points = self.html.as_ref().map(|_| if runs.len() <= 50 { 600 } else { 100 });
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
