//! How each message comes, for the values `age.`, `period.`, `rate.`, `length.`, `counter_errors.` and `crc_errors.`.

use std::collections::VecDeque;
use std::sync::LazyLock;

use acnet_can::{Bus, Flaw, Frame, Message};
use acnet_control::Millis;
use acnet_model::{NodeId, Value, ValueId, ValueSpec};
use acnet_signals::{MESSAGE_COUNT, MESSAGES, Sender};

use crate::dbc_monitor::DbcMonitor;
use crate::monitor::LIFETIME;

const RATE_WINDOW: Millis = Millis(1000);

/// What a measure is taken of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Each message, and all frames of the vehicle bus together.
    BusToo,
    Messages,
    ProtectedMessages,
}

/// Past the place of every message.
const WHOLE_BUS: usize = MESSAGE_COUNT;

/// One thing that is measured of messages.
pub struct Measure {
    /// Its name is what stands before the message's.
    pub spec: ValueSpec,
    scope: Scope,
    get: fn(&Flow, Millis) -> Option<f64>,
}

impl Measure {
    /// Those that need to know nothing of a message but its ID.
    pub(crate) fn of_any_message() -> impl Iterator<Item = &'static Measure> + Clone {
        MEASURES.iter().filter(|measure| measure.scope != Scope::ProtectedMessages)
    }

    /// Such as `age.PowerStatus`. The name is kept for the life of the program.
    pub(crate) fn spec_for(&self, subject: &str) -> ValueSpec {
        ValueSpec { name: format!("{}.{subject}", self.spec.name).leak(), ..self.spec }
    }

    pub(crate) fn of(&self, flow: Option<&Flow>, now: Millis) -> Value {
        flow.and_then(|flow| (self.get)(flow, now)).into()
    }
}

const fn seconds(name: &'static str, doc: &'static str) -> ValueSpec {
    ValueSpec::number(name, "s", [0.0, 1e9], 3, doc)
}

const fn count(name: &'static str, unit: &'static str, doc: &'static str) -> ValueSpec {
    ValueSpec::number(name, unit, [0.0, 1e9], 0, doc)
}

pub const MEASURES: &[Measure] = &[
    Measure {
        spec: seconds("age", "The time since its last frame. It goes on growing while the sender is silent."),
        scope: Scope::BusToo,
        get: |flow, now| Some((now - flow.last_at).seconds()),
    },
    Measure {
        spec: seconds(
            "period",
            "The time between its last two frames. Unknown after a silence of 1 s, or of two such times if longer.",
        ),
        scope: Scope::Messages,
        get: |flow, now| {
            flow.gap.filter(|&gap| now < flow.last_at + LIFETIME.max(gap + gap)).map(Millis::seconds)
        },
    },
    Measure {
        spec: count("rate", "1/s", "How many of its frames came in the last second."),
        scope: Scope::BusToo,
        get: |flow, now| Some((flow.recent.len() - flow.outdated(now)) as f64),
    },
    Measure {
        spec: count("length", "bytes", "The data bytes of its last frame. Unknown from 1 s after that."),
        scope: Scope::Messages,
        get: |flow, now| (now < flow.last_at + LIFETIME).then_some(flow.last.len() as f64),
    },
    Measure {
        spec: count(
            "counter_errors",
            "",
            "Its frames so far whose counter was not one past that of the frame before, if that came within 1 s.",
        ),
        scope: Scope::ProtectedMessages,
        get: |flow, _| Some(flow.counter_errors.into()),
    },
    Measure {
        spec: count("crc_errors", "", "Its frames so far whose checksum was wrong."),
        scope: Scope::ProtectedMessages,
        get: |flow, _| Some(flow.crc_errors.into()),
    },
];

