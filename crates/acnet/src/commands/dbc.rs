//! `acnet dbc`

use acnet_can::Bus;
use anyhow::Result;

use crate::output::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// vcan0, the vehicle's bus, or vcan1, the harness
    #[arg(default_value = "vcan0", value_name = "BUS")]
    which: Bus,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    print(acnet_signals::dbc(args.which))
}
