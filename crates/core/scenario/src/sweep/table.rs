//! A sweep's CSV: one row for each point.

use acnet_catalog::values;
use acnet_control::Millis;
use acnet_model::{Kind, Value, ValueId};
use serde::{Deserialize, Serialize};

use crate::play::{Recorder, Sight};
use crate::report::table::push_cell;
use crate::{Error, Outcome};

pub(super) fn header<'a>(axes: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut header: Vec<_> =
        ["point"].into_iter().chain(axes).chain(["verdict", "failure"]).map(str::to_owned).collect();
    for &id in values() {
        let suffixes = &["last", "min", "max"][..cells_of(id)];
        header.extend(suffixes.iter().map(|suffix| format!("{}.{suffix}", id.name)));
    }
    header.extend(["mode", "seats"].map(str::to_owned));
    line(&header)
}

fn line(cells: &[String]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).ok().and_then(|()| writer.into_inner().ok()).expect("a Vec takes any text")
}

/// A name or a list has only its last.
fn cells_of(id: ValueId) -> usize {
    if matches!(id.kind, Kind::Flag | Kind::Number { .. }) { 3 } else { 1 }
}

pub(super) fn row<'a>(point: usize, settings: impl Iterator<Item = &'a str>, outcome: &Outcome) -> Vec<u8> {
    let mut row = vec![point.to_string()];
    row.extend(settings.map(as_text));
    row.push(if outcome.passed() { "pass" } else { "fail" }.to_owned());
    row.push(as_text(outcome.causes().first().and_then(|cause| cause.lines().next()).unwrap_or_default()));
    let nothing_seen = Extremes::new(Millis::NEVER);
    let extremes = outcome.findings.extremes.as_ref().unwrap_or(&nothing_seen);
    for (&id, (last, range)) in values().iter().zip(extremes.last.iter().zip(&extremes.ranges)) {
        for value in &[last.clone(), range.map(|it| it.0).into(), range.map(|it| it.1).into()][..cells_of(id)]
        {
            let mut cell = String::new();
            push_cell(&mut cell, value);
            row.push(cell);
        }
    }
    row.extend([outcome.lineup().mode().to_owned(), outcome.lineup().seating()]);
    line(&row)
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
