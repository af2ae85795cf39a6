//! Streams the frames of a log of any size.

use std::fmt;
use std::io::{self, BufRead, Read};
use std::time::Duration;

use crate::Frame;

use super::line::parse_line;
use super::notation::{AnyFrame, SyntaxError};

/// Four times the longest line that candump writes for a CAN FD frame.
const MAX_LINE_BYTES: usize = 2048;

/// A classic data frame of a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Record<'a> {
    /// Counted from 1.
    pub line: u64,
    /// The screen format may have none.
    pub time: Option<Duration>,
    pub interface: &'a str,
    pub frame: Frame,
}

/// The frames that were passed over because they are not classic data frames.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Skipped {
    pub remote: u64,
    pub fd: u64,
    pub error: u64,
}

/// Such as `2 remote, 1 CAN FD`; empty if nothing was skipped.
impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.remote, "remote"), (self.fd, "CAN FD"), (self.error, "error")];
        let parts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{count} {kind}"));
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {line}: {problem}")]
    Line { line: u64, problem: SyntaxError },
}

/// Reads candump's log and screen formats, one line in memory at a time.
#[derive(Debug)]
pub struct Reader<R> {
    input: R,
    bytes: Vec<u8>,
    interface: String,
    line: u64,
    skipped: Skipped,
    /// `candump -e` explains an error frame in the lines below it, each starting with a tab.
    below_error_frame: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Reader {
            input,
            bytes: Vec::new(),
            interface: String::new(),
            line: 0,
            skipped: Skipped::default(),
            below_error_frame: false,
        }
    }

    pub fn skipped(&self) -> Skipped {
        self.skipped
    }

    /// The next classic data frame, or `None` at the end of the log.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        loop {
            self.bytes.clear();
            if (&mut self.input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.bytes)? == 0 {
                return Ok(None);
            }
            self.line += 1;
            let line = self.line;
            if let Some((time, frame)) = self.parse().map_err(|problem| ReadError::Line { line, problem })? {
                return Ok(Some(Record { line, time, interface: &self.interface, frame }));
            }
        }
    }

    fn parse(&mut self) -> Result<Option<(Option<Duration>, Frame)>, SyntaxError> {
        if self.bytes.len() > MAX_LINE_BYTES {
            return Err(SyntaxError(format!(
                "longer than {MAX_LINE_BYTES} bytes; a candump log has one frame a line, ended by LF or CRLF"
            )));
        }
        let whole = str::from_utf8(&self.bytes)
            .map_err(|_| SyntaxError("not UTF-8 text; unpack the log, or save it as UTF-8".into()))?;
        let text = whole.trim_start_matches('\u{FEFF}').trim();
        if text.contains('\r') {
            return Err(SyntaxError("ends in CR alone; save the log with LF or CRLF line ends".into()));
        }
        if text.contains("\x1b[0m") {
            return Err(SyntaxError("holds colour codes; record it without `candump -c`".into()));
        }
        if text.is_empty() || text.starts_with('#') || text.starts_with("DROPCOUNT:") {
            return Ok(None);
        }
        let line = match parse_line(text) {
            Err(_) if self.below_error_frame && whole.starts_with('\t') => return Ok(None),
            line => line?,
        };
        self.below_error_frame = line.frame == AnyFrame::Error;
        match line.frame {
            AnyFrame::Data(frame) => {
                line.interface.clone_into(&mut self.interface);
                return Ok(Some((line.time, frame)));
            }
            AnyFrame::Remote => self.skipped.remote += 1,
            AnyFrame::Fd => self.skipped.fd += 1,
            AnyFrame::Error => self.skipped.error += 1,
        }
        Ok(None)
    }
}
