//! A sweep's table: one row for each point.

use acnet_catalog::values;
use acnet_control::Millis;
use acnet_model::{Kind, Value, ValueId};
use serde::{Deserialize, Serialize};

use crate::play::{Recorder, Sight};
use crate::report::table::push_cell;
use crate::{Error, Outcome};

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Point(usize),
    Text(String),
    Value(ValueId, Value),
}

impl Cell {
    pub(super) fn in_csv(&self) -> String {
        match self {
            Cell::Point(point) => point.to_string(),
            Cell::Text(text) => as_text(text),
            Cell::Value(_, value) => {
                let mut text = String::new();
                push_cell(&mut text, value);
                text
            }
        }
    }
}

pub(super) fn columns<'a>(axes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut header: Vec<_> =
        ["point"].into_iter().chain(axes).chain(["verdict", "failure"]).map(str::to_owned).collect();
    for &id in values() {
        let suffixes = &["last", "min", "max"][..cells_of(id)];
        header.extend(suffixes.iter().map(|suffix| format!("{}.{suffix}", id.name)));
    }
    header.extend(["mode", "seats"].map(str::to_owned));
    header
}

pub(super) fn line(cells: impl IntoIterator<Item = String>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).ok().and_then(|()| writer.into_inner().ok()).expect("a Vec takes any text")
}

/// A name or a list has only its last.
fn cells_of(id: ValueId) -> usize {
    if matches!(id.kind, Kind::Flag | Kind::Number { .. }) { 3 } else { 1 }
}

pub(super) fn cells(point: usize, settings: impl Iterator<Item = Cell>, outcome: &Outcome) -> Vec<Cell> {
    let text = |text: &str| Cell::Text(text.to_owned());
    let mut row = Vec::from_iter([Cell::Point(point)].into_iter().chain(settings));
    row.push(text(if outcome.passed() { "pass" } else { "fail" }));
    row.push(text(outcome.causes().first().and_then(|cause| cause.lines().next()).unwrap_or_default()));
    let nothing_seen = Extremes::new(Millis::NEVER);
    let extremes = outcome.findings.extremes.as_ref().unwrap_or(&nothing_seen);
    for (&id, (last, range)) in values().iter().zip(extremes.last.iter().zip(&extremes.ranges)) {
        let of_its_kind =
            |number: f64| if id.kind == Kind::Flag { Value::Flag(number > 0.0) } else { number.into() };
        let [least, greatest] =
            [range.map(|it| it.0), range.map(|it| it.1)].map(|it| it.map(of_its_kind).into());
        row.extend(
            [last.clone(), least, greatest].into_iter().take(cells_of(id)).map(|it| Cell::Value(id, it)),
        );
    }
    row.extend([text(outcome.lineup().mode()), text(&outcome.lineup().seating())]);
    row
}

/// A user's text, with an apostrophe before it if a spreadsheet would take it for a formula.
fn as_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Extremes {
    period: Millis,
    /// The least and the greatest of each value.
    ranges: Vec<Option<(f64, f64)>>,
    last: Vec<Value>,
}

impl Extremes {
    pub(crate) fn new(period: Millis) -> Extremes {
        Extremes { period, ranges: vec![None; values().len()], last: vec![Value::Unknown; values().len()] }
    }

    fn widen(&mut self, sight: Sight) {
        for (&id, range) in values().iter().zip(&mut self.ranges) {
            if let Some(number) = sight.value(id).number() {
                let (least, greatest) = range.unwrap_or((number, number));
                *range = Some((least.min(number), greatest.max(number)));
            }
        }
    }
}

impl Recorder for Extremes {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, _: Millis, sight: Sight) -> Result<(), Error> {
        self.widen(sight);
        Ok(())
    }

    fn finish(&mut self, _: Millis, sight: Sight) {
        self.last = values().iter().map(|&id| sight.value(id)).collect();
        self.widen(sight);
    }
}
