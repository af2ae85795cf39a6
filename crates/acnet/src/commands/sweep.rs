//! `acnet sweep`

use std::path::PathBuf;

use acnet_runtime::Settings;
use acnet_scenario::{Recording, Shard, Sweep, SweepTable, in_parallel};
use anyhow::{Result, bail};

use crate::scenarios::{BUILT_IN, Progress, SharedArgs, vehicles};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A file, or the name of a built-in scenario
    scenario: PathBuf,
    /// One side of the grid: a value, a fault's parameter, seed or vehicle. NAME@20s picks one step of several
    #[arg(long, required = true, num_args = 1.., value_name = "NAME=A,B,C")]
    vary: Vec<String>,
    /// Run only every Nth point, starting with the Kth
    #[arg(long, default_value = "1/1", value_name = "K/N")]
    shard: Shard,
    /// Write one row for each point
    #[arg(long, value_name = "FILE")]
    csv: PathBuf,
    #[command(flatten)]
    shared: SharedArgs,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let SharedArgs { seed, sample, out } = &args.shared;
    let Ok([scenario]) = <[_; 1]>::try_from(BUILT_IN.find(&args.scenario)?) else {
        bail!("a sweep takes one scenario, and {} names several", args.scenario.display());
    };
    let vehicles = vehicles(&scenario, settings.chosen_vehicle()?.as_ref()).to_vec();
    let sweep = Sweep::new(scenario, &args.vary, &vehicles, *seed)?;
    let recording = |point| match out {
        Some(folder) => Recording::in_folder(folder, &format!("point-{point:06}"), *sample),
        None => Recording { sample: *sample, ..Recording::default() },
    };
    let jobs: Vec<_> = sweep.points(args.shard).into_iter().map(|point| (point, recording(point))).collect();
    let outputs = jobs.iter().flat_map(|(_, recording)| recording.paths()).chain([&*args.csv]);
    args.shared.prepare(outputs, sweep.inputs(), settings)?;

    let (mut table, mut progress) = (SweepTable::create(&args.csv, &sweep)?, Progress::new(jobs.len())?);
    let play = |(point, recording): &(usize, Recording)| (*point, sweep.play(*point, recording));
    in_parallel(&jobs, play, |(point, played)| {
        let (outcome, row) = played?;
        table.add(&row)?;
        progress.add(&sweep.describe(point), &outcome)
    })?;
    progress.finish()
}
