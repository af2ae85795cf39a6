//! Drive cycles: CSV files with a `time_s` column, and one column for each value.

use acnet_control::Millis;
use acnet_model::ValueId;
use acnet_model::{Access, Value};
use csv::{ReaderBuilder, StringRecord, Trim};

use crate::scenario::{Column, MAX_DURATION};
use crate::values::{with_access, writable};
use acnet_text::Mistake;

const TIME: &str = "time_s";
const DECIMAL_COMMA: &str = "write decimals with a point, as in 12.5, and no thousands separator";

enum Heading {
    Time,
    Value {
        id: ValueId,
        points: Vec<(Millis, Value)>,
    },
    /// Spreadsheets save the empty columns around a table.
    Blank,
}

pub(super) fn parse(text: &str) -> Result<Vec<Column>, Mistake> {
    let mut rows = rows(text);
    let empty =
        || Mistake::at(1, format!("the file is empty; it needs a header such as {TIME},driver.speed_kph"));
    let (header_line, header) = rows.next().ok_or_else(empty)??;
    let mut headings = headings(&header).map_err(|cause| Mistake::at(header_line, cause))?;
    let mut last_time = None;
    for row in rows {
        let (line, cells) = row?;
        read_row(&cells, &mut headings, &mut last_time).map_err(|cause| Mistake::at(line, cause))?;
    }
    let columns = headings.into_iter().filter_map(|heading| match heading {
        Heading::Value { id, points } if points.is_empty() => {
            Some(Err(Mistake::at(header_line, format!("no row has a value for {}", id.name))))
        }
        Heading::Value { id, points } => Some(Ok(Column { id, points: points.into() })),
        _ => None,
    });
    columns.collect()
}

/// Whether a text has the header of a drive cycle, even one with a mistake: the time, and a group of values
/// that can be set, such as `driver.`. A run's own CSV has one too.
pub fn is_drive_cycle(text: &str) -> bool {
    let header = text.lines().map(str::to_ascii_lowercase).find(|line| line.contains(TIME));
    let mut groups = with_access(Access::Set).filter_map(|spec| spec.name.split_inclusive('.').next());
    header.is_some_and(|header| groups.any(|group| header.contains(group)))
}

/// Each row that has something in it, with its line.
fn rows(text: &str) -> impl Iterator<Item = Result<(usize, StringRecord), Mistake>> {
    let reader =
        ReaderBuilder::new().has_headers(false).flexible(true).trim(Trim::All).from_reader(text.as_bytes());
    // The reader's own count of lines is that of the end of the row before, so it misses empty lines.
    let (mut line, mut counted) = (1, 0);
    let rows = reader.into_records().map(move |row| {
        let row = row.map_err(|cause| Mistake::at(line, cause))?;
        let rest = &text[row.position().map_or(counted, |position| position.byte() as usize)..];
        let start = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].replace("\r\n", "\n").matches(['\r', '\n']).count();
        counted = start;
        Ok((line, row))
    });
    rows.filter(|row| !matches!(row, Ok((_, cells)) if cells.iter().all(str::is_empty)))
}

fn headings(header: &StringRecord) -> Result<Vec<Heading>, String> {
    for (separator, name) in [(';', "semicolons"), ('\t', "tabs"), ('|', "bars")] {
        if header.iter().any(|cell| cell.contains(separator)) {
            return Err(format!(
                "the cells are separated by {name}; separate them by commas, and {DECIMAL_COMMA}"
            ));
        }
    }
    if !header.iter().any(|cell| cell.eq_ignore_ascii_case(TIME)) {
        let first: String =
            header.iter().find(|cell| !cell.is_empty()).unwrap_or_default().chars().take(60).collect();
        return Err(format!(
            "the first row must be the header, such as {TIME},driver.speed_kph, with no title above it; \
             this one starts with `{first}` and has no `{TIME}`"
        ));
    }
    let mut headings = Vec::new();
    for (place, name) in header.iter().enumerate() {
        if !name.is_empty() && header.iter().take(place).any(|earlier| earlier.eq_ignore_ascii_case(name)) {
            return Err(format!("the column {name} stands twice"));
        }
        headings.push(match name {
            "" => Heading::Blank,
            _ if name.eq_ignore_ascii_case(TIME) => Heading::Time,
            _ => {
                let id = writable(name, Access::Set)
                    .map_err(|cause| format!("each column is a value to set, but {cause}"))?;
                Heading::Value { id, points: Vec::new() }
            }
        });
    }
    if !headings.iter().any(|heading| matches!(heading, Heading::Value { .. })) {
        return Err(format!("the header names no value beside {TIME}, such as driver.speed_kph"));
    }
    Ok(headings)
}

fn read_row(
    cells: &StringRecord,
    headings: &mut [Heading],
    last_time: &mut Option<Millis>,
) -> Result<(), String> {
    let is_named = |place: usize| headings.get(place).is_some_and(|it| !matches!(it, Heading::Blank));
    if let Some((_, cell)) = cells.iter().enumerate().find(|(place, it)| !it.is_empty() && !is_named(*place))
    {
        return Err(format!(
            "`{cell}` is in a column that has no name; if that is a decimal comma, {DECIMAL_COMMA}"
        ));
    }
    if (cells.len()..headings.len()).any(is_named) {
        return Err(format!("this row has {} of the header's {} cells", cells.len(), headings.len()));
    }
    let time_cell = cells.iter().zip(&*headings).find(|(_, heading)| matches!(heading, Heading::Time));
    let time = time(time_cell.map_or("", |(cell, _)| cell))?;
    if let Some(last) = last_time.replace(time).filter(|last| *last >= time) {
        let (time, last) = (time.seconds(), last.seconds());
        return Err(format!(
            "{TIME} must rise by 0.001 or more from row to row, but {time} comes after {last}"
        ));
    }
    for (cell, heading) in cells.iter().zip(headings).filter(|(cell, _)| !cell.is_empty()) {
        if let Heading::Value { id, points } = heading {
            points.push((time, id.parse(cell).map_err(|cause| with_comma_hint(cause.to_string(), cell))?));
        }
    }
    Ok(())
}

fn time(cell: &str) -> Result<Millis, String> {
    let most = MAX_DURATION.seconds();
    let seconds = cell.parse().ok().filter(|seconds| (0.0..=most).contains(seconds));
    let mistake =
        || with_comma_hint(format!("{TIME} is a number of seconds from 0 to {most}, not `{cell}`"), cell);
    seconds.map(Millis::from_seconds).ok_or_else(mistake)
}

fn with_comma_hint(cause: String, cell: &str) -> String {
    if cell.contains(',') {
        format!("{cause}; that looks like a decimal comma: {DECIMAL_COMMA}")
    } else {
        cause
    }
}
