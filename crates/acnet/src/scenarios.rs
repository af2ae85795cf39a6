//! What `run` and `sweep` share: the built-in scenarios, their flags, and telling how the runs went.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use acnet_control::Millis;
use acnet_runtime::Settings;
use acnet_scenario::{Outcome, Scenario, Shelf};
use acnet_vehicle::Vehicle;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::exit::Failed;
use crate::output;

pub(crate) const BUILT_IN: Shelf = Shelf(include!(concat!(env!("OUT_DIR"), "/scenarios.rs")));

/// After more runs than this, a few failures would have scrolled away, and are told again.
const SCREENFUL: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct SharedArgs {
    /// The seed of each intermittent fault that gives none itself
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub(crate) seed: u64,
    /// The simulated time between the samples of a CSV
    #[arg(long, default_value = "100ms", value_name = "TIME", value_parser = period)]
    pub(crate) sample: Millis,
    /// Keep the CSV, the candump log and the labels of every run in this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
}

fn period(text: &str) -> Result<Millis, String> {
    Some(text.parse()?).filter(|period| *period > Millis::ZERO).ok_or("it must be 1ms or more".to_owned())
}

impl SharedArgs {
    /// Makes the folder of `--out`, and refuses outputs that cannot be written or would overwrite an input.
    pub(crate) fn prepare<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Path>,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        settings: &Settings,
    ) -> Result<()> {
        if let Some(folder) = &self.out {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        let inputs: Vec<_> = inputs.into_iter().cloned().chain(settings.inputs()).collect();
        Ok(acnet_scenario::check_outputs(outputs, &inputs)?)
    }
}

/// The vehicle that the user chose, or else the scenario's own.
pub(crate) fn vehicles<'a>(scenario: &'a Scenario, chosen: Option<&'a Vehicle>) -> &'a [Vehicle] {
    chosen.map_or(scenario.vehicles(), std::slice::from_ref)
}

/// Prints each result as it comes, above a progress bar if standard error is a terminal.
pub(crate) struct Progress {
    bar: ProgressBar,
    started: Instant,
    runs: usize,
    /// The title and the first failure of each run that failed.
    failed: Vec<String>,
    expectations: usize,
    simulated: Millis,
}

impl Progress {
    pub(crate) fn new(runs: usize) -> Result<Progress> {
        let style = ProgressStyle::with_template("{spinner} {bar:40} {pos}/{len} runs, {elapsed} {msg}")?;
        let bar =
            ProgressBar::new(runs as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Ok(Progress {
            bar,
            started: Instant::now(),
            runs,
            failed: Vec::new(),
            expectations: 0,
            simulated: Millis::ZERO,
        })
    }

    pub(crate) fn add(&mut self, title: &str, outcome: &Outcome) -> Result<()> {
        self.expectations += outcome.verdicts().len();
        self.simulated += outcome.run().scenario().duration();
        if let Some(first) = outcome.failures().next() {
            self.failed.push(format!("FAIL  {title}\n      {first}"));
            self.bar.set_message(format!("({} failed)", self.failed.len()));
        }
        let word = if outcome.passed() { "pass" } else { "FAIL" };
        let failures: String = outcome.failures().map(|failure| format!("\n      {failure}")).collect();
        self.bar.inc(1);
        self.bar.suspend(|| output::line(format!("{word}  {title}{failures}")))
    }

    /// Prints the totals. It fails if any run did.
    pub(crate) fn finish(self) -> Result<()> {
        let Progress { bar, started, runs, failed, expectations, simulated } = self;
        bar.finish_and_clear();
        if runs > SCREENFUL && (1..=SCREENFUL).contains(&failed.len()) {
            output::line(format!("\nThe runs that failed:\n{}", failed.join("\n")))?;
        }
        let failed = failed.len();
        let (passed, seconds) = (runs - failed, started.elapsed().as_secs_f64());
        let plural = if expectations == 1 { "" } else { "s" };
        output::line(format!(
            "{passed} passed, {failed} failed: {expectations} expectation{plural}, {simulated} simulated in {seconds:.2}s"
        ))?;
        if failed > 0 {
            return Err(Failed(format!("{failed} of {runs} runs failed")).into());
        }
        Ok(())
    }
}
