//! `acnet replay`

mod timeline;

use std::collections::hash_map::{Entry, HashMap};
use std::time::Duration;

use acnet_bus::{BusConfig, Connection};
use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_logs::Place;
use anyhow::{Context, Result};
use tokio::time::{Instant, sleep};

use crate::exit::Failed;
use crate::frames::{Log, LogArgs, note};
use timeline::Timeline;

/// A longer silence would look like a hang, so it is announced.
const LONG_WAIT: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    log: LogArgs,
    /// Shorten each longer gap in the log to this, such as 1s
    #[arg(long, value_name = "TIME")]
    max_gap: Option<Millis>,
    /// Take each time as the gap since the line before, as `candump -t d` writes it
    #[arg(long)]
    delta: bool,
}

struct Logged {
    place: Place,
    time: Option<Duration>,
    bus: Bus,
    frame: Frame,
}

/// A log whose next frame can be looked at.
struct Lookahead<'a> {
    log: Log<'a>,
    peeked: Option<Result<Option<Logged>>>,
}

impl Lookahead<'_> {
    fn next(&mut self) -> Result<Option<Logged>> {
        self.peeked.take().unwrap_or_else(|| {
            let next = self.log.next_frame()?;
            Ok(next.map(|(bus, it)| Logged { place: it.place, time: it.time, bus, frame: it.frame }))
        })
    }

    fn next_time(&mut self) -> Option<Duration> {
        let next = self.next();
        self.peeked.insert(next).as_ref().ok()?.as_ref()?.time
    }
}

pub(crate) async fn run(args: &Args, config: BusConfig, speed: f64) -> Result<()> {
    let mut log = Log::open(&args.log, &config)?;
    if args.delta {
        log.take_times_as_relative();
    }
    let mut frames = Lookahead { log, peeked: None };
    let outcome = send_all(&mut frames, args, &config, speed).await;
    frames.log.report();
    outcome
}

async fn send_all(frames: &mut Lookahead<'_>, args: &Args, config: &BusConfig, speed: f64) -> Result<()> {
    let mut timeline = Timeline::new(args.max_gap.map(Duration::from));
    let doubt = if args.delta { ", but are its times gaps, as --delta says?" } else { "" };
    let (mut connections, mut start, mut sent) = (HashMap::new(), None, 0u64);
    let outcome = loop {
        let Logged { place, time, bus, frame } = match frames.next() {
            Ok(Some(next)) => next,
            end => break end.map(drop),
        };
        let connection = match connections.entry(bus) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => slot.insert(Connection::open(config, bus, &[]).await?),
        };
        let start = *start.get_or_insert_with(Instant::now);
        let due = timeline.advance(time, start.elapsed().mul_f64(speed), || frames.next_time());
        if let Some(wait) = due.div_f64(speed).checked_sub(start.elapsed()) {
            if wait > LONG_WAIT {
                let wait_s = wait.as_secs_f64();
                note(format_args!(
                    "{place}: waiting {wait_s:.0} s for its time; `--max-gap 1s` shortens such gaps{doubt}"
                ));
            }
            sleep(wait).await;
        }
        connection.send_all(&[frame]).await.with_context(|| Failed(format!("stopped at {place}")))?;
        sent += 1;
    };
    for connection in connections.into_values() {
        connection.close().await.context(Failed("the bus may not have taken the last frames".to_owned()))?;
    }
    outcome.with_context(|| format!("stopped after {sent} frames"))?;
    note(format_args!("sent {sent} frames"));
    if let count @ 1.. = timeline.steps_back {
        note(format_args!(
            "{count} of them at once, as their times ran backwards (`candump -t d` needs --delta)"
        ));
    }
    if let count @ 1.. = timeline.strays {
        note(format_args!("{count} of them at once, as their times lay far ahead of the frames around them"));
    }
    Ok(())
}
