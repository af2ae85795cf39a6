//! `acnet vehicles`

use std::path::Path;

use acnet_vehicle::{Origin, Vehicle};
use anyhow::Result;

use crate::output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A built-in id or a file, to print with every figure and its origin [default: list the built-in ones]
    #[arg(value_name = "ID|FILE")]
    which: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if let Some(which) = &args.which {
        return output::print(acnet_files::load_vehicle(which, Path::new(""))?.to_toml());
    }
    let row = |id: &str, [manual, related, assumed]: [String; 3], name: &str| {
        output::line(format!("{id:18}  {manual:>6}  {related:>7}  {assumed:>7}  {name}"))
    };
    let origins = [Origin::Manual, Origin::Related, Origin::Assumed];
    row("id", origins.map(|origin| origin.to_string()), "name")?;
    for id in Vehicle::builtin_ids() {
        let vehicle = Vehicle::builtin(id)?;
        let count = |origin| vehicle.figures().iter().filter(|it| it.origin == origin).count().to_string();
        row(id, origins.map(count), vehicle.name())?;
    }
    output::line(
        "\nThe numbers count each vehicle's figures by origin. `acnet vehicles ID` prints them as a file.",
    )
}
