//! Writes lines byte for byte as candump does.

use std::io::{self, Write};
use std::time::Duration;

use crate::{Frame, Kind};

/// Writes a line of `candump -L`, newline included: `(0000000012.345678) vcan0 35D#A100`.
pub fn write_log(out: &mut impl Write, time: Duration, interface: &str, frame: &Frame) -> io::Result<()> {
    // A log has millions of lines, and padding with `write!` costs ten times as much.
    let (seconds, id) = (time.as_secs(), frame.id());
    out.write_all(b"(")?;
    write_digits::<10>(out, seconds, 10.max(seconds.checked_ilog10().unwrap_or(0) as usize + 1))?;
    out.write_all(b".")?;
    write_digits::<10>(out, time.subsec_micros().into(), 6)?;
    [b") ", interface.as_bytes(), b" "].into_iter().try_for_each(|part| out.write_all(part))?;
    write_digits::<16>(out, id.raw().into(), if id.is_extended() { 8 } else { 3 })?;
    out.write_all(b"#")?;
    match frame.kind() {
        Kind::Data => {
            let data = frame.payload().checked_shr(64 - 8 * frame.len() as u32).unwrap_or(0);
            write_digits::<16>(out, data, 2 * frame.len())?;
        }
        Kind::Remote { len: 0 } => out.write_all(b"R")?,
        Kind::Remote { len } => out.write_all(&[b'R', b'0' + len])?,
        Kind::Fd(flags) => {
            out.write_all(&[b'#', b'0' + flags.bits()])?;
            frame.data().iter().try_for_each(|&byte| write_digits::<16>(out, byte.into(), 2))?;
        }
    }
    out.write_all(b"\n")
}

/// The last `width` digits of a number.
#[inline]
fn write_digits<const RADIX: u64>(out: &mut impl Write, mut number: u64, width: usize) -> io::Result<()> {
    let mut digits = [0; 20];
    for digit in digits[..width].iter_mut().rev() {
        *digit = b"0123456789ABCDEF"[(number % RADIX) as usize];
        number /= RADIX;
    }
    out.write_all(&digits[..width])
}

/// The format of plain `candump`, which widens its identifier column at the first extended frame.
#[derive(Debug, Default)]
pub struct ScreenFormat {
    id_width: usize,
}

impl ScreenFormat {
    /// Writes a line, newline included: `  vcan0  35D   [2]  A1 00`. It does not show CAN FD's flags.
    pub fn write(&mut self, out: &mut impl Write, interface: &str, frame: &Frame) -> io::Result<()> {
        let id = frame.id().to_string();
        self.id_width = self.id_width.max(id.len());
        write!(out, "  {interface}  {id:>0$}  ", self.id_width)?;
        match frame.kind() {
            Kind::Data => write!(out, " [{}] ", frame.len())?,
            Kind::Remote { len } => write!(out, " [{len}]  remote request")?,
            Kind::Fd(_) => write!(out, "[{:02}] ", frame.len())?,
        }
        frame.data().iter().try_for_each(|byte| write!(out, " {byte:02X}"))?;
        writeln!(out)
    }
}
