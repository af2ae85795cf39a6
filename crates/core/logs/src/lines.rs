//! What the text formats share: one line in memory at a time.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use acnet_can::candump::SyntaxError;

use crate::entry::{Entry, Interface};
use crate::unpack::Input;
use crate::{Place, ReadError};

/// Room for a CAN XL frame, or for an Ethernet packet among the events of an ASC log.
const MAX_LINE_BYTES: usize = 64 * 1024;

/// The grammar of a text format.
pub(crate) trait LineParser {
    /// `line` is not blank, and has no space at its end. `None` is for a header or a comment.
    fn parse(&mut self, line: &str, interface: &mut Interface) -> Result<Option<Entry>, SyntaxError>;

    /// Whether the log has said that each time counts from the one before.
    fn has_relative_times(&self) -> bool {
        false
    }
}

pub(crate) struct Lines<'a> {
    input: Input<'a>,
    parser: Box<dyn LineParser>,
    bytes: Vec<u8>,
    number: u64,
    /// The rest of a line that is too long is read only if the caller goes on.
    is_inside_line: bool,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(input: Input<'a>, parser: impl LineParser + 'static) -> Self {
        Lines { input, parser: Box::new(parser), bytes: Vec::new(), number: 0, is_inside_line: false }
    }

    pub(crate) fn place(&self) -> Place {
        Place::Line(self.number)
    }

    pub(crate) fn has_relative_times(&self) -> bool {
        self.parser.has_relative_times()
    }

    /// The latest line. Bytes that are not UTF-8 do no harm in a comment, and are no part of any frame.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(trimmed(&self.bytes))
    }

    pub(crate) fn next_entry(&mut self, interface: &mut Interface) -> Result<Option<Entry>, ReadError> {
        while self.read_line()? {
            let bytes = trimmed(&self.bytes);
            if memchr::memchr(b'\r', bytes.trim_ascii_start()).is_some() {
                return Err(self.bad("ends in CR alone; save the log with LF or CRLF line ends".into()));
            }
            if self.is_inside_line {
                return Err(self.bad(format!("longer than {} KiB", MAX_LINE_BYTES / 1024)));
            }
            let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
            match text.trim_end() {
                "" => {}
                line => match self.parser.parse(line, interface) {
                    Ok(None) => {}
                    Ok(entry) => return Ok(entry),
                    Err(problem) => return Err(self.bad(self.explain(problem))),
                },
            }
        }
        Ok(None)
    }

    fn read_line(&mut self) -> Result<bool, ReadError> {
        if self.is_inside_line {
            self.input.skip_until(b'\n')?;
        }
        self.bytes.clear();
        let len = (&mut self.input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.bytes)?;
        self.is_inside_line = len > MAX_LINE_BYTES && !self.bytes.ends_with(b"\n");
        self.number += 1;
        Ok(len > 0)
    }

    /// The deeper cause of a problem, if there is one.
    fn explain(&self, problem: SyntaxError) -> String {
        match str::from_utf8(&self.bytes) {
            _ if self.bytes.contains(&0) => "holds binary data, and not text".into(),
            Err(_) => "not UTF-8 text".into(),
            Ok(text) if text.contains("\x1b[0m") => {
                "holds colour codes; record it without `candump -c`".into()
            }
            Ok(_) => problem.to_string(),
        }
    }

    fn bad(&self, problem: String) -> ReadError {
        ReadError::Bad { place: self.place(), problem }
    }
}

/// Logs that were joined can have a byte order mark on any line.
fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii_end()
}
