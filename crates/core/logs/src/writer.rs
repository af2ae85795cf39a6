//! Writes the frames of both buses. The same frames always give the same bytes.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::Duration;

use acnet_can::candump::write_log;
use acnet_can::{Bus, Frame};

use crate::{asc, blf};

/// When every log starts: 2024-01-01 00:00:00 UTC. Debian's `log2asc` and python-can's MF4 writer go wrong
/// on a log that starts at second 0.
pub const START_SINCE_1970: Duration = Duration::from_secs(1_704_067_200);

/// A format that acnet writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Candump,
    Asc,
    Blf,
}

impl OutputFormat {
    /// By the extension `.log`, `.asc` or `.blf`, in any letter case.
    pub fn of_path(path: &Path) -> Option<OutputFormat> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "log" => Some(OutputFormat::Candump),
            "asc" => Some(OutputFormat::Asc),
            "blf" => Some(OutputFormat::Blf),
            _ => None,
        }
    }
}

/// A log being written. It is not whole before [`Writer::finish`].
pub struct Writer<W> {
    out: W,
    encoder: Encoder,
}

enum Encoder {
    Candump,
    Asc,
    Blf(blf::Encoder),
}

impl<W: Write + Seek> Writer<W> {
    /// `out` should be empty and buffered. Only BLF seeks in it, to put the totals in its header.
    pub fn begin(format: OutputFormat, mut out: W) -> io::Result<Self> {
        let encoder = match format {
            OutputFormat::Candump => Encoder::Candump,
            OutputFormat::Asc => asc::write_header(&mut out).map(|()| Encoder::Asc)?,
            OutputFormat::Blf => Encoder::Blf(blf::Encoder::begin(&mut out)?),
        };
        Ok(Writer { out, encoder })
    }

    /// Every format keeps whole microseconds.
    pub fn write(&mut self, since_start: Duration, bus: Bus, frame: &Frame) -> io::Result<()> {
        let out = &mut self.out;
        match &mut self.encoder {
            Encoder::Candump => write_log(out, START_SINCE_1970 + since_start, bus.name(), frame),
            Encoder::Asc => asc::write_frame(out, since_start, channel_of(bus), frame),
            Encoder::Blf(encoder) => encoder.write(out, since_start, channel_of(bus), frame),
        }
    }

    /// Ends the log, and flushes it.
    pub fn finish(mut self) -> io::Result<W> {
        match self.encoder {
            Encoder::Candump => {}
            Encoder::Asc => asc::write_footer(&mut self.out)?,
            Encoder::Blf(encoder) => encoder.finish(&mut self.out)?,
        }
        self.out.flush()?;
        Ok(self.out)
    }
}

/// Vector's formats count channels from 1.
pub(crate) fn channel_of(bus: Bus) -> u8 {
    match bus {
        Bus::Vehicle => 1,
        Bus::Harness => 2,
    }
}
