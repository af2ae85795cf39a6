//! How each message comes, for the values `age.`, `period.`, `rate.`, `length.`, `counter_errors.` and `crc_errors.`.

use std::collections::VecDeque;
use std::sync::LazyLock;

use acnet_can::{Flaw, Frame, Message};
use acnet_control::Millis;
use acnet_model::{NodeId, Value, ValueId, ValueSpec};
use acnet_signals::{MESSAGE_COUNT, MESSAGES, Sender};

use crate::monitor::LIFETIME;

const RATE_WINDOW: Millis = Millis(1000);

/// One thing that is measured of messages.
pub struct Measure {
    /// Its name is what stands before the message's.
    pub spec: ValueSpec,
    needs_protection: bool,
    get: fn(&Flow, Millis) -> Option<f64>,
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
        needs_protection: false,
        get: |flow, now| Some((now - flow.last_at).seconds()),
    },
    Measure {
        spec: seconds(
            "period",
            "The time between its last two frames. Unknown after a silence of 1 s, or of two such times if longer.",
        ),
        needs_protection: false,
        get: |flow, now| {
            flow.gap.filter(|&gap| now < flow.last_at + LIFETIME.max(gap + gap)).map(Millis::seconds)
        },
    },
    Measure {
        spec: count("rate", "1/s", "How many of its frames came in the last second."),
        needs_protection: false,
        get: |flow, now| Some((flow.recent.len() - flow.outdated(now)) as f64),
    },
    Measure {
        spec: count("length", "bytes", "The data bytes of its last frame. Unknown from 1 s after that."),
        needs_protection: false,
        get: |flow, now| (now < flow.last_at + LIFETIME).then_some(flow.last.len() as f64),
    },
    Measure {
        spec: count(
            "counter_errors",
            "",
            "Its frames so far whose counter was not one past that of the frame before, if that came within 1 s.",
        ),
        needs_protection: true,
        get: |flow, _| Some(flow.counter_errors.into()),
    },
    Measure {
        spec: count("crc_errors", "", "Its frames so far whose checksum was wrong."),
        needs_protection: true,
        get: |flow, _| Some(flow.crc_errors.into()),
    },
];

struct Table {
    entries: Vec<(&'static Measure, &'static Message)>,
    ids: Vec<ValueId>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let messages = MESSAGES.iter().filter(|it| !it.signals.is_empty() && Sender::of(it) != Sender::Pacer);
    let pairs = MEASURES.iter().flat_map(|measure| messages.clone().map(move |message| (measure, message)));
    let entries: Vec<_> =
        pairs.filter(|(measure, message)| message.protected || !measure.needs_protection).collect();
    let spec = |(measure, message): &(&Measure, &Message)| ValueSpec {
        name: format!("{}.{}", measure.spec.name, message.name).leak(),
        ..measure.spec
    };
    Table { ids: ValueId::number_unlisted(NodeId::Plant, entries.iter().map(spec)), entries }
});

pub fn traffic_values() -> &'static [ValueId] {
    &TABLE.ids
}

/// A message that has come at least once.
#[derive(Clone)]
struct Flow {
    last: Frame,
    last_at: Millis,
    gap: Option<Millis>,
    /// The times of the last second's frames.
    recent: VecDeque<Millis>,
    counter_errors: u32,
    crc_errors: u32,
}

impl Flow {
    fn outdated(&self, now: Millis) -> usize {
        self.recent.partition_point(|&at| at + RATE_WINDOW <= now)
    }

    fn follow(&mut self, now: Millis, message: &Message, frame: &Frame) {
        if let Some((counter, _)) = message.protection().filter(|_| now < self.last_at + LIFETIME) {
            let next = counter.with_raw(0, counter.raw(self.last.payload()) + 1);
            self.counter_errors += u32::from(counter.raw(next) != counter.raw(frame.payload()));
        }
        self.gap = Some(now - self.last_at);
        (self.last, self.last_at) = (*frame, now);
    }
}

#[derive(Clone)]
pub(crate) struct Traffic {
    flows: [Option<Flow>; MESSAGE_COUNT],
    pub(crate) now: Millis,
}

impl Traffic {
    pub(crate) fn starting(now: Millis) -> Traffic {
        Traffic { flows: [const { None }; _], now }
    }

    /// A frame counts by its ID alone.
    #[cold]
    pub(crate) fn see(&mut self, now: Millis, message: &Message, frame: &Frame) {
        let slot = &mut self.flows[message.index];
        slot.iter_mut().for_each(|flow| flow.follow(now, message, frame));
        let flow = slot.get_or_insert_with(|| Flow {
            last: *frame,
            last_at: now,
            gap: None,
            recent: VecDeque::new(),
            counter_errors: 0,
            crc_errors: 0,
        });
        flow.crc_errors += u32::from(message.flaw(frame) == Some(Flaw::BadChecksum));
        flow.recent.drain(..flow.outdated(now));
        flow.recent.push_back(now);
    }

    pub(crate) fn value(&self, place: usize) -> Value {
        let (measure, message) = TABLE.entries[place];
        self.flows[message.index].as_ref().and_then(|flow| (measure.get)(flow, self.now)).into()
    }
}
