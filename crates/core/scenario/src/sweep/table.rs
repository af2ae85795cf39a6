//! A sweep's table: one row for each point.

use acnet_model::{Value, ValueId};

use super::summary::{Statistic, Summary};
use crate::Outcome;
use crate::report::table::push_cell;

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Point(usize),
    Text(String),
    Value(ValueId, Value),
    /// It has a fraction even where its value has none. `None` if that was never known.
    Mean(Option<f64>),
}

impl Cell {
    pub(super) fn in_csv(&self) -> String {
        match self {
            Cell::Point(point) => point.to_string(),
            Cell::Text(text) => as_text(text),
            Cell::Mean(mean) => mean.map(|mean| mean.to_string()).unwrap_or_default(),
            Cell::Value(_, value) => {
                let mut text = String::new();
                push_cell(&mut text, value);
                text
            }
        }
    }
}

pub(super) fn columns<'a>(axes: impl Iterator<Item = &'a str>, ids: &[ValueId]) -> Vec<String> {
    let mut header: Vec<_> =
        ["point"].into_iter().chain(axes).chain(["verdict", "failure"]).map(str::to_owned).collect();
    for &id in ids {
        header.extend(Statistic::all_of(id).iter().map(|statistic| statistic.column(id)));
    }
    header.extend(["mode", "seats"].map(str::to_owned));
    header
}

pub(super) fn line(cells: impl IntoIterator<Item = String>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).ok().and_then(|()| writer.into_inner().ok()).expect("a Vec takes any text")
}

/// On one line, and empty if the run passed.
pub(super) fn first_failure(outcome: &Outcome) -> String {
    outcome.causes().first().and_then(|cause| cause.lines().next()).unwrap_or_default().to_owned()
}

pub(super) fn cells(point: usize, settings: impl Iterator<Item = Cell>, outcome: &Outcome) -> Vec<Cell> {
    let text = |text: &str| Cell::Text(text.to_owned());
    let mut row = Vec::from_iter([Cell::Point(point)].into_iter().chain(settings));
    row.push(text(if outcome.passed() { "pass" } else { "fail" }));
    row.push(Cell::Text(first_failure(outcome)));
    let summary = outcome.findings.summary.as_ref();
    for (place, &id) in outcome.run().scenario.tabled().iter().enumerate() {
        row.extend(
            Statistic::all_of(id).iter().map(|&statistic| Summary::cell(summary, place, id, statistic)),
        );
    }
    row.extend([text(outcome.lineup().mode()), text(&outcome.lineup().seating())]);
    row
}

/// A value of an axis may be a negative number, which is no formula.
fn as_text(text: &str) -> String {
    if text.parse().is_ok_and(f64::is_finite) { text.to_owned() } else { acnet_text::spreadsheet_text(text) }
}
