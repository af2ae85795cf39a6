//! candump's log and screen formats.

use acnet_can::candump::{Content, SyntaxError, parse_line};

use crate::entry::Entry;
use crate::text::LineParser;

#[derive(Default)]
pub(crate) struct Parser {
    /// `candump -e` explains an error frame in the lines below it, each starting with a tab.
    is_below_error_frame: bool,
}

impl LineParser for Parser {
    fn parse(&mut self, whole: &str, entry: &mut Entry) -> Result<bool, SyntaxError> {
        let text = whole.trim();
        if text.starts_with('#') || text.starts_with("DROPCOUNT:") {
            return Ok(false);
        }
        let line = match parse_line(text) {
            Err(_) if self.is_below_error_frame && whole.starts_with('\t') => return Ok(false),
            line => line?,
        };
        if !line.interface.is_ascii() && line.interface.contains(char::REPLACEMENT_CHARACTER) {
            return Err(SyntaxError::expected("the name of an interface", line.interface));
        }
        self.is_below_error_frame = matches!(line.content, Content::ErrorFrame);
        entry.interface.set_name(line.interface);
        (entry.time, entry.content) = (line.time, Some(line.content));
        Ok(true)
    }
}
