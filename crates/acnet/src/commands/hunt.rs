//! `acnet hunt`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use acnet_control::Millis;
use acnet_runner::{Cars, Format, Recording, check_outputs, is_stdout, is_stream, write_found, write_html};
use acnet_scenario::{Catch, Hunt, Plan, Results, Shard, Strategy, Tally, plot_points};
use acnet_settings::Settings;
use acnet_text::{below, counted};
use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;
use tracing::warn;

use crate::exit::Failed;
use crate::venue::VirtualTime;
use crate::{interrupt, output, progress, scenarios};

const DEFAULT_TIME: Millis = Millis(60_000);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A file with [[always]] and [explore], or a built-in hunt: a seat's name, or protections
    scenario: PathBuf,
    /// Give up after this many runs, of all shards together
    #[arg(long, value_name = "N")]
    runs: Option<NonZero<usize>>,
    /// Give up after this much real time [default: 60s, unless --runs is given]
    #[arg(long = "for", value_name = "TIME", value_parser = scenarios::period)]
    real_time: Option<Millis>,
    /// The seed of the search
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Do the Kth of N shares of the work
    #[arg(long, default_value = "1/1", value_name = "K/N")]
    shard: Shard,
    /// Write what is found as a scenario, and its report beside it as .html
    #[arg(long, value_name = "FILE")]
    found: PathBuf,
    #[command(flatten)]
    timing: scenarios::TimingArg,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    interrupt::leave_no_drafts()?;
    let (time, scenario) =
        (VirtualTime::of(settings)?, args.timing.on(scenarios::shelf(settings)?.find_hunt(&args.scenario)?));
    scenarios::tell_notes([&scenario]);
    let hunt = Hunt::new(&scenario, settings.chosen_vehicle()?.as_ref(), time.seating)?;
    let plan = args.plan();
    ensure!(plan.has_a_run(), "--runs {} leaves this shard no run", plan.runs);
    args.check_outputs(
        &[scenario.inputs(), &time.guests.inputs(), &Vec::from_iter(settings.inputs())].concat(),
    )?;
    hunt.warnings().iter().for_each(|warning| warn!("{warning}"));
    let hunter = Hunter { args, time: &time, hunt: &hunt, spinner: progress::spinner()? };
    if time.guests.seats().is_empty() {
        hunter.go(&acnet_runner::own_cars())
    } else {
        hunter.go(&time.guests)
    }
}

impl Args {
    fn plan(&self) -> Plan {
        let runs = self.runs.map_or(usize::MAX, NonZero::get);
        Plan { seed: self.seed, runs, shard: self.shard, strategy: Strategy::Guided }
    }

    /// A stream has no place beside it.
    fn report(&self) -> Option<PathBuf> {
        (!is_stream(&self.found)).then(|| self.found.with_extension("html"))
    }

    fn check_outputs(&self, inputs: &[PathBuf]) -> Result<()> {
        let report = self.report();
        let outputs =
            [(&*self.found, Format::Found)].into_iter().chain(report.as_deref().map(|it| (it, Format::Html)));
        check_outputs(outputs, inputs)?;
        // The user has not named this one.
        if let Some(report) = report.filter(|path| path.exists() && !Format::Html.is_at(path)) {
            bail!(
                "the report would overwrite {}, which acnet did not write; name another --found",
                report.display()
            );
        }
        Ok(())
    }
}

struct Hunter<'a> {
    args: &'a Args,
    time: &'a VirtualTime,
    hunt: &'a Hunt,
    spinner: ProgressBar,
}

impl Hunter<'_> {
    fn say(&self, text: impl AsRef<str>) -> Result<()> {
        self.spinner.suspend(|| output::result(is_stdout(&self.args.found), text))
    }

    fn go(&self, cars: &impl Cars) -> Result<()> {
        let (started, Args { runs, real_time, found, .. }) = (Instant::now(), self.args);
        let limit = real_time.or(runs.is_none().then_some(DEFAULT_TIME));
        let deadline = limit.and_then(|limit| started.checked_add(limit.into()));
        let show = |tally: &Tally| self.spinner.set_message(effort(tally, started.elapsed()));
        let (tally, catch) = acnet_runner::search(self.hunt, self.args.plan(), deadline, cars, show)?;
        let effort = effort(&tally, started.elapsed());
        let Some(catch) = catch else { return self.tell_of_nothing(&tally, &effort) };

        let steps_found = counted(catch.steps().len(), "step");
        self.say(format!(
            "found a failure at {}s with {steps_found} added, after {effort}",
            catch.fails_at().seconds()
        ))?;
        if !is_stream(found) {
            // Shrinking can take long with a slow ECU, and Ctrl-C must not lose the failure.
            self.args.report().iter().try_for_each(|older| Format::Html.remove_at(older))?;
            write_found(self.hunt, &catch, found)?;
        }
        self.spinner.set_message("shrinking");
        let started = Instant::now();
        let catch = acnet_runner::shrink(self.hunt, catch, cars)?;
        let (steps, seconds) = (catch.steps(), started.elapsed().as_secs_f64());
        self.say(format!(
            "shrunk to {} in {seconds:.1}s{}",
            counted(steps.len(), "step"),
            below(&steps.join("\n"))
        ))?;
        self.write_and_play(&catch, found)
    }

    /// The verdict and the report come from the file, as `acnet run` plays it.
    fn write_and_play(&self, catch: &Catch, path: &Path) -> Result<()> {
        let scenario = write_found(self.hunt, catch, path)?;
        let run = scenario.runs(None, 0, self.time.seating)?.remove(0);
        let recording = Recording { plot_points: Some(plot_points(1)), ..Recording::default() };
        let outcome = recording.play_virtual(&run, &self.time.guests)?;
        self.spinner.finish_and_clear();
        self.say(outcome.lines(&outcome.title()))?;
        if outcome.passed() {
            warn!(
                "it did not fail when it was played again: your ECU does not always answer the same steps alike"
            );
        }
        let mut written = format!("{} has the scenario", path.display());
        if let Some(report) = self.args.report() {
            write_html(
                &report,
                Results { outcomes: &[outcome], cases: &[], is_live: false, unfinished: None },
            )?;
            written += &format!(", and {} its report", report.display());
        }
        bail!(Failed(format!("the hunt found a failure: {written}")))
    }

    fn tell_of_nothing(&self, tally: &Tally, effort: &str) -> Result<()> {
        self.spinner.finish_and_clear();
        tally.nearest_misses().iter().try_for_each(|miss| self.say(miss))?;
        tally.warnings().iter().for_each(|warning| warn!("{warning}"));
        if Format::Found.is_at(&self.args.found) {
            warn!("{} is from an earlier hunt, and stays as it was", self.args.found.display());
        }
        self.say(format!("found nothing in {effort} ({})", self.hunt.lineup()))
    }
}

fn effort(tally: &Tally, took: Duration) -> String {
    let (runs, states) = (counted(tally.runs, "run"), counted(tally.states, "state"));
    let simulated = match tally.simulated.seconds() {
        seconds if seconds < 3600.0 => format!("{seconds:.0}s"),
        seconds => format!("{:.1}h", seconds / 3600.0),
    };
    format!("{runs}: {simulated} simulated and {states} seen in {:.1}s", took.as_secs_f64())
}
