//! Reads ASC. Each event starts with its time, and the words after that tell its kind.
//!
//! Times count from the start of the measurement, as in python-can. The date is not read: it has no time
//! zone, and is in the language of the machine that wrote it.

use acnet_can::candump::{Content, SyntaxError, parse_seconds};
use acnet_can::{FdFlags, Id};

use super::OWN_MARK;
use crate::blf::wide_flags;
use crate::entry::Entry;
use crate::fields::{self, CLASSIC_BYTES, DECIMAL, Data, HEX, number};
use crate::text::LineParser;
use crate::words::Words;

/// Whether a line in lower case is one that only ASC has.
pub(crate) fn is_header(line: &str) -> bool {
    let is_date = line.starts_with("date ") && line.contains(':');
    is_date || ["base hex", "base dec", "begin triggerblock"].iter().any(|start| line.starts_with(start))
}

pub(crate) struct Parser {
    /// Of identifiers and data.
    radix: u32,
    has_relative_times: bool,
    is_own_log: bool,
}

impl Default for Parser {
    fn default() -> Self {
        Parser { radix: HEX, has_relative_times: false, is_own_log: false }
    }
}

impl LineParser for Parser {
    fn parse(&mut self, line: &str, entry: &mut Entry) -> Result<bool, SyntaxError> {
        let mut words = Words::new(line);
        let Some(time) = parse_seconds(words.word()) else {
            return self.read_header(line.trim_start()).map(|()| false);
        };
        entry.set_time(time);
        let channel;
        (channel, entry.content) = match words.word() {
            "" => return Err(SyntaxError::expected("an event after the time", "")),
            "CANXL" => (words.word(), Some(Content::CanXl)),
            "CANFD" => (words.word(), self.fd_event(words)?),
            word => (word, self.classic_event(word, words)?),
        };
        if entry.content.is_some() {
            let channel = number(channel, DECIMAL)
                .ok_or_else(|| SyntaxError::expected("a channel's number", channel))?;
            entry.interface.set_vector_channel(channel, self.is_own_log);
        }
        Ok(true)
    }

    fn has_relative_times(&self) -> bool {
        self.has_relative_times
    }
}

