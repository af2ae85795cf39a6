//! `acnet decode`

use std::io::{self, IsTerminal, Write};

use acnet_can::candump::write_log;
use acnet_settings::Settings;
use anyhow::Result;

use crate::frames::{Log, LogArgs};
use crate::output::{print, stream};
use crate::signals::{self, Place, append_json, append_signals};

const BLOCK_BYTES: usize = 64 * 1024;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    log: LogArgs,
    /// A JSON object for each frame, one to a line
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (dbcs, mut log) = (signals::dbcs(settings)?, Log::open(&args.log, &settings.bus)?);
    // Someone watching a live pipe wants each line as it comes.
    let block_bytes = if io::stdout().is_terminal() { 0 } else { BLOCK_BYTES };
    let mut text = Vec::new();
    let outcome = loop {
        let (bus, record) = match log.next_frame() {
            Ok(Some(next)) => next,
            end => break end.map(drop),
        };
        let (time, interface, frame) = (record.time, record.interface, &record.frame);
        if args.json {
            append_json(&mut text, dbcs, &Place { time, interface, bus }, frame)?;
        } else {
            match time {
                Some(time) => write_log(&mut text, time, interface, frame)?,
                None => writeln!(text, "{interface} {frame}")?,
            }
            append_signals(&mut text, dbcs, bus, frame)?;
        }
        if text.len() > block_bytes {
            stream(&text)?;
            text.clear();
        }
    };
    print(text)?;
    log.report();
    outcome
}
