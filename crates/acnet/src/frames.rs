//! What `decode` and `replay` share: reading a log.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use acnet_bus::BusConfig;
use acnet_can::Bus;
use acnet_can::candump::{Reader, Record};
use anyhow::{Context, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct LogArgs {
    /// A candump log or screen capture, or - for standard input
    log: PathBuf,
    /// The bus of every frame [default: vcan1 for frames logged on the harness's link, otherwise vcan0]
    #[arg(long, value_name = "BUS")]
    on: Option<Bus>,
}

/// A log being read.
pub(crate) struct Log<'a> {
    args: &'a LogArgs,
    harness_link: &'a str,
    reader: Reader<Box<dyn BufRead>>,
    /// The first two interfaces that were taken for the vehicle bus: a second may be another bus of the car.
    merged: Vec<String>,
    is_empty: bool,
}

impl<'a> Log<'a> {
    pub(crate) fn open(args: &'a LogArgs, config: &'a BusConfig) -> Result<Self> {
        let input: Box<dyn BufRead> = if args.log.as_os_str() == "-" {
            Box::new(io::stdin().lock())
        } else {
            let file =
                File::open(&args.log).with_context(|| format!("cannot read {}", args.log.display()))?;
            Box::new(BufReader::new(file))
        };
        let harness_link = config.link(Bus::Harness);
        Ok(Log { args, harness_link, reader: Reader::new(input), merged: Vec::new(), is_empty: true })
    }

    pub(crate) fn next_frame(&mut self) -> Result<Option<(Bus, Record<'_>)>> {
        let record = self.reader.next_record().with_context(|| self.args.log.display().to_string())?;
        let Some(record @ Record { interface, .. }) = record else { return Ok(None) };
        self.is_empty = false;
        if let Some(bus) = self.args.on {
            return Ok(Some((bus, record)));
        }
        if interface == Bus::Harness.name() || interface == self.harness_link {
            return Ok(Some((Bus::Harness, record)));
        }
        if self.merged.len() < 2 && !self.merged.iter().any(|known| known == interface) {
            self.merged.push(interface.to_owned());
        }
        Ok(Some((Bus::Vehicle, record)))
    }

    /// Says what was passed over or assumed.
    pub(crate) fn report(&self) {
        if let count @ 1.. = self.reader.error_frames() {
            note(format_args!("skipped error frames: {count}"));
        } else if self.is_empty {
            note(format_args!("{} holds no frames", self.args.log.display()));
        }
        if let [first, second] = &self.merged[..] {
            note(format_args!("took both {first} and {second} for vcan0; pick one with grep if they differ"));
        }
    }
}

/// A line on standard error, which `2>&1 | head` may have closed.
pub(crate) fn note(text: std::fmt::Arguments) {
    let _ = writeln!(io::stderr(), "{text}");
}
