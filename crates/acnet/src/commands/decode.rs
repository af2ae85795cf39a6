//! `acnet decode`

use std::io::{self, IsTerminal, Write};

use acnet_bus::BusConfig;
use anyhow::Result;

use crate::frames::{Log, LogArgs, append_signals};
use crate::output::{print, stream};

const BLOCK_BYTES: usize = 64 * 1024;

pub(crate) fn run(args: &LogArgs, config: &BusConfig) -> Result<()> {
    let mut log = Log::open(args, config)?;
    // Someone watching a live pipe wants each line as it comes.
    let block_bytes = if io::stdout().is_terminal() { 0 } else { BLOCK_BYTES };
    let mut text = Vec::new();
    let outcome = loop {
        let (bus, record) = match log.next_frame() {
            Ok(Some(next)) => next,
            end => break end.map(drop),
        };
        match record.time {
            Some(time) => acnet_can::candump::write_log(&mut text, time, record.interface, &record.frame)?,
            None => writeln!(text, "{} {}", record.interface, record.frame)?,
        }
        append_signals(&mut text, bus, &record.frame)?;
        if text.len() > block_bytes {
            stream(&text)?;
            text.clear();
        }
    };
    print(text)?;
    log.report();
    outcome
}
