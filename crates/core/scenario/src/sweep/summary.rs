//! What a sweep keeps of each value of a run.

use acnet_control::{Millis, rounded};
use acnet_model::{Kind, Value, ValueId};
use serde::{Deserialize, Serialize};

use super::Cell;
use crate::Error;
use crate::play::{Recorder, Sight};

/// A mean is finer than the samples that it is made of.
const EXTRA_DECIMALS_OF_A_MEAN: usize = 2;
const DECIMALS_OF_A_SHARE: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Statistic {
    Last,
    Min,
    Max,
    Mean,
}

impl Statistic {
    /// A name or a list has only its last.
    pub(super) fn all_of(id: ValueId) -> &'static [Statistic] {
        match id.kind {
            Kind::Flag | Kind::Number { .. } => &[Self::Last, Self::Min, Self::Max, Self::Mean],
            Kind::Name(_) | Kind::List(_) => &[Self::Last],
        }
    }

    /// Such as `plant.cabin_c.mean`.
    pub(super) fn column(self, id: ValueId) -> String {
        let suffix = match self {
            Self::Last => "last",
            Self::Min => "min",
            Self::Max => "max",
            Self::Mean => "mean",
        };
        format!("{}.{suffix}", id.name)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// Only while it samples.
    #[serde(skip)]
    ids: &'static [ValueId],
    period: Millis,
    sampled_at: Millis,
    tallies: Vec<Tally>,
    last: Vec<Value>,
}

/// A number, or a flag as 0 and 1, over the samples so far.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Tally {
    /// The least and the greatest.
    range: Option<(f64, f64)>,
    /// The latest sample, which counts until the next.
    held: Option<f64>,
    known_ms: u64,
    /// Each sample, times the milliseconds for which it was held.
    integral: f64,
}

impl Tally {
    fn add(&mut self, elapsed: Millis, sample: Option<f64>) {
        if let Some(held) = self.held {
            self.known_ms += elapsed.0;
            self.integral += held * elapsed.0 as f64;
        }
        self.held = sample;
        if let Some(number) = sample {
            let (least, greatest) = self.range.unwrap_or((number, number));
            self.range = Some((least.min(number), greatest.max(number)));
        }
    }

    /// A value that became known only at the end has nothing but that sample.
    fn mean(&self) -> Option<f64> {
        if self.known_ms == 0 { self.held } else { Some(self.integral / self.known_ms as f64) }
    }
}

impl Summary {
    pub(crate) fn new(period: Millis, ids: &'static [ValueId]) -> Summary {
        let (tallies, last) = (vec![Tally::default(); ids.len()], vec![Value::Unknown; ids.len()]);
        Summary { ids, period, sampled_at: Millis::ZERO, tallies, last }
    }

    fn add(&mut self, now: Millis, sight: Sight) {
        let elapsed = now - self.sampled_at;
        self.sampled_at = now;
        for (&id, tally) in self.ids.iter().zip(&mut self.tallies) {
            tally.add(elapsed, sight.value(id).number());
        }
    }

    /// Of the value at that place among its ids. A run that was lost has no summary, and nothing is known.
    pub(super) fn cell(summary: Option<&Summary>, place: usize, id: ValueId, statistic: Statistic) -> Cell {
        let tally = summary.map(|it| &it.tallies[place]);
        let range = tally.and_then(|it| it.range);
        let of_its_kind = |number: Option<f64>| match id.kind {
            Kind::Flag => Cell::Value(id, number.map(|it| it > 0.0).into()),
            _ => Cell::Value(id, number.into()),
        };
        match statistic {
            Statistic::Last => Cell::Value(id, summary.map(|it| it.last[place].clone()).into()),
            Statistic::Min => of_its_kind(range.map(|(least, _)| least)),
            Statistic::Max => of_its_kind(range.map(|(_, greatest)| greatest)),
            Statistic::Mean => {
                let decimals = match id.kind {
                    Kind::Number { decimals, .. } => decimals + EXTRA_DECIMALS_OF_A_MEAN,
                    _ => DECIMALS_OF_A_SHARE,
                };
                Cell::Mean(tally.and_then(Tally::mean).map(|mean| rounded(mean, decimals)))
            }
        }
    }
}

impl Recorder for Summary {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, now: Millis, sight: Sight) -> Result<(), Error> {
        self.add(now, sight);
        Ok(())
    }

    fn finish(&mut self, end: Millis, sight: Sight) {
        self.last = self.ids.iter().map(|&id| sight.value(id)).collect();
        self.add(end, sight);
    }
}
