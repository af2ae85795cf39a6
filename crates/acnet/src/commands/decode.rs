//! `acnet decode`

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;
use std::{mem, panic, thread};

use acnet_can::candump::write_log;
use acnet_can::{Bus, Frame};
use acnet_catalog::Dbcs;
use acnet_settings::Settings;
use anyhow::Result;

use crate::exit::ClosedPipe;
use crate::frames::{Log, LogArgs};
use crate::output::stream;
use crate::signals::{self, Logged, append_json, append_signals};

/// Reading a log and writing its lines take about as long, so each has a thread. The frames pass in batches.
const BATCH_FRAMES: usize = 1000;
const BATCHES_ON_THEIR_WAY: usize = 4;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    log: LogArgs,
    /// A JSON object for each frame, one to a line
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Batch {
    /// Each with its part of `interfaces`.
    frames: Vec<(Option<Duration>, Range<usize>, Bus, Frame)>,
    interfaces: String,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (dbcs, mut log) = (signals::dbcs(settings)?, Log::open(&args.log, &settings.bus)?);
    let (sender, batches) = sync_channel(BATCHES_ON_THEIR_WAY);
    let (read, written) = thread::scope(|scope| {
        let mut text = Vec::new();
        let writer = scope.spawn(move || {
            batches.into_iter().try_for_each(|batch| write(&batch, args.json, dbcs, &mut text))
        });
        (read(&mut log, sender), writer.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    // A reader that has gone, as `head` does, changes nothing about a log that was read to its end or its error.
    match (read, written) {
        (Ok(false), written) => written,
        (_, Err(error)) if !error.is::<ClosedPipe>() => Err(error),
        (read, _) => {
            log.report();
            read.map(drop)
        }
    }
}

/// False if the writer has stopped first.
fn read(log: &mut Log, batches: SyncSender<Batch>) -> Result<bool> {
    // Someone watching a live pipe wants each line as it comes.
    let batch_frames = if io::stdout().is_terminal() { 1 } else { BATCH_FRAMES };
    let mut batch = Batch::default();
    loop {
        let (bus, record) = match log.next_frame() {
            Ok(Some(next)) => next,
            end => {
                let _ = batches.send(batch);
                return end.map(|_| true);
            }
        };
        let start = batch.interfaces.len();
        batch.interfaces.push_str(record.interface);
        batch.frames.push((record.time, start..batch.interfaces.len(), bus, record.frame));
        if batch.frames.len() == batch_frames {
            let interfaces = String::with_capacity(batch.interfaces.len());
            let next = Batch { frames: Vec::with_capacity(batch_frames), interfaces };
            if batches.send(mem::replace(&mut batch, next)).is_err() {
                return Ok(false);
            }
        }
    }
}

/// `text` is only a buffer.
fn write(batch: &Batch, is_json: bool, dbcs: &Dbcs, text: &mut Vec<u8>) -> Result<()> {
    text.clear();
    for &(time, ref interface, bus, ref frame) in &batch.frames {
        let interface = &batch.interfaces[interface.clone()];
        if is_json {
            append_json(text, dbcs, &Logged { time, interface, bus, frame })?;
            continue;
        }
        match time {
            Some(time) => write_log(text, time, interface, frame)?,
            None => writeln!(text, "{interface} {frame}")?,
        }
        append_signals(text, dbcs, bus, frame)?;
    }
    stream(text)
}
