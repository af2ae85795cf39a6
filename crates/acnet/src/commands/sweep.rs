//! `acnet sweep`

use std::path::PathBuf;

use acnet_runner::{
    Format, Reader, Recording, SweepTable, in_parallel, is_stdout, remove_stray_points, write_sweep_page,
};
use acnet_scenario::{Fixed, Shard, Sweep, SweepPage};
use acnet_settings::{Flag, Settings};
use anyhow::{Result, ensure};

use crate::interrupt;
use crate::progress::Progress;
use crate::reports::Reports;
use crate::scenarios::{SharedArgs, shelf, tell_notes};
use crate::venue::VirtualTime;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A file, or the name of a built-in scenario
    scenario: PathBuf,
    /// One side of the grid: a value, a fault's parameter, seed, vehicle, or a figure as vehicle.KEY. NAME@20s
    /// picks one step of several
    #[arg(long, required = true, num_args = 1.., value_name = "NAME=A,B,C")]
    vary: Vec<String>,
    /// Run only every Nth point, starting with the Kth
    #[arg(long, default_value = "1/1", value_name = "K/N")]
    shard: Shard,
    /// Write one row for each point
    #[arg(long, value_name = "FILE", required_unless_present = "html")]
    csv: Option<PathBuf>,
    /// Draw the outcomes as one page: lines for one varied name, and maps for two
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
}

impl Args {
    pub(crate) fn reports(&self) -> Reports<'_> {
        Reports::until_drawn(self.html.as_deref())
    }
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    interrupt::leave_no_drafts()?;
    let mut reports = args.reports();
    reports.write_for_a_kill()?;
    play(args, settings, &mut reports).inspect_err(|error| reports.refuse(error))?.finish()
}

/// The grid, with each point of its shard checked.
fn load(args: &Args, settings: &Settings, time: &VirtualTime) -> Result<Sweep> {
    let shared = &args.shared;
    let scenario = shared.timing.on(shelf(settings)?.find_one(&args.scenario)?);
    tell_notes([&scenario]);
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
    Ok(sweep)
}

fn play(args: &Args, settings: &Settings, reports: &mut Reports) -> Result<Progress> {
    let (shared, time) = (&args.shared, VirtualTime::of(settings)?);
    let sweep = load(args, settings, &time)?;
    let recording = |point| match &shared.out {
        Some(folder) => Recording::of_point(folder, point, shared.sample()),
        None => Recording { sample: shared.sample(), ..Recording::default() },
    };
    let jobs: Vec<_> =
        sweep.points().map(|point| (point, Recording { keeps_summary: true, ..recording(point) })).collect();
    let csv = args.csv.as_deref().map(|path| (path, Format::SweepTable));
    let named: Vec<_> = csv.into_iter().chain(reports.outputs()).collect();
    shared.prepare(
        jobs.iter().flat_map(|(_, recording)| recording.outputs()).chain(named.iter().copied()),
        sweep.inputs().iter().cloned().chain(time.guests.inputs()),
        settings,
    )?;
    reports.mark_checked()?;

    let mut table = args.csv.as_deref().map(|path| SweepTable::create(path, &sweep)).transpose()?;
    let mut page = args.html.as_deref().map(|path| (path, SweepPage::new(&sweep)));
    let mut progress = Progress::new(jobs.len(), named.iter().any(|(path, _)| is_stdout(path)))?;
    let play = |(point, recording): &(usize, Recording)| {
        (*point, sweep.run(*point).and_then(|run| recording.play_virtual(&run, &time.guests)))
    };
    in_parallel(&jobs, play, |(point, played)| {
        let outcome = played?;
        if let Some((_, page)) = &mut page {
            page.add(point, &outcome);
        }
        let added = table.iter_mut().try_for_each(|table| table.add(&sweep.row(point, &outcome)));
        added.map(|()| progress.add(&sweep.describe(point), &outcome))
    })?;
    table.map(SweepTable::finish).transpose()?;
    shared.out.iter().try_for_each(|folder| remove_stray_points(&sweep, folder))?;
    page.iter().try_for_each(|(path, page)| write_sweep_page(path, page))?;
    Ok(progress)
}
