//! A text as rows of cells, by whichever separator its numbers show.

use acnet_text::Mistake;
use csv::{ReaderBuilder, Trim};

use super::number::is_number;

/// The header must be among these first rows, and they show the separator.
const TOP_ROWS: usize = 200;
/// More than a spreadsheet has. A file of nothing but commas would take a hundred times its size in memory.
const MOST_CELLS: usize = 20_000;

#[derive(Debug, Clone)]
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
}

impl Row {
    pub(super) fn cell(&self, place: usize) -> &str {
        self.cells.get(place).map_or("", String::as_str)
    }

    /// The cells that are not empty, with their places.
    pub(super) fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub(super) fn count_numbers(&self) -> usize {
        self.filled().filter(|(_, cell)| is_number(cell)).count()
    }

    pub(super) fn text(&self) -> String {
        self.filled().map(|(_, cell)| cell).collect::<Vec<_>>().join(" ")
    }

    /// A spreadsheet's `#N/A` is none.
    pub(super) fn is_comment(&self) -> bool {
        self.text().starts_with("# ")
    }
}

/// Whether another separator shows in a cell, as when `0,5;1,5` is cut at its commas.
fn is_cut_wrongly(cell: &str) -> bool {
    let pieces: Vec<_> = cell.split([';', '|', '\t', ' ']).filter(|piece| !piece.is_empty()).collect();
    cell.trim_matches([',', ';', '|']) != cell || (pieces.len() > 1 && pieces.into_iter().all(is_number))
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sheet<'a> {
    text: &'a str,
    separator: char,
}

impl<'a> Sheet<'a> {
    /// With the separator that sets the most numbers apart. A header cannot tell: `Time, s;Speed, mph` has two.
    pub(super) fn of(text: &'a str) -> Sheet<'a> {
        let by = |separator| Sheet { text, separator };
        // Of equals the last is taken, since a comma may also be a decimal mark.
        let scored = [',', ' ', '|', ';', '\t'].map(|separator| (by(separator).score(), by(separator)));
        let best = scored.into_iter().filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score);
        best.map_or(by(','), |(_, sheet)| sheet)
    }

    fn score(self) -> usize {
        let counts = |row: &Row| {
            row.filled().count() > 1
                && !row.filled().any(|(_, cell)| is_cut_wrongly(cell))
                // Any remark has spaces.
                && (!self.is_spaced() || is_number(row.cell(0)))
        };
        self.top().iter().filter(|row| counts(row)).map(Row::count_numbers).sum()
    }

    pub(super) fn has_commas(self) -> bool {
        self.separator == ','
    }

    pub(super) fn is_spaced(self) -> bool {
        self.separator == ' '
    }

    pub(super) fn top(self) -> Vec<Row> {
        self.rows().take(TOP_ROWS).map_while(Result::ok).collect()
    }

    /// The text of a line, counted from 1.
    pub(super) fn line(self, line: usize) -> &'a str {
        let mut lines = self.text.split("\r\n").flat_map(|part| part.split(['\r', '\n']));
        lines.nth(line - 1).unwrap_or_default()
    }

    /// Each row that has something in it.
    pub(super) fn rows(self) -> impl Iterator<Item = Result<Row, Mistake>> {
        let Sheet { text, separator } = self;
        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator as u8);
        // The reader's own count of lines is that of the end of the row before, so it misses empty lines.
        let (mut line, mut counted) = (1, 0);
        let rows = reader.from_reader(text.as_bytes()).into_records().map(move |record| {
            let record = record.map_err(|cause| Mistake::at(line, cause))?;
            let rest = &text[record.position().map_or(counted, |position| position.byte() as usize)..];
            let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
            line += text[counted..start].replace("\r\n", "\n").matches(['\r', '\n']).count();
            counted = start;
            if record.len() > MOST_CELLS {
                return Err(Mistake::at(line, format!("this row is over the limit of {MOST_CELLS} cells")));
            }
            if record.iter().any(|cell| self.has_swallowed_a_row(cell)) {
                return Err(Mistake::at(
                    line,
                    "a quote opens in this row, and takes in the rows below; close it",
                ));
            }
            let cells = record.iter().filter(|cell| !(self.is_spaced() && cell.is_empty()));
            Ok(Row { line, cells: cells.map(str::to_owned).collect() })
        });
        rows.filter(|row| !matches!(row, Ok(row) if row.filled().next().is_none()))
    }

    /// A quoted remark may have several lines, but a stray quote would hide the rest of the cycle in one.
    fn has_swallowed_a_row(self, cell: &str) -> bool {
        let is_row = |line: &str| {
            let cells: Vec<_> = line.split(self.separator).map(|it| it.trim_matches([' ', '"'])).collect();
            cells.len() > 1 && cells.into_iter().any(is_number)
        };
        cell.split(['\r', '\n']).skip(1).any(is_row)
    }
}
