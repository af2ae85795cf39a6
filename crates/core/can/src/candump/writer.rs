//! Writes lines byte for byte as candump does.

use std::io::{self, Write};
use std::time::Duration;

use crate::Frame;

/// Writes a line of `candump -L`, newline included: `(0000000012.345678) vcan0 35D#A100`.
pub fn write_log(out: &mut impl Write, time: Duration, interface: &str, frame: &Frame) -> io::Result<()> {
    write!(out, "({:010}.{:06}) {interface} {}#", time.as_secs(), time.subsec_micros(), frame.id())?;
    let mut rest = [b'\n'; 17];
    for (pair, &byte) in rest.chunks_exact_mut(2).zip(frame.data()) {
        pair.copy_from_slice(&[byte >> 4, byte & 0xF].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]));
    }
    out.write_all(&rest[..=2 * frame.data().len()])
}

/// The format of plain `candump`, which widens its identifier column at the first extended frame.
#[derive(Debug, Default)]
pub struct ScreenFormat {
    id_width: usize,
}

impl ScreenFormat {
    /// Writes a line, newline included: `  vcan0  35D   [2]  A1 00`.
    pub fn write(&mut self, out: &mut impl Write, interface: &str, frame: &Frame) -> io::Result<()> {
        let id = frame.id().to_string();
        self.id_width = self.id_width.max(id.len());
        write!(out, "  {interface}  {id:>0$}   [{1}] ", self.id_width, frame.data().len())?;
        frame.data().iter().try_for_each(|byte| write!(out, " {byte:02X}"))?;
        writeln!(out)
    }
}
