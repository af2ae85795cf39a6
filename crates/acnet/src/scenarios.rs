//! What `run`, `sweep`, `check` and `hunt` share: their flags.

use std::fs;
use std::path::{Path, PathBuf};

use acnet_control::Millis;
use acnet_model::Timing;
use acnet_runner::{Format, Shelf, read_dbcs};
use acnet_scenario::Scenario;
use acnet_settings::Settings;
use acnet_shelf::BUILT_IN;
use anyhow::{Context, Result};
use tracing::warn;

const DEFAULT_SAMPLE: Millis = Millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct SharedArgs {
    /// The seed of real timing, of fuzzing, and of each intermittent fault that gives none itself [default: 0]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    #[command(flatten)]
    pub(crate) timing: TimingArg,
    /// The simulated time between the samples of a CSV or an MDF file [default: 100ms]
    #[arg(long, value_name = "TIME", value_parser = period)]
    pub(crate) sample: Option<Millis>,
    /// Keep the CSV, the candump log and the labels of every run in this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct TimingArg {
    /// How vcan0 keeps time: ideal; or real, with arbitration, jitter, noise and errors [default: the scenario's]
    #[arg(long, value_name = "ideal|real")]
    timing: Option<Timing>,
}

impl TimingArg {
    pub(crate) fn on(&self, scenario: Scenario) -> Scenario {
        scenario.timed(self.timing)
    }

    pub(crate) fn on_each(&self, scenarios: Vec<Scenario>) -> Vec<Scenario> {
        scenarios.into_iter().map(|scenario| self.on(scenario)).collect()
    }
}

/// The built-in scenarios. All that it finds have the DBCs of `--dbc`.
pub(crate) fn shelf(settings: &Settings) -> Result<Shelf> {
    Ok(BUILT_IN.with_dbcs(read_dbcs(&settings.dbcs)?))
}

pub(crate) fn tell_notes<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) {
    Scenario::notes_of(scenarios).iter().for_each(|note| warn!("{note}"));
}

pub(crate) fn period(text: &str) -> Result<Millis> {
    Some(text.parse()?).filter(|period| *period > Millis::ZERO).context("it must be 1ms or more")
}

impl SharedArgs {
    pub(crate) fn seed(&self) -> u64 {
        self.seed.unwrap_or_default()
    }

    pub(crate) fn sample(&self) -> Millis {
        self.sample.unwrap_or(DEFAULT_SAMPLE)
    }

    /// Makes the folder of `--out`, and refuses outputs that cannot be written or would overwrite an input.
    pub(crate) fn prepare<'a>(
        &self,
        outputs: impl IntoIterator<Item = (&'a Path, Format)>,
        inputs: impl IntoIterator<Item = PathBuf>,
        settings: &Settings,
    ) -> Result<()> {
        if let Some(folder) = &self.out {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        let inputs: Vec<_> = inputs.into_iter().chain(settings.inputs()).collect();
        Ok(acnet_runner::check_outputs(outputs, &inputs)?)
    }
}
