//! `acnet replay`

use std::collections::hash_map::{Entry, HashMap};
use std::time::Duration;

use acnet_bus::{BusConfig, Connection};
use anyhow::{Context, Result};
use tokio::time::{Instant, sleep};

use crate::exit::Failed;
use crate::frames::{Log, LogArgs, note};

/// Between frames that have no time, as in canplayer.
const DEFAULT_GAP: Duration = Duration::from_millis(1);
/// A longer step back starts another recording; a shorter one is jitter between interfaces.
const MAX_JITTER: Duration = Duration::from_secs(1);
/// A longer silence would look like a hang, so it is announced.
const LONG_WAIT: Duration = Duration::from_secs(10);

/// Turns a log's timestamps into the time since its first frame, which never runs backwards.
#[derive(Default)]
struct Timeline {
    latest: Option<Duration>,
    elapsed: Duration,
    steps_back: u64,
}

impl Timeline {
    fn advance(&mut self, time: Option<Duration>) -> Duration {
        match (time, self.latest) {
            (None, _) => self.elapsed += DEFAULT_GAP,
            (Some(_), None) => self.latest = time,
            (Some(now), Some(latest)) => {
                self.elapsed += now.saturating_sub(latest);
                self.steps_back += u64::from(now < latest);
                if now > latest || latest - now > MAX_JITTER {
                    self.latest = time;
                }
            }
        }
        self.elapsed
    }
}

pub(crate) async fn run(args: &LogArgs, config: BusConfig, speed: f64) -> Result<()> {
    let mut log = Log::open(args, &config)?;
    let (mut connections, mut timeline) = (HashMap::new(), Timeline::default());
    let (mut start, mut sent) = (None, 0u64);
    while let Some((bus, record)) =
        log.next_frame().with_context(|| format!("stopped after {sent} frames"))?
    {
        let connection = match connections.entry(bus) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => slot.insert(Connection::open(&config, bus, &[]).await?),
        };
        let due = timeline.advance(record.time).div_f64(speed);
        if let Some(wait) = due.checked_sub(start.get_or_insert_with(Instant::now).elapsed()) {
            if wait > LONG_WAIT {
                note(format_args!("line {}: waiting {:.0} s for its time", record.line, wait.as_secs_f64()));
            }
            sleep(wait).await;
        }
        let outcome = connection.send_all(&[record.frame]).await;
        outcome.with_context(|| Failed(format!("stopped at line {}", record.line)))?;
        sent += 1;
    }
    for connection in connections.into_values() {
        connection.close().await.context(Failed("the bus may not have taken the last frames".to_owned()))?;
    }
    note(format_args!("sent {sent} frames"));
    if let early @ 1.. = timeline.steps_back {
        note(format_args!("{early} of them at once, as their times ran backwards (is it `candump -t d`?)"));
    }
    log.report();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_adds_no_time_and_a_second_recording_keeps_its_own_gaps() {
        let mut timeline = Timeline::default();
        let logged = [Some(9000), Some(9100), Some(9090), Some(9200), Some(50), Some(80), None];
        let due = logged.map(|ms| timeline.advance(ms.map(Duration::from_millis)).as_millis());
        assert_eq!((due, timeline.steps_back), ([0, 100, 100, 200, 200, 230, 231], 2));
    }
}
