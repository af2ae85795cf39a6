//! `acnet dump`

use std::str::FromStr;

use acnet_bus::{BusConfig, Connection, Filter};
use acnet_can::Bus;
use acnet_candump::{ScreenFormat, write_log};
use anyhow::{Result, ensure};
use tokio::sync::mpsc;

use crate::frames::append_signals;
use crate::output::stream;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// vcan0 or vcan1, with candump's filters: ID:MASK passes, ID~MASK blocks
    #[arg(default_value = "vcan0", value_name = "BUS[,ID:MASK]")]
    sources: Vec<Source>,
    /// Write candump's log format, with times
    #[arg(short = 'L')]
    log_lines: bool,
    /// End after this many frames; 0 only checks that the bus is there
    #[arg(short = 'n', value_name = "N")]
    count: Option<usize>,
    /// Add each frame's name and signals
    #[arg(long)]
    decode: bool,
}

#[derive(Debug, Clone)]
struct Source {
    bus: Bus,
    filters: Vec<Filter>,
}

impl FromStr for Source {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Source> {
        let (bus, filters) = text.split_once(',').unwrap_or((text, "0:0"));
        let filters: Vec<Filter> = filters.split(',').map(str::parse).collect::<Result<_, _>>()?;
        ensure!(filters.len() <= Filter::MAX_COUNT, "a bus takes {} filters at most", Filter::MAX_COUNT);
        Ok(Source { bus: bus.parse()?, filters })
    }
}

pub(crate) async fn run(args: &Args, config: BusConfig) -> Result<()> {
    // It sends nothing, so it can do a real bus no harm.
    let config = BusConfig { allow_hardware: true, ..config };
    let (sender, mut batches) = mpsc::channel(args.sources.len());
    for &Source { bus, ref filters } in &args.sources {
        let (mut connection, sender) = (Connection::open(&config, bus, filters).await?, sender.clone());
        tokio::spawn(async move {
            while let Ok(slot) = sender.reserve().await {
                let mut batch = Vec::new();
                connection.recv_many(&mut batch).await;
                slot.send((bus, batch));
            }
        });
    }

    let (mut screen, mut text) = (ScreenFormat::default(), Vec::new());
    let mut wanted = args.count.unwrap_or(usize::MAX);
    while wanted > 0
        && let Some((bus, batch)) = batches.recv().await
    {
        for received in batch.iter().take(wanted) {
            if args.log_lines {
                write_log(&mut text, received.time, bus.name(), &received.frame)?;
            } else {
                screen.write(&mut text, bus.name(), &received.frame)?;
            }
            if args.decode {
                append_signals(&mut text, bus, &received.frame)?;
            }
        }
        wanted = wanted.saturating_sub(batch.len());
        stream(&text)?;
        text.clear();
    }
    Ok(())
}
