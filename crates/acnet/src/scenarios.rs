//! What `run`, `sweep` and `check` share: the built-in scenarios, and their flags.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use acnet_control::Millis;
use acnet_runner::{Format, Shelf};
use acnet_scenario::{Error, Scenario};
use acnet_settings::Settings;
use acnet_vehicle::Vehicle;
use anyhow::{Context, Result};

pub(crate) const BUILT_IN: Shelf = Shelf(include!(concat!(env!("OUT_DIR"), "/scenarios.rs")));

const DEFAULT_SAMPLE: Millis = Millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct SharedArgs {
    /// The seed of each intermittent fault that gives none itself [default: 0]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// The simulated time between the samples of a CSV [default: 100ms]
    #[arg(long, value_name = "TIME", value_parser = period)]
    pub(crate) sample: Option<Millis>,
    /// Keep the CSV, the candump log and the labels of every run in this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
}

fn period(text: &str) -> Result<Millis> {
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

/// The vehicle that the user chose, or else the scenario's own.
pub(crate) fn vehicles<'a>(scenario: &'a Scenario, chosen: Option<&'a Vehicle>) -> &'a [Vehicle] {
    chosen.map_or(scenario.vehicles(), std::slice::from_ref)
}

/// Each scenario once, however often it is named. With no name, all that are built in.
pub(crate) fn find(names: &[PathBuf]) -> Result<Vec<Scenario>, Error> {
    if names.is_empty() {
        return BUILT_IN.all();
    }
    let mut scenarios = Error::gather(names.iter().map(|name| BUILT_IN.find(name)))?.concat();
    let mut seen = HashSet::new();
    scenarios.retain(|scenario| seen.insert(scenario.source().to_owned()));
    Ok(scenarios)
}
