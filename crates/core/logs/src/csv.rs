//! The tables of SavvyCAN (GVRET) and of python-can. Their headers tell them apart.

use std::time::Duration;

use acnet_can::candump::{Content, SyntaxError, parse_seconds};
use acnet_can::{Id, MAX_FD_BYTES};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use csv_core::{ReadRecordResult, ReaderBuilder};

use crate::entry::Entry;
use crate::fields::{self, CLASSIC_BYTES, DECIMAL, Data, HEX, number};
use crate::text::LineParser;

/// A spreadsheet may have saved the table with any of them.
const DELIMITERS: [u8; 3] = *b",;\t";
/// Room for a CAN FD frame with a cell for each byte, and for a user's remarks.
const MAX_CELLS: usize = 128;
const MAX_ROW_BYTES: usize = 4096;

pub(crate) fn is_header(line: &str) -> bool {
    Table::from_header(line).is_some()
}

#[derive(Default)]
pub(crate) struct Parser {
    table: Option<Table>,
}

impl LineParser for Parser {
    fn parse(&mut self, line: &str, entry: &mut Entry) -> Result<bool, SyntaxError> {
        // Excel takes the delimiter from a first line such as `sep=;`.
        if line.strip_prefix("sep=").unwrap_or(line).bytes().all(|byte| DELIMITERS.contains(&byte)) {
            return Ok(false);
        }
        let outcome = match &mut self.table {
            Some(table) => table.read_row(line, entry),
            None => Err(SyntaxError::expected("the header of SavvyCAN's or python-can's CSV", line)),
        };
        // Tables that were joined have several headers.
        outcome.map(|()| true).or_else(|problem| {
            self.table = Some(Table::from_header(line).ok_or(problem)?);
            Ok(false)
        })
    }
}

struct Table {
    splitter: Splitter,
    columns: Columns,
}

/// Where each field is, counted from 0.
struct Columns {
    time: usize,
    id: usize,
    extended: usize,
    length: usize,
    data: usize,
    dialect: Dialect,
}

enum Dialect {
    /// Times in microseconds, and a cell in hex for each byte.
    SavvyCan { bus: usize },
    /// Times in seconds, and the data in base64.
    PythonCan { remote: usize, error: usize },
}

impl Table {
    fn from_header(line: &str) -> Option<Table> {
        let delimiter = line.bytes().find(|byte| DELIMITERS.contains(byte))?;
        let mut splitter = Splitter::new(delimiter);
        let columns = Columns::from_header(&splitter.split(line)?)?;
        Some(Table { splitter, columns })
    }

    fn read_row(&mut self, line: &str, entry: &mut Entry) -> Result<(), SyntaxError> {
        let row = self.splitter.split(line).ok_or_else(|| SyntaxError::expected("a row of a table", line))?;
        match self.columns.dialect {
            Dialect::SavvyCan { bus } => {
                self.columns.read_savvycan(&row, entry)?;
                entry.interface.set_from_zero(row.read(bus, "a bus's number", |cell| number(cell, DECIMAL))?);
            }
            Dialect::PythonCan { remote, error } => {
                self.columns.read_python_can(&row, row.flag(remote)?, row.flag(error)?, entry)?;
                entry.interface.set_from_zero(0);
            }
        }
        Ok(())
    }
}

impl Columns {
    fn from_header(header: &Row) -> Option<Columns> {
        let column =
            |name| (0..header.ends.len()).find(|&place| header.cell(place).eq_ignore_ascii_case(name));
        let (names, dialect) = match column("bus") {
            Some(bus) if column("d1").is_some() => {
                (["time stamp", "id", "extended", "len", "d1"], Dialect::SavvyCan { bus })
            }
            _ => (
                ["timestamp", "arbitration_id", "extended", "dlc", "data"],
                Dialect::PythonCan { remote: column("remote")?, error: column("error")? },
            ),
        };
        let [time, id, extended, length, data] = names.map(column);
        // The bytes are read from left to right, so they must lie that way.
        let is_in_order =
            |(byte, name)| column(name).is_none_or(|place| Some(place) == data.map(|it| it + byte));
        let bytes = ["d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8"];
        bytes.into_iter().enumerate().all(is_in_order).then_some(())?;
        Some(Columns { time: time?, id: id?, extended: extended?, length: length?, data: data?, dialect })
    }

