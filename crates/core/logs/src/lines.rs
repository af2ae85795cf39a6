//! Splits a stream into lines of text, in bounded memory.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use crate::unpack::Input;

/// Room for a CAN XL frame, or for an Ethernet packet among the events of an ASC log.
pub(crate) const MAX_LINE_BYTES: usize = 64 * 1024;

/// How a line ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Newline,
    EndOfFile,
    /// It holds several lines, of which all but the last end in CR alone.
    CarriageReturns,
    /// It is over the limit.
    OutOfSight,
}

pub(crate) struct Lines<'a> {
    input: Input<'a>,
    bytes: Vec<u8>,
    /// Many lines are made text at once, which is faster than one by one. Bytes that are not UTF-8 become
    /// U+FFFD, which does no harm in a comment, and is no part of any frame.
    block: String,
    line: Range<usize>,
    /// The rest of a line that is too long is read only if the caller goes on.
    is_inside_line: bool,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(input: Input<'a>) -> Self {
        Lines { input, bytes: Vec::new(), block: String::new(), line: 0..0, is_inside_line: false }
    }

    /// Without the space at its end. Logs that were joined can have a byte order mark on any line.
    #[inline]
    pub(crate) fn line(&self) -> &str {
        let line = &self.block[self.line.clone()];
        line.strip_prefix('\u{FEFF}').unwrap_or(line).trim_ascii_end()
    }

    /// Moves to the next line, if there is one.
    #[inline]
    pub(crate) fn advance(&mut self) -> io::Result<Option<Ending>> {
        if self.line.end == self.block.len() && !self.read_block()? {
            return Ok(None);
        }
        let (start, rest) = (self.line.end, &self.block.as_bytes()[self.line.end..]);
        let first_break = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let (len, ending) = match rest[first_break..] {
            [b'\n', ..] => (first_break + 1, Ending::Newline),
            [b'\r', b'\n', ..] => (first_break + 2, Ending::Newline),
            _ => self.measure_odd_line(rest),
        };
        self.line = start..start + len;
        Ok(Some(ending))
    }

    fn measure_odd_line(&self, rest: &[u8]) -> (usize, Ending) {
        let line = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |place| place + 1)];
        let ending = match line {
            _ if line.trim_ascii().contains(&b'\r') => Ending::CarriageReturns,
            [.., b'\n'] => Ending::Newline,
            _ if self.is_inside_line => Ending::OutOfSight,
            _ => Ending::EndOfFile,
        };
        (line.len(), ending)
    }

    /// Waits for one line, and also takes the whole lines that have come with it.
    fn read_block(&mut self) -> io::Result<bool> {
        if self.is_inside_line {
            self.input.skip_until(b'\n')?;
        }
        self.bytes.clear();
        let len = (&mut self.input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.bytes)?;
        self.is_inside_line = len > MAX_LINE_BYTES && !self.bytes.ends_with(b"\n");
        if let Some(last) = memchr::memrchr(b'\n', self.input.buffer()).filter(|_| !self.is_inside_line) {
            self.bytes.extend_from_slice(&self.input.buffer()[..=last]);
            self.input.consume(last + 1);
        }
        match str::from_utf8(&self.bytes) {
            Ok(text) => text.clone_into(&mut self.block),
            Err(_) => self.block = String::from_utf8_lossy(&self.bytes).into_owned(),
        }
        self.line = 0..0;
        Ok(len > 0)
    }
}