impl Parser {
    /// Any line without a time. Logs that were joined have several headers.
    fn read_header(&mut self, line: &str) -> Result<(), SyntaxError> {
        if line.starts_with("//") {
            self.is_own_log |= line == OWN_MARK;
            return Ok(());
        }
        match line.to_ascii_lowercase().split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["date", ..] => self.is_own_log = false,
            ["base", base @ ("hex" | "dec"), ref times @ ..] => {
                self.radix = if base == "hex" { HEX } else { DECIMAL };
                self.has_relative_times = times.contains(&"relative");
            }
            // SavvyCAN writes `no internal event logging`.
            [.., "internal", "events" | "event", "logged" | "logging"]
            | ["begin" | "end", "triggerblock", ..] => {}
            _ => return Err(SyntaxError::expected("a line such as `1.000000 1 35D Rx d 2 A1 00`", line)),
        }
        Ok(())
    }

    /// What follows the channel in `1 35D Rx d 2 A1 00`, `1 35D Rx r 2` or `1 ErrorFrame`.
    #[inline]
    fn classic_event(&self, channel: &str, mut words: Words) -> Result<Option<Content>, SyntaxError> {
        let [id, direction, kind] = [words.word(), words.word(), words.word()];
        let is_on_can = number(channel, DECIMAL).is_some();
        if is_on_can && (is_error_frame(id) || direction.eq_ignore_ascii_case("TxErr")) {
            return Ok(Some(Content::ErrorFrame));
        }
        if !is_direction(direction) {
            let is_damaged = is_on_can && !is_request(direction) && (id.is_empty() || self.id(id).is_some());
            return if is_damaged { Err(SyntaxError::expected("Rx or Tx", direction)) } else { Ok(None) };
        }
        let frame = match kind {
            "d" | "D" => {
                let (id, len) = (self.id_or_name(id, &words)?, self.length_code(words.word())?);
                Data::from_words(&mut words, len.min(CLASSIC_BYTES), self.radix)?.frame(id, None)
            }
            // Before version 8.5 it has no length.
            "r" | "R" => {
                let id = self.id_or_name(id, &words)?;
                fields::remote_frame(id, self.length_code(words.word()).unwrap_or(0))
            }
            _ if is_on_can => return Err(SyntaxError::expected("d for data, or r for remote", kind)),
            _ => return Ok(None),
        };
        Ok(Some(Content::Frame(frame)))
    }

    /// What follows the channel in `CANFD 1 Rx 35D [NAME] BRS ESI DLC LENGTH DATA… DURATION BITS FLAGS …`.
    fn fd_event(&self, mut words: Words) -> Result<Option<Content>, SyntaxError> {
        let [direction, id] = [words.word(), words.word()];
        match direction {
            _ if is_request(direction) => return Ok(None),
            _ if !is_direction(direction) => return Err(SyntaxError::expected("Rx or Tx", direction)),
            _ if is_error_frame(id) => return Ok(Some(Content::ErrorFrame)),
            _ => {}
        }
        let id = self.id(id).ok_or_else(|| fields::bad_id(id))?;
        let switches_bit_rate = bit(words.word()).or_else(|_name| bit(words.word()))?;
        let flags = FdFlags { switches_bit_rate, is_error_passive: bit(words.word())? };
        let (length_code, length) = (self.length_code(words.word())?, words.word());
        let len = length.parse().map_err(|_| SyntaxError::expected("a number of bytes", length))?;
        let data = Data::from_words(&mut words, len, self.radix)?;
        // A CAN FD channel logs its classic frames in this form too. Only the last field here tells them apart.
        let kind = words.nth(2).and_then(|word| number(word, HEX));
        let frame = if len == 0 && (length_code > 0 || kind.is_some_and(wide_flags::is_remote)) {
            fields::remote_frame(id, length_code)
        } else {
            let is_fd = flags != FdFlags::default() || kind.is_none_or(wide_flags::is_fd);
            data.frame(id, is_fd.then_some(flags))
        };
        Ok(Some(Content::Frame(frame)))
    }

    fn id(&self, word: &str) -> Option<Id> {
        parse_id(word, self.radix)
    }

    /// A log made with a database has names in the place of identifiers, and `ID = 861` in the `rest`. A name
    /// such as `ACC` could pass for hex.
    fn id_or_name(&self, word: &str, rest: &Words) -> Result<Id, SyntaxError> {
        let at_end = || parse_id(rest.clone().skip_while(|&word| word != "ID").nth(2)?, DECIMAL);
        let may_be_name = !word.starts_with(|first: char| first.is_ascii_digit());
        may_be_name.then(at_end).flatten().or_else(|| self.id(word)).ok_or_else(|| fields::bad_id(word))
    }

    /// Some programs write it in hex whatever the base.
    fn length_code(&self, word: &str) -> Result<usize, SyntaxError> {
        let code = number(word, self.radix).or_else(|| number(word, HEX));
        code.map(|code| code as usize).ok_or_else(|| SyntaxError::expected("a length code", word))
    }
}

/// An `x` at the end marks an extended one.
fn parse_id(word: &str, radix: u32) -> Option<Id> {
    let extended = word.strip_suffix(['x', 'X']);
    let digits = extended.unwrap_or(word);
    let raw = digits.strip_prefix("0x").map_or_else(|| number(digits, radix), |hex| number(hex, HEX));
    fields::id(raw?, extended.is_some())
}

fn bit(word: &str) -> Result<bool, SyntaxError> {
    match word {
        "0" => Ok(false),
        "1" => Ok(true),
        _ => Err(SyntaxError::expected("0 or 1, for BRS and for ESI", word)),
    }
}

fn is_direction(word: &str) -> bool {
    word.eq_ignore_ascii_case("Rx") || word.eq_ignore_ascii_case("Tx")
}

/// A frame that waits to be sent. It is logged again when it has been.
fn is_request(word: &str) -> bool {
    word.eq_ignore_ascii_case("TxRq")
}

fn is_error_frame(word: &str) -> bool {
    word.eq_ignore_ascii_case("ErrorFrame")
}
