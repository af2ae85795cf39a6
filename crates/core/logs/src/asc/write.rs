//! Writes ASC in the columns that Vector's tools use.

use std::io::{self, Write};
use std::time::Duration;

use acnet_can::{Frame, Kind};

use super::OWN_MARK;
use crate::blf::wide_flags;

/// [`crate::START_SINCE_1970`]. It reads the same in English and in German, the two languages of ASC.
const START_DATE: &str = "Mon Jan 1 00:00:00.000 2024";

pub(crate) fn write_header(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "date {START_DATE}")?;
    writeln!(out, "base hex  timestamps absolute")?;
    writeln!(out, "internal events logged")?;
    // Vector's tools choose the layout of the lines by this comment.
    writeln!(out, "// version 9.0.0")?;
    writeln!(out, "{OWN_MARK}")?;
    writeln!(out, "Begin Triggerblock {START_DATE}")?;
    writeln!(out, "   0.000000 Start of measurement")
}

pub(crate) fn write_footer(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "End TriggerBlock")
}

pub(crate) fn write_frame(
    out: &mut impl Write,
    time: Duration,
    channel: u8,
    frame: &Frame,
) -> io::Result<()> {
    let id = format!("{:X}{}", frame.id().raw(), if frame.id().is_extended() { "x" } else { "" });
    let (code, len) = (frame.length_code(), frame.len());
    write!(out, "{:4}.{:06} ", time.as_secs(), time.subsec_micros())?;
    match frame.kind() {
        Kind::Remote { .. } => write!(out, "{channel}  {id:<15} Rx   r {code}")?,
        Kind::Data => {
            write!(out, "{channel}  {id:<15} Rx   d {code}")?;
            write_bytes(out, frame.data())?;
        }
        Kind::Fd(flags) => {
            let (brs, esi) = (u8::from(flags.switches_bit_rate), u8::from(flags.is_error_passive));
            write!(out, "CANFD {channel:3} Rx   {id:>8}  {:32} {brs} {esi} {code:x} {len:2}", "")?;
            write_bytes(out, frame.data())?;
            // The zeros are its duration, its bit count, its CRC and four bit timings, which are not known.
            write!(out, " {0:8} {0:4} {1:8X} {0:8} {0:8} {0:8} {0:8} {0:8}", 0, wide_flags::of_fd(flags))?;
        }
    }
    writeln!(out)
}

fn write_bytes(out: &mut impl Write, data: &[u8]) -> io::Result<()> {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    data.iter().try_for_each(|byte| out.write_all(&[b' ', digit(byte >> 4), digit(byte & 0xF)]))
}
