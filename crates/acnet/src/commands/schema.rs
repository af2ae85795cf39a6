//! `acnet schema`

use anyhow::Result;

use crate::output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The kind of file
    #[arg(value_enum, ignore_case = true)]
    kind: FileKind,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum FileKind {
    Scenario,
    Vehicle,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let schema = match args.kind {
        FileKind::Scenario => acnet_scenario::json_schema(),
        FileKind::Vehicle => acnet_vehicle::json_schema(),
    };
    output::line(format!("{schema:#}"))
}
