//! `acnet test`

use acnet_control::Millis;
use acnet_node::NodeId;
use acnet_runtime::{Settings, stop_signal};
use acnet_tester::{KEEP_ALIVE, Tester};
use anyhow::{Context, Result, ensure};
use tokio::time::sleep;

use crate::output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// acamp, ecm, bcm, ipdm or meter
    node: NodeId,
    /// The output to take over; without it, the ECU's outputs are listed
    #[arg(requires = "value")]
    output: Option<String>,
    /// What to hold it at
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    /// How long to hold it, in real time; Ctrl-C ends it sooner
    #[arg(long = "for", value_name = "TIME", default_value = "10s", requires = "output")]
    duration: Millis,
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (Some(name), Some(value)) = (&args.output, &args.value) else { return list(args.node) };
    acnet_tester::check_test(args.node, name, value)?;
    ensure!(args.duration > Millis::ZERO, "--for must be longer than 0s");
    let mut tester = Tester::connect(&settings.bus, args.node).await?;
    let stop = stop_signal()?;
    let (spec, value) = tester.hold(name, value).await?;
    let held = format!("{value} {}", spec.unit);
    output::line(format!("holding {} at {} for {}", spec.name, held.trim_end(), args.duration))?;
    tokio::select! {
        () = stop => {}
        () = sleep(args.duration.into()) => {}
        error = keep_alive(&mut tester) => return Err(error).context("the active test has ended early"),
    }
    tester.release_all().await?;
    output::line(format!("released {}", spec.name))
}

fn list(node: NodeId) -> Result<()> {
    let tests = acnet_tester::tables(node)?.tests;
    if tests.is_empty() {
        return output::line(format!("{node} has no active tests"));
    }
    tests
        .iter()
        .try_for_each(|it| output::line(format!("{} ({}): {}", it.spec.name, it.spec.range(), it.spec.doc)))
}

async fn keep_alive(tester: &mut Tester) -> acnet_tester::Error {
    loop {
        sleep(KEEP_ALIVE).await;
        if let Err(error) = tester.keep_alive().await {
            return error;
        }
    }
}
