//! Drive cycles: tables with a time, and a road speed or other values to set.

mod body;
mod header;
mod heading;
mod meaning;
mod number;
mod plan;
mod sheet;
mod unit;
mod words;

use acnet_model::ValueId;
use acnet_text::Mistake;

use crate::scenario::Column;
use body::Body;
use header::Header;
use heading::Role;
use number::Marks;
use plan::{Plan, listed};
use sheet::Sheet;
pub(crate) use unit::SpeedUnit;

const EXAMPLE: &str = "`Time (s),Speed (mph)`";

/// What a `drive` step says.
#[derive(Debug, Clone, Copy)]
pub(super) struct Asked<'a> {
    pub(super) file: &'a str,
    pub(super) speed: Option<SpeedUnit>,
}

pub(super) struct Cycle {
    pub(super) columns: Vec<Column>,
    /// What was passed over, or taken for granted.
    pub(super) notes: Vec<String>,
}

pub(super) fn parse(text: &str, asked: Asked) -> Result<Cycle, Mistake> {
    // DOS ended its files with Ctrl-Z.
    let sheet = Sheet::of(text.trim_end_matches('\x1A'));
    let header = Header::find(sheet)?;
    let plan = Plan::of(&header, asked).map_err(|cause| Mistake::at(header.line, cause))?;
    let rows =
        || sheet.rows().skip(header.rows_taken).filter(|row| !matches!(row, Ok(row) if row.is_comment()));
    let mut body = Body::new(&header, &plan, Marks::new(sheet.has_commas()), rows().flatten());
    for row in rows() {
        let row = row?;
        body.read(&row).map_err(|cause| Mistake::at(row.line, cause))?;
    }
    let notes = plan.notes.iter().cloned().chain(unused_columns(&header, &plan, &body)).collect();
    let columns = plan.sources.iter().zip(body.points).map(|(source, points)| match points.is_empty() {
        true => Err(Mistake::at(header.line, format!("no row has a value for {}", source.id.name))),
        false => Ok(Column { id: source.id, points: points.into() }),
    });
    Ok(Cycle { columns: columns.collect::<Result<_, _>>()?, notes })
}

/// Whether a text begins as a drive cycle with a header does, even one with a mistake. A run's own CSV does too.
pub fn is_drive_cycle(text: &str) -> bool {
    let sheet = Sheet::of(text);
    let top = sheet.top();
    Header::written(sheet, &top)
        .is_some_and(|header| header.drives() && top.iter().any(|row| header.has_time_in(row)))
}

fn unused_columns(header: &Header, plan: &Plan, body: &Body) -> Option<String> {
    let named = header.headings.iter().enumerate().filter(|(_, heading)| heading.role != Role::Blank);
    let named = named.filter(|(place, _)| !plan.places().any(|read| read == *place));
    let unnamed: Vec<_> = body.unnamed.iter().map(|place| format!("column {}", place + 1)).collect();
    let names: Vec<_> = named.map(|(_, it)| &it.text).chain(&unnamed).map(String::as_str).collect();
    (!names.is_empty()).then(|| format!("these columns are not used: {}", listed(&names)))
}

fn speed_id() -> ValueId {
    acnet_catalog::named("driver.speed_kph").expect("every car has a driver")
}

/// The start of a user's text, for a message.
fn quoted(text: &str) -> String {
    format!("`{}`", text.trim().chars().take(60).collect::<String>())
}
