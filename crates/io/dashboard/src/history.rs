//! The strip charts: what they draw, and their past, so that a page opened late still has it.

use std::collections::VecDeque;

use acnet_car::Snapshot;
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::ValueId;
use serde_json::{Value, json};

use crate::Audience;

const SAMPLE_PERIOD: Millis = Millis(500);
/// Half an hour, the page's longest span.
const MAX_SAMPLES: usize = 3600;

pub(crate) struct Chart {
    pub(crate) title: &'static str,
    pub(crate) unit: &'static str,
    pub(crate) decimals: usize,
    /// Each value's name, with its label.
    pub(crate) series: &'static [(&'static str, &'static str)],
}

pub(crate) const CHARTS: [Chart; 3] = [
    Chart {
        title: "Pressure",
        unit: "MPa",
        decimals: 2,
        series: &[
            ("plant.high_side_mpa", "High side"),
            ("plant.low_side_mpa", "Low side"),
            ("ecm.pressure_mpa", "ECM reads"),
        ],
    },
    Chart {
        title: "Temperature",
        unit: "°C",
        decimals: 1,
        series: &[
            ("plant.cabin_c", "Cabin"),
            ("plant.vent_c", "Vent"),
            ("plant.evaporator_c", "Evaporator"),
            ("env.ambient_c", "Ambient"),
        ],
    },
    Chart {
        title: "Duty",
        unit: "%",
        decimals: 0,
        series: &[("pin.FanDrive", "Cooling fan"), ("pin.BlowerDrive", "Blower"), ("pin.EcvDrive", "ECV")],
    },
];

pub struct Sample {
    time: Millis,
    values: Value,
    /// `None` for an audience that is told of no faults.
    faults: Option<Vec<String>>,
}

/// The values that a sample has for that audience.
pub fn charted(audience: Audience) -> Vec<ValueId> {
    let names = CHARTS.iter().flat_map(|chart| chart.series).map(|(name, _)| *name);
    names.filter_map(acnet_catalog::named).chain([KNOWN.clutch]).filter(|id| audience.sees(id.name)).collect()
}

impl Sample {
    /// With no faults.
    pub fn new(time: Millis, charted: &[ValueId], value: impl Fn(ValueId) -> acnet_model::Value) -> Sample {
        Sample {
            time,
            values: charted.iter().map(|&id| (id.name, id.to_json(&value(id)))).collect(),
            faults: None,
        }
    }

    pub(crate) fn of(time: Millis, snapshot: &Snapshot, audience: Audience) -> Sample {
        let faults = snapshot.faults().into_iter().map(|fault| format!("{} {}", fault.node, fault.name));
        Sample {
            faults: (audience == Audience::Instructor).then(|| faults.collect()),
            ..Sample::new(time, &charted(audience), |id| snapshot.value(id).clone())
        }
    }
}

#[derive(Default)]
pub(crate) struct History {
    /// As JSON, oldest first.
    kept: VecDeque<String>,
    /// How many there have ever been.
    count: usize,
    last: Option<Sample>,
}

impl History {
    /// Keeps the sample if it is the first of its period, or if a fault has come or gone.
    pub(crate) fn offer(&mut self, sample: Sample) {
        let period = |sample: &Sample| sample.time.0 / SAMPLE_PERIOD.0;
        if self
            .last
            .as_ref()
            .is_some_and(|last| period(last) == period(&sample) && last.faults == sample.faults)
        {
            return;
        }
        let mut entry = json!({ "timeS": sample.time.seconds(), "values": sample.values });
        if let Some(faults) = &sample.faults {
            entry["faults"] = json!(faults);
        }
        if self.kept.len() == MAX_SAMPLES {
            self.kept.pop_front();
        }
        self.kept.push_back(entry.to_string());
        self.count += 1;
        self.last = Some(sample);
    }

    /// What is kept beyond the first `seen` samples. It moves `seen` to the end.
    pub(crate) fn after(&self, seen: &mut usize) -> Vec<&str> {
        let new = (self.count - std::mem::replace(seen, self.count)).min(self.kept.len());
        self.kept.range(self.kept.len() - new..).map(String::as_str).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(history: &mut History, ms: u64, faults: &[&str]) {
        let faults = Some(faults.iter().map(|name| name.to_string()).collect());
        history.offer(Sample { time: Millis(ms), values: Value::Null, faults });
    }

    fn times_after(history: &History, seen: &mut usize) -> Vec<f64> {
        let time = |text| serde_json::from_str::<Value>(text).unwrap()["timeS"].as_f64().unwrap();
        history.after(seen).into_iter().map(time).collect()
    }

    #[test]
    fn a_fault_between_two_periods_is_kept() {
        let mut history = History::default();
        for (ms, faults) in [(0, &[][..]), (100, &[]), (200, &["brief"]), (300, &[]), (400, &[]), (500, &[])]
        {
            offer(&mut history, ms, faults);
        }
        assert_eq!(times_after(&history, &mut 0), [0.0, 0.2, 0.3, 0.5]);
    }

    #[test]
    fn a_late_reader_gets_half_an_hour_and_then_only_what_is_new() {
        let (mut history, mut seen) = (History::default(), 0);
        (0..=3_600_000).step_by(100).for_each(|ms| offer(&mut history, ms, &[]));
        let times = times_after(&history, &mut seen);
        assert_eq!((times[0], times[times.len() - 1]), (1800.5, 3600.0));
        offer(&mut history, 3_600_500, &[]);
        assert_eq!(times_after(&history, &mut seen), [3600.5]);
    }
}
