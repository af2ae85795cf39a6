//! A sweep's CSV: one row for each point.

use std::io::Write;
use std::path::Path;

use acnet_control::Millis;
use acnet_node::{Kind, Value};
use acnet_sim::catalog;

use super::Sweep;
use crate::output::Output;
use crate::play::Recorder;
use crate::report::table::push_cell;
use crate::values::spec;
use crate::{Error, Outcome, Target};

/// It takes its place with its first row and then grows by whole rows, so a sweep that is cut short keeps the
/// points that it finished.
pub struct SweepTable(Output);

impl SweepTable {
    pub fn create(path: &Path, sweep: &Sweep) -> Result<SweepTable, Error> {
        let mut header = vec!["point".to_owned()];
        header.extend(sweep.axes.iter().map(|axis| axis.name.clone()));
        header.extend(["verdict", "failure"].map(str::to_owned));
        for id in 0..catalog().len() {
            let suffixes = &["last", "min", "max"][..cells_of(id)];
            header.extend(suffixes.iter().map(|suffix| format!("{}.{suffix}", spec(id).name)));
        }
        header.extend(["mode", "seats"].map(str::to_owned));
        let mut output = Output::create(path)?;
        output.write(|file| file.write_all(&line(&header)))?;
        Ok(SweepTable(output))
    }

    pub fn add(&mut self, row: &[String]) -> Result<(), Error> {
        self.0.append_whole(&line(row))?;
        self.0.commit()
    }

    /// A shard may have no point at all.
    pub fn finish(mut self) -> Result<(), Error> {
        self.0.commit()
    }
}

fn line(cells: &[String]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).ok().and_then(|()| writer.into_inner().ok()).expect("a Vec takes any text")
}

/// A name or a list has only its last.
fn cells_of(id: usize) -> usize {
    if matches!(spec(id).kind, Kind::Flag | Kind::Number { .. }) { 3 } else { 1 }
}

pub(super) fn row<'a>(
    point: usize,
    settings: impl Iterator<Item = &'a str>,
    outcome: &Outcome,
    extremes: &Extremes,
) -> Vec<String> {
    let mut row = vec![point.to_string()];
    row.extend(settings.map(as_text));
    row.push(if outcome.passed() { "pass" } else { "fail" }.to_owned());
    row.push(outcome.failures().next().map(|failure| as_text(&failure.to_string())).unwrap_or_default());
    for (id, (last, range)) in extremes.last.iter().zip(&extremes.ranges).enumerate() {
        for value in &[last.clone(), range.map(|it| it.0).into(), range.map(|it| it.1).into()][..cells_of(id)]
        {
            let mut cell = String::new();
            push_cell(&mut cell, value);
            row.push(cell);
        }
    }
    row.extend([outcome.lineup().mode().to_owned(), outcome.lineup().seating()]);
    row
}

/// A user's text, with an apostrophe before it if a spreadsheet would take it for a formula.
fn as_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

pub(super) struct Extremes {
    period: Millis,
    /// The least and the greatest of each value.
    ranges: Vec<Option<(f64, f64)>>,
    last: Vec<Value>,
}

impl Extremes {
    pub(super) fn new(period: Millis) -> Extremes {
        Extremes { period, ranges: vec![None; catalog().len()], last: Vec::new() }
    }

    fn widen(&mut self, target: &dyn Target) {
        for (id, range) in self.ranges.iter_mut().enumerate() {
            if let Some(number) = target.get(id).number() {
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

    fn sample(&mut self, _: Millis, target: &dyn Target) -> Result<(), Error> {
        self.widen(target);
        Ok(())
    }

    fn finish(&mut self, _: Millis, target: &dyn Target) {
        self.last = (0..self.ranges.len()).map(|id| target.get(id)).collect();
        self.widen(target);
    }
}
