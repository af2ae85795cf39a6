//! `acnet sweep`

use std::path::PathBuf;

use acnet_runner::{Format, Reader, Recording, SweepTable, in_parallel, is_stdout, remove_stray_points};
use acnet_scenario::{Fixed, Shard, Sweep};
use acnet_settings::{Flag, Settings};
use acnet_shelf::BUILT_IN;
use anyhow::{Result, ensure};

use crate::interrupt;
use crate::progress::Progress;
use crate::scenarios::SharedArgs;
use crate::venue::VirtualTime;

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
    interrupt::leave_no_drafts()?;
    let (shared, time) = (&args.shared, VirtualTime::of(settings)?);
    let scenario = BUILT_IN.find_one(&args.scenario)?;
    let vehicles = &scenario.vehicles_or(settings.chosen_vehicle()?.as_ref()).to_vec();
    let vary = args.vary.iter().map(|text| text.parse()).collect::<Result<Vec<_>, _>>()?;
    let fixed = Fixed { vehicles, seed: shared.seed(), seating: time.seating, shard: args.shard };
    let sweep = Sweep::new(scenario, &vary, fixed, &mut Reader::default())?;
    for (name, is_typed, is_varied) in [
        ("seed", shared.seed.is_some(), sweep.varies_seed()),
        ("vehicle", settings.is_typed(Flag::Vehicle), sweep.varies_vehicle()),
    ] {
        ensure!(
            !(is_typed && is_varied),
            "--{name} and --vary {name} both choose the {name}; give one of them"
        );
    }
    let recording = |point| match &shared.out {
        Some(folder) => Recording::of_point(folder, point, shared.sample()),
        None => Recording { sample: shared.sample(), ..Recording::default() },
    };
    let jobs: Vec<_> =
        sweep.points().map(|point| (point, Recording { keeps_extremes: true, ..recording(point) })).collect();
    let outputs = jobs.iter().flat_map(|(_, recording)| recording.outputs());
    shared.prepare(
        outputs.chain([(&*args.csv, Format::SweepTable)]),
        sweep.inputs().iter().cloned().chain(time.guests.inputs()),
        settings,
    )?;

    let mut table = SweepTable::create(&args.csv, &sweep)?;
    let mut progress = Progress::new(jobs.len(), is_stdout(&args.csv))?;
    let play = |(point, recording): &(usize, Recording)| {
        (*point, sweep.run(*point).and_then(|run| recording.play_virtual(&run, &time.guests)))
    };
    in_parallel(&jobs, play, |(point, played)| {
        let outcome = played?;
        table.add(&sweep.row(point, &outcome)).map(|()| progress.add(&sweep.describe(point), &outcome))
    })?;
    table.finish()?;
    shared.out.iter().try_for_each(|folder| remove_stray_points(&sweep, folder))?;
    progress.finish()
}