    fn read_savvycan(&self, row: &Row, entry: &mut Entry) -> Result<(), SyntaxError> {
        let micros = row.read(self.time, "a time in whole microseconds", |cell| cell.parse().ok())?;
        let (id, len) = (self.id(row)?, self.length(row)?);
        let data = Data::read(&mut (self.data..).map(|place| row.cell(place)), len, HEX)?;
        entry.set_time(Duration::from_micros(micros));
        entry.content = Some(Content::Frame(data.frame(id, None)));
        Ok(())
    }

    fn read_python_can(
        &self,
        row: &Row,
        is_remote: bool,
        is_error: bool,
        entry: &mut Entry,
    ) -> Result<(), SyntaxError> {
        let time = row.read(self.time, "a time in seconds, such as 12.345678", parse_float_seconds)?;
        let content = if is_error {
            Content::ErrorFrame
        } else if is_remote {
            Content::Frame(fields::remote_frame(self.id(row)?, self.length(row)?))
        } else {
            // Above 8 the length may be a code or a number of bytes, so the data decide.
            let least = self.length(row)?.min(CLASSIC_BYTES);
            let data = row.read(self.data, "as many bytes as its dlc, in base64", |cell| {
                let mut bytes = [0; MAX_FD_BYTES];
                let len = BASE64_STANDARD.decode_slice(cell, &mut bytes).ok().filter(|&len| len >= least)?;
                Data::filled(&bytes, len)
            })?;
            Content::Frame(data.frame(self.id(row)?, None))
        };
        entry.set_time(time);
        entry.content = Some(content);
        Ok(())
    }

    fn id(&self, row: &Row) -> Result<Id, SyntaxError> {
        let (cell, is_extended) = (row.cell(self.id), row.flag(self.extended)?);
        let digits = cell.strip_prefix("0x").or(cell.strip_prefix("0X")).unwrap_or(cell);
        number(digits, HEX).and_then(|raw| fields::id(raw, is_extended)).ok_or_else(|| fields::bad_id(cell))
    }

    fn length(&self, row: &Row) -> Result<usize, SyntaxError> {
        row.read(self.length, "a frame's length", |cell| cell.parse().ok())
    }
}

/// Python writes a small time as `5e-05`. A large one in that form was rounded by a spreadsheet.
fn parse_float_seconds(cell: &str) -> Option<Duration> {
    let small = || cell.parse().ok().filter(|&seconds| seconds < 1.0);
    parse_seconds(cell).or_else(|| Duration::try_from_secs_f64(small()?).ok())
}

/// Splits lines into cells, without allocating.
struct Splitter {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

struct Row<'a> {
    /// The cells, with nothing between them.
    text: &'a str,
    ends: &'a [usize],
}

impl Splitter {
    fn new(delimiter: u8) -> Splitter {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Splitter { reader, text: vec![0; MAX_ROW_BYTES], ends: vec![0; MAX_CELLS] }
    }

    /// `None` if the row is too long.
    fn split(&mut self, line: &str) -> Option<Row<'_>> {
        self.reader.reset();
        let (result, _, len, cells) =
            self.reader.read_record(line.as_bytes(), &mut self.text, &mut self.ends);
        // No input is the end of the input, which ends the last cell.
        let (end, ..) = self.reader.read_record(&[], &mut [], &mut self.ends[cells..]);
        if (result, end) != (ReadRecordResult::InputEmpty, ReadRecordResult::Record) {
            return None;
        }
        Some(Row { text: str::from_utf8(&self.text[..len]).ok()?, ends: self.ends.get(..=cells)? })
    }
}

impl<'a> Row<'a> {
    /// Empty past the last one.
    #[inline]
    fn cell(&self, place: usize) -> &'a str {
        let Some(&end) = self.ends.get(place) else { return "" };
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.get(start..end).unwrap_or_default().trim_ascii()
    }

    fn read<T>(&self, place: usize, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, SyntaxError> {
        let cell = self.cell(place);
        parse(cell).ok_or_else(|| SyntaxError::expected(what, cell))
    }

    #[inline]
    fn flag(&self, place: usize) -> Result<bool, SyntaxError> {
        self.read(place, "true or false, or 1 or 0", |cell| match cell {
            _ if cell == "0" || cell.eq_ignore_ascii_case("false") => Some(false),
            _ if cell == "1" || cell.eq_ignore_ascii_case("true") => Some(true),
            _ => None,
        })
    }
}
