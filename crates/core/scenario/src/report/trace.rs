//! Some values at a fixed period, kept in memory.

use acnet_control::Millis;
use acnet_model::{Refusal, Value, ValueId};

use crate::Error;
use crate::play::{Recorder, Sight};

/// Each takes eight bytes.
const MOST_SAMPLES: u64 = 50_000_000;

#[derive(Debug, Clone)]
pub struct Trace {
    period: Millis,
    /// If only the latest rows are wanted: at least this many.
    pub rows_wanted: Option<usize>,
    times: Vec<Millis>,
    columns: Vec<Column>,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub id: ValueId,
    /// A flag is 0 or 1, a name or a list is its place among the `texts`, and an unknown value is NaN.
    pub numbers: Vec<f64>,
    /// A list is joined by spaces.
    pub texts: Vec<String>,
}

impl Column {
    fn push(&mut self, value: &Value) {
        let number = match value {
            Value::Name(_) | Value::List(_) => {
                let text = value.to_string();
                let place = self.texts.iter().rposition(|known| *known == text).unwrap_or_else(|| {
                    self.texts.push(text);
                    self.texts.len() - 1
                });
                place as f64
            }
            _ => value.number().unwrap_or(f64::NAN),
        };
        self.numbers.push(number);
    }
}

impl Trace {
    pub fn new(ids: &[ValueId], period: Millis) -> Trace {
        let column = |&id| Column { id, numbers: Vec::new(), texts: Vec::new() };
        Trace {
            period: period.max(Millis(1)),
            rows_wanted: None,
            times: Vec::new(),
            columns: ids.iter().map(column).collect(),
        }
    }

    pub fn times(&self) -> &[Millis] {
        &self.times
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Refuses a span of time that would take it past its limit.
    pub fn check_room(&self, span: Millis) -> Result<(), Refusal> {
        let rows = self.times.len() as u64 + span.0 / self.period.0;
        if self.rows_wanted.is_some() || rows.saturating_mul(1 + self.columns.len() as u64) <= MOST_SAMPLES {
            return Ok(());
        }
        Err(Refusal::Invalid(format!(
            "{span} more of a trace, every {}, is over its limit of {MOST_SAMPLES} samples; record fewer values, or \
             less often",
            self.period
        )))
    }

    /// A row takes the place of an earlier one of the same time.
    pub fn add(&mut self, now: Millis, get: impl Fn(ValueId) -> Value) {
        if let Some(older) = self.rows_wanted.filter(|wanted| self.times.len() > 2 * wanted) {
            self.times.drain(..older);
            self.columns.iter_mut().for_each(|column| drop(column.numbers.drain(..older)));
        }
        let row = self.times.len() - usize::from(self.times.last() == Some(&now));
        self.times.truncate(row);
        self.times.push(now);
        for column in &mut self.columns {
            column.numbers.truncate(row);
            column.push(&get(column.id));
        }
    }
}

impl Recorder for Trace {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, now: Millis, sight: Sight) -> Result<(), Error> {
        self.add(now, |id| sight.value(id));
        Ok(())
    }
}
