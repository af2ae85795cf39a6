//! What a bus with real timing tells of itself: `load.vcan0`, `latency.MESSAGE`, `tec.ECU` and so on.

use std::sync::LazyLock;

use acnet_can::Bus;
use acnet_control::Micros;
use acnet_model::{NodeId, Value, ValueId, ValueSpec};
use acnet_signals::MESSAGES;

use super::controller::{Controller, ErrorState};
use super::{OUTSIDER, RealBus};
use crate::Link;

/// What a measure is taken of, and how.
#[derive(Clone, Copy)]
enum Reading {
    Bus(fn(&RealBus, Micros) -> f64),
    /// From the last latency and the worst.
    Message(fn([Micros; 2]) -> Micros),
    Station(fn(Controller) -> Value),
}

pub struct BusMeasure {
    /// Its name is what stands before the subject's.
    pub spec: ValueSpec,
    reading: Reading,
}

impl BusMeasure {
    /// What stands for the subject in a manual.
    pub fn subject(&self) -> &'static str {
        match self.reading {
            Reading::Bus(_) => Bus::Vehicle.name(),
            Reading::Message(_) => "MESSAGE",
            Reading::Station(_) => "STATION",
        }
    }

    /// Each with its place.
    fn subjects(&self) -> Vec<(&'static str, usize)> {
        match self.reading {
            Reading::Bus(_) => vec![(Bus::Vehicle.name(), 0)],
            Reading::Message(_) => {
                MESSAGES.iter().filter(|it| it.bus == Bus::Vehicle).map(|it| (it.name, it.index)).collect()
            }
            Reading::Station(_) => NodeId::ECUS
                .iter()
                .map(|&ecu| (ecu.name(), ecu as usize))
                .chain([("outsider", OUTSIDER)])
                .collect(),
        }
    }
}

const fn seconds(name: &'static str, doc: &'static str) -> ValueSpec {
    ValueSpec::number(name, "s", [0.0, 1e9], 6, doc)
}

const fn count(name: &'static str, doc: &'static str) -> ValueSpec {
    ValueSpec::number(name, "", [0.0, 1e9], 0, doc)
}

pub const BUS_MEASURES: &[BusMeasure] = &[
    BusMeasure {
        spec: ValueSpec::percent(
            "load",
            "The share of the last second that frames, error frames and their intermissions took. It moves every 100 ms.",
        ),
        reading: Reading::Bus(|bus, now| bus.load.percent(now)),
    },
    BusMeasure {
        spec: count("error_frames", "The frames so far that an error has broken off."),
        reading: Reading::Bus(|bus, _| bus.error_frames.into()),
    },
    BusMeasure {
        spec: seconds(
            "latency",
            "From the queuing of its last frame, or of the first whose place that took, to its last bit. Frames that an attacker adds do not count.",
        ),
        reading: Reading::Message(|[last, _]| last),
    },
    BusMeasure {
        spec: seconds("worst_latency", "The longest of those so far."),
        reading: Reading::Message(|[_, worst]| worst),
    },
    BusMeasure {
        spec: count("tec", "Its controller's transmit error counter."),
        reading: Reading::Station(|it| f64::from(it.tec).into()),
    },
    BusMeasure {
        spec: count("rec", "Its controller's receive error counter."),
        reading: Reading::Station(|it| f64::from(it.rec).into()),
    },
    BusMeasure {
        spec: ValueSpec::one_of(
            "error_state",
            ErrorState::NAMES,
            "`error-active`, `error-passive` or `bus-off`.",
        ),
        reading: Reading::Station(|it| it.state().name().into()),
    },
    BusMeasure {
        spec: count(
            "dropped",
            "Its frames so far that never went out: for a newer one, a full queue, or errors that led to bus-off.",
        ),
        reading: Reading::Station(|it| f64::from(it.dropped).into()),
    },
];

struct Table {
    ids: Vec<ValueId>,
    /// Each with the place of its subject.
    readings: Vec<(Reading, usize)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let entries = BUS_MEASURES.iter().flat_map(|measure| {
        measure.subjects().into_iter().map(|(subject, place)| {
            let name = format!("{}.{subject}", measure.spec.name).leak();
            (ValueSpec { name, ..measure.spec }, (measure.reading, place))
        })
    });
    let (specs, readings): (Vec<_>, _) = entries.unzip();
    Table { ids: ValueId::number_of_real_bus(specs), readings }
});

pub fn bus_values() -> &'static [ValueId] {
    &TABLE.ids
}

impl RealBus {
    /// The one at that place among [`bus_values`].
    pub fn value(&self, place: usize, now: Micros) -> Value {
        TABLE.ids[place].shown(match TABLE.readings[place] {
            (Reading::Bus(read), _) => read(self, now).into(),
            (Reading::Message(read), message) => self.latencies[message].map(|it| read(it).seconds()).into(),
            (Reading::Station(read), station) => {
                let controller = self.controllers[station].at(now);
                (controller.link != Link::Unpowered).then(|| read(controller)).into()
            }
        })
    }
}
