//! A mistake in a user's file, and showing their text safely.

use std::fmt::Display;

/// A mistake at a line of a file; the caller adds the file.
#[derive(Debug)]
pub struct Mistake {
    line: usize,
    message: String,
}

impl Mistake {
    pub fn at(line: usize, message: impl Display) -> Mistake {
        Mistake { line, message: message.to_string() }
    }

    /// The message, after `file:line:`.
    pub fn in_file(self, source: &str) -> String {
        format!("{source}:{}: {}", self.line, printable(&self.message))
    }
}

/// A user's text with its control characters escaped, so that it is one harmless line on a terminal or in XML.
pub fn printable(text: &str) -> String {
    let mut line = String::new();
    for letter in text.chars() {
        if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            line.extend(letter.escape_default())
        } else {
            line.push(letter)
        }
    }
    line
}

/// A user's text, with an apostrophe before it if a spreadsheet would take it for a formula.
pub fn spreadsheet_text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

/// The start of a line, counted from 1, for an error message. What would be invisible is spelled out.
pub(crate) fn excerpt(text: &str, line: usize) -> String {
    let letters = text.lines().nth(line - 1).unwrap_or_default().trim_matches([' ', '\t']).chars().take(120);
    let shown = |it: char| if it.is_ascii_graphic() { it.to_string() } else { it.escape_debug().to_string() };
    letters.map(shown).collect()
}
