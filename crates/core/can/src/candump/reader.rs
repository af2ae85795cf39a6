//! Streams the frames of a log of any size.

use std::io::{self, BufRead, Read};
use std::time::Duration;

use crate::Frame;

use super::line::parse_line;
use super::notation::SyntaxError;

/// Four times the longest line that candump writes for a CAN FD frame.
const MAX_LINE_BYTES: usize = 2048;

/// A frame of a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Record<'a> {
    /// Counted from 1.
    pub line: u64,
    /// The screen format may have none.
    pub time: Option<Duration>,
    pub interface: &'a str,
    pub frame: Frame,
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
    error_frames: u64,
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
            error_frames: 0,
            below_error_frame: false,
        }
    }

    /// How many it has passed over so far.
    pub fn error_frames(&self) -> u64 {
        self.error_frames
    }

    /// The next frame, or `None` at the end of the log.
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
        self.below_error_frame = line.frame.is_none();
        self.error_frames += u64::from(self.below_error_frame);
        line.interface.clone_into(&mut self.interface);
        Ok(line.frame.map(|frame| (line.time, frame)))
    }
}