struct Table {
    /// Each with the place of its flow.
    entries: Vec<(&'static Measure, usize)>,
    ids: Vec<ValueId>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let places = |measure: &'static Measure| {
        let is_measured = |it: &&Message| {
            Sender::of(it) != Sender::Pacer && (it.protected || measure.scope != Scope::ProtectedMessages)
        };
        let messages = MESSAGES.iter().filter(is_measured).map(|message| message.index);
        Vec::from_iter(messages.chain((measure.scope == Scope::BusToo).then_some(WHOLE_BUS)))
    };
    let entries: Vec<_> =
        MEASURES.iter().flat_map(|it| places(it).into_iter().map(move |place| (it, place))).collect();
    let spec = |&(measure, place): &(&Measure, usize)| {
        measure.spec_for(MESSAGES.get(place).map_or(Bus::Vehicle.name(), |message| message.name))
    };
    Table { ids: ValueId::number_unlisted(NodeId::Plant, entries.iter().map(spec)), entries }
});

pub fn traffic_values() -> &'static [ValueId] {
    &TABLE.ids
}

/// A message, or a bus, of which a frame has come.
#[derive(Clone)]
pub(crate) struct Flow {
    last: Frame,
    last_at: Millis,
    gap: Option<Millis>,
    /// The times of the last second's frames.
    recent: VecDeque<Millis>,
    counter_errors: u32,
    crc_errors: u32,
}

impl Flow {
    /// `message` is the car's own, if the flow is that of one.
    pub(crate) fn count(slot: &mut Option<Flow>, now: Millis, message: Option<&Message>, frame: &Frame) {
        slot.iter_mut().for_each(|flow| flow.follow(now, message, frame));
        let flow = slot.get_or_insert_with(|| Flow {
            last: *frame,
            last_at: now,
            gap: None,
            recent: VecDeque::new(),
            counter_errors: 0,
            crc_errors: 0,
        });
        flow.crc_errors += u32::from(message.and_then(|it| it.flaw(frame)) == Some(Flaw::BadChecksum));
        flow.recent.drain(..flow.outdated(now));
        flow.recent.push_back(now);
    }

    fn outdated(&self, now: Millis) -> usize {
        self.recent.partition_point(|&at| at + RATE_WINDOW <= now)
    }

    fn follow(&mut self, now: Millis, message: Option<&Message>, frame: &Frame) {
        if let Some((counter, _)) =
            message.and_then(Message::protection).filter(|_| now < self.last_at + LIFETIME)
        {
            let next = counter.with_raw(0, counter.raw(self.last.payload()) + 1);
            self.counter_errors += u32::from(counter.raw(next) != counter.raw(frame.payload()));
        }
        self.gap = Some(now - self.last_at);
        (self.last, self.last_at) = (*frame, now);
    }
}

#[derive(Clone)]
pub(crate) struct Traffic {
    flows: [Option<Flow>; WHOLE_BUS + 1],
    pub(crate) of_dbcs: Option<DbcMonitor>,
    pub(crate) now: Millis,
}

impl Traffic {
    pub(crate) fn starting(now: Millis) -> Traffic {
        Traffic { flows: [const { None }; _], of_dbcs: None, now }
    }

    /// It measures the same things, and has seen nothing.
    pub(crate) fn anew(&self, now: Millis) -> Traffic {
        Traffic { of_dbcs: self.of_dbcs.as_ref().map(DbcMonitor::anew), ..Traffic::starting(now) }
    }

    /// A frame counts by its ID alone.
    #[cold]
    pub(crate) fn see(&mut self, now: Millis, bus: Bus, message: Option<&Message>, frame: &Frame) {
        if let Some(known) = message {
            Flow::count(&mut self.flows[known.index], now, message, frame);
        }
        if bus == Bus::Vehicle {
            Flow::count(&mut self.flows[WHOLE_BUS], now, None, frame);
            self.of_dbcs.iter_mut().for_each(|monitor| monitor.see(now, frame));
        }
    }

    /// `id` is one of the plant's unlisted values, at that place.
    pub(crate) fn value(&self, id: ValueId, place: usize) -> Value {
        match (TABLE.entries.get(place), &self.of_dbcs) {
            (Some(&(measure, flow)), _) => measure.of(self.flows[flow].as_ref(), self.now),
            (None, Some(monitor)) => monitor.value(id, self.now),
            (None, None) => Value::Unknown,
        }
    }
}
