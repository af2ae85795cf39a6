//! PEAK's text format, TRC.

use std::time::Duration;

use acnet_can::candump::{Content, SyntaxError, parse_seconds};
use acnet_can::{FdFlags, fd_length};

use crate::entry::Entry;
use crate::fields::{self, CLASSIC_BYTES, DECIMAL, Data, HEX, number};
use crate::text::LineParser;
use crate::words::Words;

/// A start time counts days from 1899-12-30.
const DAYS_BEFORE_1970: f64 = 25_569.0;
const SECONDS_A_DAY: f64 = 86_400.0;
/// In version 1.0, which has no column of types, the identifier of a line about the state of the bus.
const STATUS_ID: &str = "FFFFFFFF";

pub(crate) struct Parser {
    /// The columns before the data, by the letters that `$COLUMNS` gives them from version 2.0 on.
    columns: Vec<u8>,
    start_since_1970: Duration,
}

impl Default for Parser {
    /// Version 1.0 does not name itself.
    fn default() -> Self {
        Parser { columns: b"NOIL".to_vec(), start_since_1970: Duration::ZERO }
    }
}

/// The words of a line before its data. One that has no column is empty.
#[derive(Default)]
struct Row<'a> {
    offset_ms: &'a str,
    kind: &'a str,
    bus: Option<&'a str>,
    id: &'a str,
    length: &'a str,
    /// Whether `length` is a code, and not a number of bytes.
    is_length_code: bool,
}

impl LineParser for Parser {
    fn parse(&mut self, line: &str, entry: &mut Entry) -> Result<bool, SyntaxError> {
        if let Some(comment) = line.trim_start().strip_prefix(';') {
            return self.read_keyword(comment).map(|()| false);
        }
        let (mut words, mut row) = (Words::new(line), Row::default());
        for (column, word) in self.columns.iter().zip(&mut words) {
            match column {
                b'O' => row.offset_ms = word,
                b'T' => row.kind = word,
                b'B' => row.bus = Some(word),
                b'I' => row.id = word,
                b'L' | b'l' => (row.length, row.is_length_code) = (word, *column == b'L'),
                _ => {}
            }
        }
        let offset = parse_seconds(row.offset_ms)
            .ok_or_else(|| SyntaxError::expected("a line with a time in milliseconds", line.trim_start()))?;
        entry.set_time(self.start_since_1970.saturating_add(offset / 1000));
        entry.content = row.content(words)?;
        if let Some(Content::Frame(_)) = entry.content {
            let bus = row.bus.unwrap_or("1");
            entry.interface.set_from_one(
                number(bus, DECIMAL).ok_or_else(|| SyntaxError::expected("a bus's number", bus))?,
            );
        }
        Ok(true)
    }
}

impl Parser {
    fn read_keyword(&mut self, comment: &str) -> Result<(), SyntaxError> {
        let Some((keyword, value)) = comment.split_once('=') else { return Ok(()) };
        let value = value.trim_end_matches(';').trim();
        match keyword.trim() {
            "$FILEVERSION" => {
                let columns = columns_of_version(value)
                    .ok_or_else(|| SyntaxError::expected("a version from 1.0 to 3.0", value))?;
                *self = Parser { columns: columns.into(), ..Parser::default() };
            }
            "$COLUMNS" => {
                self.columns =
                    value.bytes().filter(u8::is_ascii_alphabetic).take_while(|&it| it != b'D').collect();
            }
            "$STARTTIME" => {
                self.start_since_1970 = start_time(value)
                    .ok_or_else(|| SyntaxError::expected("a start time in days, such as 45000.5", value))?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn columns_of_version(version: &str) -> Option<&'static str> {
    match version {
        "1.0" => Some("NOIL"),
        "1.1" => Some("NOTIL"),
        "1.2" => Some("NOBTIL"),
        "1.3" => Some("NOBTIRL"),
        "2.0" => Some("NOTIdl"),
        "2.1" | "3.0" => Some("NOTBIdRL"),
        _ => None,
    }
}

/// PEAK's converter writes 0 when it knows no date. Times then count from the start of the log.
fn start_time(days: &str) -> Option<Duration> {
    let days: f64 = days.replace(',', ".").parse().ok().filter(|days: &f64| days.is_finite())?;
    let micros = (days - DAYS_BEFORE_1970).max(0.0) * SECONDS_A_DAY * 1e6;
    Some(Duration::from_micros(micros.round() as u64))
}

impl Row<'_> {
    fn content(&self, mut words: Words) -> Result<Option<Content>, SyntaxError> {
        let fd = |switches_bit_rate, is_error_passive| Some(FdFlags { switches_bit_rate, is_error_passive });
        let fd_flags = match self.kind {
            "" if self.id == STATUS_ID => return Ok(None),
            "" if words.take_if("ERROR") => return Ok(Some(Content::ErrorFrame)),
            "" | "Rx" | "Tx" | "DT" | "RR" => None,
            "FD" => fd(false, false),
            "FB" => fd(true, false),
            "FE" => fd(false, true),
            "BI" => fd(true, true),
            "Error" | "ER" => return Ok(Some(Content::ErrorFrame)),
            "XL" => return Ok(Some(Content::CanXl)),
            // The state of the bus, its error counters, a user's note, and what only version 3.0 logs.
            "Warng" | "ST" | "EC" | "EV" | "PE" | "OF" | "EN" => return Ok(None),
            unknown => return Err(SyntaxError::expected("a type of message, such as Rx or DT", unknown)),
        };
        let id = number(self.id, HEX).and_then(|raw| fields::id(raw, self.id.len() > 4));
        let id = id.ok_or_else(|| fields::bad_id(self.id))?;
        let len = self
            .len(fd_flags.is_some())
            .ok_or_else(|| SyntaxError::expected("a frame's length", self.length))?;
        let frame = if words.take_if("RTR") || self.kind == "RR" {
            fields::remote_frame(id, len)
        } else {
            Data::from_words(&mut words, len, HEX)?.frame(id, fd_flags)
        };
        match words.next() {
            Some(word) => Err(SyntaxError::expected(&format!("the end of the line after {len} bytes"), word)),
            None => Ok(Some(Content::Frame(frame))),
        }
    }

    fn len(&self, is_fd: bool) -> Option<usize> {
        let length = self.length.parse().ok()?;
        match (is_fd, self.is_length_code) {
            (true, true) => fd_length(length),
            (true, false) => Some(length),
            (false, _) => Some(length.min(CLASSIC_BYTES)),
        }
    }
}
