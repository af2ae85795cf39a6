//! What `decode` and `replay` share: reading a log.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use acnet_bus::BusConfig;
use acnet_can::Bus;
use acnet_logs::{Format, Place, ReadError, Reader, Record};
use acnet_text::printable;
use anyhow::{Context, Result, anyhow, bail};

/// More than any car has, and few enough to list.
const MAX_LISTED_INTERFACES: usize = 16;

#[derive(Debug, clap::Args)]
pub(crate) struct LogArgs {
    /// A log (candump, .asc, .blf, .trc or .csv, also as .gz), or - for standard input
    log: PathBuf,
    /// The log's format: candump, asc, blf, trc or csv [default: by its extension, otherwise candump]
    #[arg(long)]
    format: Option<Format>,
    /// Go on after a line that cannot be read, and count such lines
    #[arg(long)]
    skip_bad: bool,
    /// Read only this interface; a log's first numbered channel is can0
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// The bus of every frame [default: vcan1 for frames logged on the harness's link, otherwise vcan0]
    #[arg(long, value_name = "BUS")]
    on: Option<Bus>,
}

impl LogArgs {
    /// Names the file, and the flag that gets past the error.
    fn explain(&self, error: ReadError) -> anyhow::Error {
        let hint = match &error {
            ReadError::Bad { place: Place::Line(1), .. } => {
                "; --skip-bad goes on after such lines, and --format names another format".to_owned()
            }
            ReadError::Bad { place: Place::Line(_), .. } => {
                "; --skip-bad goes on after such lines".to_owned()
            }
            ReadError::Bad { .. } => "; --skip-bad goes on after such objects".to_owned(),
            ReadError::NothingGood { .. } => "; --format names the formats that acnet reads".to_owned(),
            ReadError::OtherFormat { found, .. } => format!("; add --format {}", found.name()),
            _ => String::new(),
        };
        anyhow!("{}: {error}{hint}", self.log.display())
    }
}

/// A log being read.
pub(crate) struct Log<'a> {
    args: &'a LogArgs,
    harness_link: &'a str,
    reader: Reader<'static>,
    /// Those of its frames, wanted or not, in order of appearance.
    interfaces: Vec<String>,
    is_empty: bool,
    has_ended: bool,
}

impl<'a> Log<'a> {
    pub(crate) fn open(args: &'a LogArgs, config: &'a BusConfig) -> Result<Self> {
        let input: Box<dyn Read> = if args.log.as_os_str() == "-" {
            Box::new(io::stdin().lock())
        } else {
            Box::new(File::open(&args.log).with_context(|| format!("cannot read {}", args.log.display()))?)
        };
        let format = args.format.unwrap_or_else(|| Format::of_path(&args.log));
        let mut reader = Reader::open(input, format).map_err(|error| args.explain(error))?;
        if args.skip_bad {
            reader.skip_bad();
        }
        let harness_link = config.link(Bus::Harness);
        Ok(Log { args, harness_link, reader, interfaces: Vec::new(), is_empty: true, has_ended: false })
    }

    /// Takes each time as the gap since the line before.
    pub(crate) fn take_times_as_relative(&mut self) {
        self.reader.take_times_as_relative();
    }

    pub(crate) fn next_frame(&mut self) -> Result<Option<(Bus, Record<'_>)>> {
        let (args, seen) = (self.args, &mut self.interfaces);
        let record = self.reader.next_record_on(|interface| {
            if seen.len() < MAX_LISTED_INTERFACES && !seen.iter().any(|known| known == interface) {
                seen.push(interface.to_owned());
            }
            args.channel.as_ref().is_none_or(|wanted| wanted == interface)
        });
        let Some(record) = record.map_err(|error| args.explain(error))? else {
            if let Some(wanted) = args.channel.as_ref().filter(|_| self.is_empty) {
                let others = if seen.is_empty() {
                    "none at all".to_owned()
                } else {
                    format!("frames on {}", seen.join(", "))
                };
                bail!("{} has no frames on `{}`; it has {others}", args.log.display(), printable(wanted));
            }
            self.has_ended = true;
            return Ok(None);
        };
        self.is_empty = false;
        Ok(Some((args.on.unwrap_or_else(|| bus_of(record.interface, self.harness_link)), record)))
    }

    /// Says what was passed over or assumed.
    pub(crate) fn report(&self) {
        let skipped = self.reader.skipped();
        for (count, what) in
            [(skipped.error_frames, "error frames"), (skipped.can_xl_frames, "CAN XL frames")]
        {
            if count > 0 {
                note(format_args!("skipped {what}: {count}"));
            }
        }
        // If there was nothing else, the error says so.
        if let Some((place, problem)) =
            skipped.first_bad.as_ref().filter(|_| self.has_ended || !self.is_empty)
        {
            let what = if matches!(place, Place::Line(_)) { "lines" } else { "objects" };
            note(format_args!("skipped bad {what}: {}; the first is {place}: {problem}", skipped.bad));
        }
        if self.has_ended && self.is_empty && skipped.error_frames + skipped.can_xl_frames == 0 {
            match (self.args.log.display(), skipped.other_events) {
                (log, 0) => note(format_args!("{log} holds no frames")),
                (log, count) => {
                    note(format_args!("{log} holds no frames of CAN, only other events: {count}"))
                }
            }
        }
        if self.args.on.is_none() && self.args.channel.is_none() {
            self.report_merged_interfaces();
        }
    }

    /// A second interface may be another bus of the car.
    fn report_merged_interfaces(&self) {
        let is_merged = |name: &&str| bus_of(name, self.harness_link) == Bus::Vehicle;
        let merged: Vec<_> = self.interfaces.iter().map(String::as_str).filter(is_merged).collect();
        let names = match &merged[..] {
            [] | [_] => return,
            [first, second] => format!("both {first} and {second}"),
            [others @ .., last] => format!("{} and {last}", others.join(", ")),
        };
        note(format_args!("took {names} for vcan0; pick one with --channel if they differ"));
    }
}

fn bus_of(interface: &str, harness_link: &str) -> Bus {
    if interface == Bus::Harness.name() || interface == harness_link { Bus::Harness } else { Bus::Vehicle }
}

/// A line on standard error, which `2>&1 | head` may have closed.
pub(crate) fn note(text: std::fmt::Arguments) {
    let _ = writeln!(io::stderr(), "{text}");
}
