//! `acnet run`

mod live;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use acnet_runtime::Settings;
use acnet_scenario::{Error, Outcome, Recording, Run, Scenario, in_parallel};
use anyhow::{Result, ensure};

use crate::output;
use crate::scenarios::{BUILT_IN, Progress, SharedArgs, vehicles};
use live::Live;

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
    live: bool,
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
    let (scenarios, chosen) = (find(&args.scenarios)?, settings.chosen_vehicle()?);
    let on_its_vehicles = |scenario: &Scenario| {
        Error::gather(vehicles(scenario, chosen.as_ref()).iter().map(|it| scenario.on(it, args.shared.seed)))
    };
    let mut runs = Error::gather(scenarios.iter().map(on_its_vehicles))?;
    if args.list {
        return list(&scenarios);
    }
    let mut live = None;
    if args.live {
        ensure!(
            args.labels.is_none(),
            "--labels needs virtual time: a live bus does not tell who sent a frame"
        );
        let wants_frames = args.candump.is_some() || args.shared.out.is_some();
        let network = Live::connect(settings, scenarios.iter().any(Scenario::sends), wants_frames)?;
        runs = Error::gather(runs.iter().map(|choices| network.choose(choices).map(|run| vec![run])))?;
        live = Some(network);
    }
    let jobs = args.with_recordings(runs.concat())?;
    let reports = [&args.junit, &args.html].into_iter().filter_map(|path| path.as_deref());
    let outputs = jobs.iter().flat_map(|(_, recording)| recording.paths()).chain(reports);
    args.shared.prepare(outputs, scenarios.iter().flat_map(Scenario::inputs), settings)?;

    let (mut progress, mut outcomes) = (Progress::new(jobs.len())?, Vec::new());
    let mut take = |outcome: Result<Outcome>| {
        let outcome = outcome?;
        progress.add(&outcome.title(), &outcome)?;
        outcomes.push(outcome);
        anyhow::Ok(())
    };
    match &mut live {
        Some(live) => jobs.iter().try_for_each(|(run, recording)| take(live.play(run, recording)))?,
        None => in_parallel(&jobs, |(run, recording)| Ok(run.play(&mut run.sim(), recording)?), take)?,
    }
    args.junit.iter().try_for_each(|path| acnet_scenario::write_junit(path, &outcomes))?;
    args.html.iter().try_for_each(|path| acnet_scenario::write_html(path, &outcomes))?;
    progress.finish()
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
        let named = Recording { csv, candump, labels, sample: self.shared.sample, plot_points: None };
        ensure!(
            runs.len() == 1 || named.paths().next().is_none(),
            "--csv, --candump and --labels hold one run, and these scenarios and their vehicles make {}; \
             name one scenario and one --vehicle, or keep them all with --out DIR",
            runs.len()
        );
        // The page of a whole folder must stay small enough to open.
        let plot_points = self.html.as_ref().map(|_| if runs.len() <= 50 { 600 } else { 100 });
        let mut uses = HashMap::new();
        let job = |run: Run| {
            let mut recording = match &self.shared.out {
                Some(folder) => Recording::in_folder(folder, &file_stem(&run, &mut uses), named.sample),
                None => named.clone(),
            };
            recording.labels.take_if(|_| self.live);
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
