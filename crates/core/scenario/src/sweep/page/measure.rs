//! The outcomes that a sweep's page shows.

use acnet_control::rounded;
use acnet_model::{Kind, Value, ValueId};

use crate::sweep::Cell;
use crate::sweep::summary::{Statistic, Summary};
use crate::{Outcome, Scenario};

/// What a study asks of any scenario: its cost, its comfort, and how the system ran.
const HEADLINES: [(&str, Statistic); 12] = [
    ("plant.compressor_wh", Statistic::Last),
    ("plant.comfort_ppd_pct", Statistic::Mean),
    ("plant.comfort_pmv", Statistic::Mean),
    ("plant.cabin_c", Statistic::Last),
    ("plant.cabin_humidity_pct", Statistic::Last),
    ("plant.vent_c", Statistic::Mean),
    ("plant.evaporator_c", Statistic::Mean),
    ("plant.high_side_mpa", Statistic::Max),
    ("plant.low_side_mpa", Statistic::Min),
    ("plant.clutch", Statistic::Mean),
    ("ipdm.cooling_fan_pct", Statistic::Mean),
    ("acamp.blower_duty_pct", Statistic::Mean),
];

/// With the headlines, this bounds the page.
const MOST_MEASURES: usize = 30;

/// One column of the sweep's table.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Measure {
    id: ValueId,
    /// Among the values of the table.
    place: usize,
    statistic: Statistic,
}

impl Measure {
    /// The headlines, and then what the scenario's expectations read, as far as a row holds it.
    pub(super) fn all_of(scenario: &Scenario) -> Vec<Measure> {
        let expected = scenario.reads().flat_map(|(_, id)| {
            let statistics: &[_] = match id.kind {
                Kind::Number { .. } => &[Statistic::Last, Statistic::Min, Statistic::Max],
                Kind::Flag => &[Statistic::Mean],
                Kind::Name(_) | Kind::List(_) => &[Statistic::Last],
            };
            statistics.iter().map(move |&statistic| (id.name, statistic))
        });
        let mut measures = Vec::new();
        for (name, statistic) in HEADLINES.into_iter().chain(expected) {
            let measure = (0..)
                .zip(scenario.tabled())
                .find(|(_, id)| id.name == name)
                .map(|(place, &id)| Measure { id, place, statistic });
            measures.extend(measure.filter(|measure| !measures.contains(measure)));
        }
        measures.truncate(MOST_MEASURES);
        measures
    }

    pub(super) fn column(self) -> String {
        self.statistic.column(self.id)
    }

    pub(super) fn doc(self) -> &'static str {
        self.id.doc
    }

    pub(super) fn unit(self) -> &'static str {
        if self.id.kind == Kind::Flag { "share of the time" } else { self.id.unit }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self.id.kind, Kind::Number { .. } | Kind::Flag)
    }

    /// A mean gets fewer decimals than in the table, so that it fits a map's cell.
    pub(super) fn of(self, outcome: &Outcome) -> Value {
        let decimals = match self.id.kind {
            Kind::Number { decimals, .. } => decimals.max(1),
            _ => 3,
        };
        match Summary::cell(outcome.findings.summary.as_ref(), self.place, self.id, self.statistic) {
            Cell::Value(_, value) => value,
            Cell::Mean(mean) => mean.map(|mean| rounded(mean, decimals)).into(),
            Cell::Point(_) | Cell::Text(_) => Value::Unknown,
        }
    }
}
