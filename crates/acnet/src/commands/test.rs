//! `acnet test`

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use acnet_car::Car;
use acnet_car::scan::{self, KEEP_ALIVE, ScanTool};
use acnet_control::{Millis, Periodic};
use acnet_live::Live;
use acnet_model::NodeId;
use acnet_settings::Settings;
use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::output;

/// How soon it notices Ctrl-C.
const STOP_CHECK: Millis = Millis(20);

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

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (Some(name), Some(value)) = (&args.output, &args.value) else { return list(args.node) };
    scan::check_test(args.node, name, value)?;
    ensure!(args.duration > Millis::ZERO, "--for must be longer than 0s");
    let (mut car, is_stopped) = (Live::new(settings)?, Arc::new(AtomicBool::new(false)));
    let mut tester = ScanTool::plug_in(&mut car, args.node)?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_stopped.clone())?;
    }
    let (spec, value) = tester.hold(name, value)?;
    let held = format!("{value} {}", spec.unit);
    output::line(format!("holding {} at {} for {}", spec.name, held.trim_end(), args.duration))?;
    let mut now = tester.car().now();
    let (end, mut reminders) = (now + args.duration, Periodic::starting(now + KEEP_ALIVE, KEEP_ALIVE));
    while now < end && !is_stopped.load(Ordering::Relaxed) {
        if reminders.fire(now) {
            tester.keep_alive().context("the active test has ended early")?;
        }
        tester.car().advance(end.min(now + STOP_CHECK))?;
        now = tester.car().now();
    }
    tester.release_all()?;
    output::line(format!("released {}", spec.name))
}

fn list(node: NodeId) -> Result<()> {
    let tests = scan::tables(node)?.tests;
    if tests.is_empty() {
        return output::line(format!("{node} has no active tests"));
    }
    tests
        .iter()
        .try_for_each(|it| output::line(format!("{} ({}): {}", it.spec.name, it.spec.range(), it.spec.doc)))
}
