//! What the text formats share: each line is parsed, or is bad for a reason.

use acnet_can::candump::{Content, SyntaxError};

use crate::entry::Entry;
use crate::lines::{Ending, Lines, MAX_LINE_BYTES};
use crate::unpack::Input;
use crate::{Place, ReadError};

/// The grammar of a text format.
pub(crate) trait LineParser {
    /// `line` is not blank, and has no space at its end. Returns whether it has filled `entry`,
    /// which a header or a comment does not.
    fn parse(&mut self, line: &str, entry: &mut Entry) -> Result<bool, SyntaxError>;

    /// Whether the log has said that each time counts from the one before.
    fn has_relative_times(&self) -> bool {
        false
    }
}

pub(crate) struct TextLog<'a> {
    lines: Lines<'a>,
    parser: Box<dyn LineParser>,
    line_number: u64,
}

impl<'a> TextLog<'a> {
    pub(crate) fn new(input: Input<'a>, parser: impl LineParser + 'static) -> Self {
        TextLog { lines: Lines::new(input), parser: Box::new(parser), line_number: 0 }
    }

    pub(crate) fn place(&self) -> Place {
        Place::Line(self.line_number)
    }

    pub(crate) fn has_relative_times(&self) -> bool {
        self.parser.has_relative_times()
    }

    pub(crate) fn line(&self) -> &str {
        self.lines.line()
    }

    /// Returns `false` at the end of the log.
    #[inline]
    pub(crate) fn read_entry(&mut self, entry: &mut Entry) -> Result<bool, ReadError> {
        while let Some(ending) = self.lines.advance()? {
            self.line_number += 1;
            let line = self.lines.line();
            let problem = match ending {
                Ending::CarriageReturns => "ends in CR alone; save the log with LF or CRLF line ends".into(),
                Ending::OutOfSight => format!("longer than {} KiB", MAX_LINE_BYTES / 1024),
                _ if line.is_empty() => continue,
                Ending::EndOfFile if ends_inside_byte(&mut *self.parser, line) => {
                    "the file ends in the middle of a byte".into()
                }
                _ => match self.parser.parse(line, entry) {
                    Ok(false) => continue,
                    Ok(true) => return Ok(true),
                    // Such as a line of no-break spaces.
                    Err(_) if line.trim().is_empty() => continue,
                    Err(problem) => explain(line, problem),
                },
            };
            return Err(ReadError::Bad { place: self.place(), problem });
        }
        Ok(false)
    }
}

/// The deeper cause of a problem, if there is one.
fn explain(line: &str, problem: SyntaxError) -> String {
    match line {
        _ if line.contains('\0') => "holds binary data, and not text".into(),
        _ if line.contains(char::REPLACEMENT_CHARACTER) => "not UTF-8 text".into(),
        _ if line.contains("\x1b[0m") => "holds colour codes; record it without `candump -c`".into(),
        _ => problem.to_string(),
    }
}

/// Whether one more digit would change the frame's data, as when a logger lost power after `A1 0`.
fn ends_inside_byte(parser: &mut dyn LineParser, line: &str) -> bool {
    let mut data = |line: &str| {
        let mut entry = Entry::default();
        match (parser.parse(line, &mut entry), entry.content) {
            (Ok(true), Some(Content::Frame(frame))) => Some(frame.data().to_vec()),
            _ => None,
        }
    };
    data(&format!("{line}F")).is_some_and(|longer| Some(longer) != data(line))
}
