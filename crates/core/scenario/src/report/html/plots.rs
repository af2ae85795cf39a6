//! The values that a report draws, thinned as they come so that a long run takes no more memory.

use acnet_can::{Bus, Message};
use acnet_catalog::{KNOWN, signal_value};
use acnet_control::Millis;
use acnet_model::{Kind, NodeId, Value, ValueId};
use acnet_signals::MESSAGES;
use serde::{Deserialize, Serialize};

use crate::play::{Recorder, Sight};
use crate::scenario::Action;
use crate::{Error, Scenario};

/// What tells most of a car's state. They are drawn for every run, with whatever its steps write or expect.
pub const HEADLINES: [&str; 17] = [
    "driver.ignition",
    "acamp.ac_on",
    "ecm.cut_reason",
    "ecm.compressor_request",
    "ipdm.ac_relay",
    "plant.clutch",
    "plant.high_side_mpa",
    "plant.low_side_mpa",
    "ecm.pressure_mpa",
    "plant.cabin_c",
    "plant.vent_c",
    "plant.evaporator_c",
    "env.ambient_c",
    "acamp.blower_duty_pct",
    "ipdm.cooling_fan_pct",
    "acamp.ecv_duty_pct",
    "acamp.air_mix_pct",
];

/// How many points across the plots of a page keep. That of a whole folder must stay small enough to open.
pub fn plot_points(runs: usize) -> u64 {
    if runs <= 50 { 600 } else { 100 }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plots {
    period: Millis,
    /// The time that one point across stands for.
    slice: Millis,
    pub(super) curves: Vec<Curve>,
    pub(super) lanes: Vec<Lane>,
}

/// A number: its least and its greatest in each slice, so that no peak is thinned away.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Curve {
    #[serde(with = "by_name")]
    pub(super) id: ValueId,
    /// `None` where it was unknown for a whole slice.
    pub(super) points: Vec<(Millis, Option<f64>)>,
    slice_start: Millis,
    extremes: Option<[(Millis, f64); 2]>,
}

/// A flag, a name or a list: each change, but no more than two in a slice.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Lane {
    #[serde(with = "by_name")]
    pub(super) id: ValueId,
    pub(super) changes: Vec<(Millis, Value)>,
    only_if_set: bool,
}

/// In a check, those take the place of [`HEADLINES`]: the key, and what the seat is told on the vehicle bus.
fn inputs_of(seat: NodeId) -> Vec<ValueId> {
    let signals = MESSAGES.iter().filter(|it| it.bus == Bus::Vehicle).flat_map(Message::content);
    let heard = signals.filter(|signal| signal.receivers.contains(&seat.name())).map(signal_value);
    [KNOWN.key].into_iter().chain(heard).collect()
}

/// A value of the user's DBCs has its name only in its own scenario, so it goes by its place.
mod by_name {
    use acnet_catalog::Dbcs;
    use acnet_model::ValueId;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub(super) fn serialize<S: Serializer>(id: &ValueId, out: S) -> Result<S::Ok, S::Error> {
        (id.name, id.dbc_place()).serialize(out)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<ValueId, D::Error> {
        let (name, dbc_place) = <(String, Option<usize>)>::deserialize(from)?;
        dbc_place
            .and_then(Dbcs::value_at)
            .map_or_else(|| acnet_catalog::find(&name), Ok)
            .map_err(de::Error::custom)
    }
}

impl Plots {
    pub(crate) fn new(scenario: &Scenario, points: u64, is_live: bool) -> Plots {
        let written = scenario.steps.iter().flat_map(|step| match &step.action {
            // What is only set at the start stands in the list of steps, and would be a flat line.
            Action::Write { values, over, .. } if step.at + *over > Millis::ZERO => {
                values.iter().map(|it| it.id).collect()
            }
            Action::Drive { columns, .. } => columns.iter().map(|it| it.id).collect(),
            _ => Vec::new(),
        });
        let always = match scenario.judged {
            Some(seat) => inputs_of(seat),
            None => HEADLINES.map(|name| acnet_catalog::named(name).expect(name)).into(),
        };
        // Drawn only if a code is set.
        let codes = NodeId::ECUS.into_iter().filter(|_| scenario.judged.is_none());
        let codes = codes.filter_map(acnet_catalog::shell).map(|it| (it.dtcs, true));
        let wanted = always.into_iter().chain(written).chain(scenario.reads().map(|(_, id)| id));
        let (mut curves, mut lanes, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for (id, only_if_set) in wanted.map(|id| (id, false)).chain(codes) {
            if ids.contains(&id) {
                continue;
            }
            ids.push(id);
            match id.kind {
                Kind::Number { .. } => {
                    curves.push(Curve { id, points: Vec::new(), slice_start: Millis::ZERO, extremes: None });
                }
                _ => lanes.push(Lane { id, changes: Vec::new(), only_if_set }),
            }
        }
        let slice = Millis(scenario.duration.0.div_ceil(points.max(1)));
        // A live network waits for each sample.
        let shortest_ms = if is_live { 100 } else { 1 };
        Plots { period: Millis(slice.0.clamp(shortest_ms, 100)), slice, curves, lanes }
    }
}

impl Curve {
    fn add(&mut self, now: Millis, number: Option<f64>, slice: Millis) {
        if now >= self.slice_start + slice {
            self.close_slice(now);
        }
        let Some(number) = number else { return };
        let [least, greatest] = self.extremes.get_or_insert([(now, number); 2]);
        if number < least.1 {
            *least = (now, number);
        } else if number > greatest.1 {
            *greatest = (now, number);
        }
    }

    fn close_slice(&mut self, now: Millis) {
        match self.extremes.take() {
            Some(mut extremes) => {
                extremes.sort_by_key(|(time, _)| *time);
                extremes.into_iter().for_each(|(time, number)| self.push((time, Some(number))));
            }
            None => self.push((self.slice_start, None)),
        }
        self.slice_start = now;
    }

    /// A level stretch keeps only its ends.
    fn push(&mut self, point: (Millis, Option<f64>)) {
        match &mut self.points[..] {
            [.., last] if *last == point => {}
            [.., before, last] if before.1 == last.1 && last.1 == point.1 => *last = point,
            _ => self.points.push(point),
        }
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.points.iter().filter_map(|point| point.1)
    }
}

impl Lane {
    fn add(&mut self, now: Millis, value: Value, slice: Millis) {
        let is_crowded = matches!(&self.changes[..], [.., (before, _), _] if now < *before + slice);
        if !is_crowded && self.changes.last().is_none_or(|(_, last)| *last != value) {
            self.changes.push((now, value));
        }
    }

    fn is_worth_drawing(&self) -> bool {
        let is_set = |(_, value): &(Millis, Value)| matches!(value, Value::List(codes) if !codes.is_empty());
        let is_known = |(_, value): &(Millis, Value)| *value != Value::Unknown;
        self.changes.iter().any(if self.only_if_set { is_set } else { is_known })
    }
}

impl Recorder for Plots {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, now: Millis, sight: Sight) -> Result<(), Error> {
        self.curves.iter_mut().for_each(|curve| curve.add(now, sight.value(curve.id).number(), self.slice));
        self.lanes.iter_mut().for_each(|lane| lane.add(now, sight.value(lane.id), self.slice));
        Ok(())
    }

    fn finish(&mut self, end: Millis, sight: Sight) {
        for curve in &mut self.curves {
            curve.close_slice(end);
            curve.push((end, sight.value(curve.id).number()));
        }
        self.curves.retain(|curve| curve.numbers().next().is_some());
        self.lanes.retain(Lane::is_worth_drawing);
    }
}
