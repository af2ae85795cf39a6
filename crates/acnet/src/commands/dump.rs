//! `acnet dump`

use std::str::FromStr;
use std::time::Duration;

use acnet_bus::{BusConfig, Connection, Filter, Received, until};
use acnet_can::candump::{ScreenFormat, write_log};
use acnet_can::{Bus, Frame};
use acnet_settings::{Flag, Settings};
use anyhow::{Result, ensure};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::output::stream;
use crate::signals::{self, append_signals};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// vcan0, vcan1 or any, with candump's filters: ID:MASK passes, ID~MASK blocks, j needs all of them to
    /// pass, and #MASK is for error frames, of which these buses have none
    #[arg(default_value = "vcan0", value_name = "BUS[,FILTER]")]
    sources: Vec<Source>,
    /// Write candump's log format, with times
    #[arg(short = 'L')]
    log_lines: bool,
    /// End after this many frames; 0 only checks that the bus is there
    #[arg(short = 'n', value_name = "N")]
    count: Option<usize>,
    /// Add each frame's name and signals, as --dbc does
    #[arg(long)]
    decode: bool,
}

#[derive(Debug, Clone)]
struct Source {
    buses: Vec<Bus>,
    filters: Vec<Filter>,
    needs_every_filter: bool,
}

impl FromStr for Source {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Source> {
        let mut parts = text.split(',');
        let buses = match parts.next().unwrap_or_default() {
            "any" => Bus::ALL.into(),
            name => vec![name.parse()?],
        };
        let (mut filters, mut needs_every_filter) = (Vec::new(), false);
        for part in parts {
            if part.eq_ignore_ascii_case("j") {
                needs_every_filter = true;
            } else if let Some(mask) = part.strip_prefix('#') {
                let is_hex = u32::from_str_radix(mask, 16).is_ok();
                ensure!(is_hex, "`{part}` is not an error mask; write it in hex, such as #FFFFFFFF");
            } else {
                filters.push(part.parse()?);
            }
        }
        ensure!(filters.len() <= Filter::MAX_COUNT, "a bus takes {} filters at most", Filter::MAX_COUNT);
        if filters.is_empty() {
            filters.push(Filter::ALL);
        }
        Ok(Source { buses, filters, needs_every_filter })
    }
}

impl Source {
    /// The connection has already dropped what passes none of the filters.
    fn shows(&self, frame: &Frame) -> bool {
        !self.needs_every_filter || self.filters.iter().all(|filter| filter.passes(frame))
    }
}

/// How long a frame waits for an earlier one that is still on its way by another connection.
const HOLD: Duration = Duration::from_millis(20);

/// The frames of all connections, in order of time.
struct Arrivals {
    batches: mpsc::Receiver<(Bus, Vec<Received>)>,
    /// Each with the end of its wait.
    held: Vec<(Instant, Bus, Received)>,
    hold: Duration,
}

impl Arrivals {
    async fn next(&mut self) -> Vec<(Instant, Bus, Received)> {
        loop {
            let now = Instant::now();
            if self.held.first().is_some_and(|&(due, ..)| due <= now) {
                let due = self.held.iter().take_while(|&&(due, ..)| due <= now);
                let latest = due.map(|(.., received)| received.time).max();
                let mut ready: Vec<_> =
                    self.held.extract_if(.., |(.., it)| Some(it.time) <= latest).collect();
                if !self.hold.is_zero() {
                    ready.sort_by_key(|(.., received)| received.time);
                }
                return ready;
            }
            let due = self.held.first().map(|&(due, ..)| due);
            tokio::select! {
                Some((bus, batch)) = self.batches.recv() => {
                    let due = Instant::now() + self.hold;
                    self.held.extend(batch.into_iter().map(|received| (due, bus, received)));
                }
                Some(()) = until(due) => {}
            }
        }
    }
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (dbcs, decodes) = (signals::dbcs(settings)?, args.decode || settings.is_typed(Flag::Dbc));
    // It sends nothing, so it can do a real bus no harm.
    let config = BusConfig { allow_hardware: true, ..settings.bus.clone() };
    let (sender, batches) = mpsc::channel(args.sources.len());
    for source in &args.sources {
        for &bus in &source.buses {
            let mut connection = Connection::open(&config, bus, &source.filters).await?;
            let (source, sender) = (source.clone(), sender.clone());
            tokio::spawn(async move {
                while let Ok(slot) = sender.reserve().await {
                    let mut batch = Vec::new();
                    connection.recv_many(&mut batch).await;
                    batch.retain(|received| source.shows(&received.frame));
                    slot.send((bus, batch));
                }
            });
        }
    }

    let is_merged = args.sources.iter().map(|source| source.buses.len()).sum::<usize>() > 1;
    let mut arrivals =
        Arrivals { batches, held: Vec::new(), hold: if is_merged { HOLD } else { Duration::ZERO } };
    let (mut screen, mut text) = (ScreenFormat::default(), Vec::new());
    let mut wanted = args.count.unwrap_or(usize::MAX);
    while wanted > 0 {
        let batch = arrivals.next().await;
        for (_, bus, received) in batch.iter().take(wanted) {
            if args.log_lines {
                write_log(&mut text, received.time, bus.name(), &received.frame)?;
            } else {
                screen.write(&mut text, bus.name(), &received.frame)?;
            }
            if decodes {
                append_signals(&mut text, dbcs, *bus, &received.frame)?;
            }
        }
        wanted = wanted.saturating_sub(batch.len());
        stream(&text)?;
        text.clear();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use acnet_can::Id;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_frame_that_comes_late_by_another_connection_is_shown_first() {
        let (sender, batches) = mpsc::channel(2);
        let mut arrivals = Arrivals { batches, held: Vec::new(), hold: HOLD };
        let frame = Frame::new(Id::standard(1).unwrap(), &[]).unwrap();
        let at = move |ms| Received { frame, time: Duration::from_millis(ms) };
        sender.send((Bus::Vehicle, vec![at(2), at(4)])).await.unwrap();
        tokio::spawn(async move {
            tokio::time::sleep(HOLD / 2).await;
            sender.send((Bus::Harness, vec![at(1), at(3), at(5)])).await.unwrap();
        });
        for expected in [vec![1, 2, 3, 4], vec![5]] {
            let times: Vec<_> = arrivals.next().await.iter().map(|(.., it)| it.time.as_millis()).collect();
            assert_eq!(times, expected);
        }
    }
}
