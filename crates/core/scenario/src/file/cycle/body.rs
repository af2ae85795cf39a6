//! The rows below the header.

use std::collections::BTreeSet;

use acnet_control::Millis;
use acnet_model::{Kind, Value};

use super::header::Header;
use super::heading::Role;
use super::number::{Marks, is_number};
use super::plan::{Plan, Source};
use super::quoted;
use super::sheet::Row;
use super::unit::SpeedUnit;
use crate::scenario::MAX_DURATION;

pub(super) struct Body<'a> {
    header: &'a Header,
    plan: &'a Plan,
    marks: Marks,
    /// Of the first row: its count of cells, and of those up to its last number.
    first_widths: Option<(usize, usize)>,
    last_time: Option<Millis>,
    /// For each of the plan's sources.
    pub(super) points: Vec<Vec<(Millis, Value)>>,
    /// The places of the columns with no name that have something in them.
    pub(super) unnamed: BTreeSet<usize>,
}

impl<'a> Body<'a> {
    /// It looks through all the `rows` first, for their decimal mark.
    pub(super) fn new(
        header: &'a Header,
        plan: &'a Plan,
        mut marks: Marks,
        rows: impl Iterator<Item = Row>,
    ) -> Body<'a> {
        for row in rows {
            marks.learn(row.cell(plan.time_place), false);
            plan.sources.iter().for_each(|it| marks.learn(row.cell(it.place), it.unit.is_some()));
        }
        let points = vec![Vec::new(); plan.sources.len()];
        Body { header, plan, marks, first_widths: None, last_time: None, points, unnamed: BTreeSet::new() }
    }

    pub(super) fn read(&mut self, row: &Row) -> Result<(), String> {
        let is_only_a_remark = self.plan.places().all(|place| row.cell(place).is_empty());
        if is_only_a_remark && row.count_numbers() == 0 {
            return Ok(());
        }
        self.check_alignment(row)?;
        let time = self.time(row.cell(self.plan.time_place))?;
        if let Some(last) = self.last_time.replace(time).filter(|last| *last >= time) {
            let (time, last) = (time.seconds(), last.seconds());
            return Err(format!(
                "the time must rise by 0.001 s or more from row to row, but {time} comes after {last}"
            ));
        }
        for (place, source) in self.plan.sources.iter().enumerate() {
            let cell = row.cell(source.place);
            if !cell.is_empty() {
                let value = self.value(source, cell)?;
                self.points[place].push((time, value));
            }
        }
        Ok(())
    }

    /// A cell too few or too many puts the others under the wrong headings. Only remarks may come and go.
    fn check_alignment(&mut self, row: &Row) -> Result<(), String> {
        let (headings, width) = (&self.header.headings, row.cells.len());
        let numbers_end = row.cells.iter().rposition(|cell| is_number(cell)).map_or(0, |place| place + 1);
        let (first_width, first_numbers_end) = *self.first_widths.get_or_insert((width, numbers_end));
        let last_read = self.plan.places().max().unwrap_or_default();
        let is_named = |place: usize| headings.get(place).is_some_and(|it| it.role != Role::Blank);
        if width <= last_read || (width..first_numbers_end).any(is_named) {
            let text = quoted(&row.text());
            return Err(format!("the row {text} has {width} of the header's {} cells", headings.len()));
        }
        let unnamed: Vec<_> = row.filled().filter(|(place, _)| !is_named(*place)).collect();
        let next = row.cell(last_read + 1);
        let is_pushed_along = is_number(next)
            || self.plan.sources.iter().any(|it| it.place == last_read && it.id.parse(next).is_ok());
        let stray = match unnamed.iter().find(|(place, _)| *place > last_read) {
            Some((_, cell)) if is_pushed_along || next.is_empty() || is_number(cell) => {
                format!("{} is in a column that has no name", quoted(cell))
            }
            None if width > first_width.max(headings.len()) && is_number(next) => {
                format!("this row has {width} cells, and the header {}", headings.len())
            }
            _ => {
                self.unnamed.extend(unnamed.iter().map(|(place, _)| place));
                return Ok(());
            }
        };
        Err(format!(
            "{stray}; name the column, or if a decimal comma has split a number, write it as in 12.5"
        ))
    }

    fn time(&self, cell: &str) -> Result<Millis, String> {
        let (unit, most_s) = (self.plan.time_unit, MAX_DURATION.seconds());
        let seconds = self.marks.plain(cell)?.parse().map(|time: f64| time * unit.in_seconds());
        seconds.ok().filter(|seconds| (0.0..=most_s).contains(seconds)).map(Millis::from_seconds).ok_or_else(
            || {
                let (most, unit) = ((most_s / unit.in_seconds()).round(), unit.plural());
                format!("the time is a number of {unit} from 0 to {most}, not {}", quoted(cell))
            },
        )
    }

    fn value(&self, source: &Source, cell: &str) -> Result<Value, String> {
        let is_numeric = matches!(source.id.kind, Kind::Number { .. } | Kind::Flag);
        let text = if is_numeric { self.marks.plain(cell)? } else { cell.into() };
        let Some(unit) = source.unit.filter(|unit| *unit != SpeedUnit::KilometresPerHour) else {
            return source.id.parse(&text).map_err(|cause| cause.to_string());
        };
        let speed = text.parse().map(|speed: f64| Value::Number(speed * unit.in_kph()));
        speed.ok().filter(|speed| source.id.check(speed).is_ok()).ok_or_else(|| {
            format!(
                "the speed is a number of {unit} that comes to {}, not {}",
                source.id.range(),
                quoted(cell)
            )
        })
    }
}
