//! What a node has to say, and when its pins say it.

use std::collections::BTreeSet;

use acnet_can::{Bus, Message};
use acnet_control::{Millis, Periodic};
use acnet_signals::{MESSAGE_COUNT, MessageSet, Typed};

use crate::inbox::MOST_WAITING;
use crate::{Outgoing, SeatSpec};

/// Changes of a node's pins go out at once, but no closer together than this.
const CHANGE_GAP: Millis = Millis(5);

/// The current content of each message.
#[derive(Debug, Clone)]
pub struct Outbox {
    payloads: [u64; MESSAGE_COUNT],
    /// Since they were sent.
    changed: MessageSet,
    silenced: MessageSet,
    /// The messages with no period that have yet to go out, with their payloads.
    on_demand: Vec<(&'static Message, u64)>,
}

impl Default for Outbox {
    fn default() -> Outbox {
        let none = MessageSet::default();
        Outbox { payloads: [0; MESSAGE_COUNT], changed: none, silenced: none, on_demand: Vec::new() }
    }
}

impl Outbox {
    /// Sets a message's content. One that has no period goes out once for each call.
    #[inline]
    pub fn put<M: Typed>(&mut self, message: M) {
        let (index, payload) = (M::LAYOUT.index, message.encode());
        let is_on_demand = M::LAYOUT.period_ms.is_none();
        if is_on_demand && self.on_demand.len() < MOST_WAITING {
            self.on_demand.push((M::LAYOUT, payload));
        }
        if self.payloads[index] != payload || is_on_demand {
            self.payloads[index] = payload;
            self.changed |= MessageSet::only(M::LAYOUT);
        }
    }

    /// Stops or resumes a harness message, as a broken link would.
    pub fn silence(&mut self, message: &'static Message, is_silent: bool) {
        self.silenced.put(message, is_silent);
    }

    #[inline]
    pub fn payload(&self, message: &Message) -> u64 {
        self.payloads[message.index]
    }
}

/// Sends a node's harness messages at their periods, and on a change.
#[derive(Debug, Clone)]
pub struct PinSchedule {
    /// Each period, with its messages.
    groups: Vec<(Periodic, MessageSet)>,
    own: MessageSet,
    next_change: Millis,
    next_period: Millis,
}

impl PinSchedule {
    pub fn new(seat: &SeatSpec, now: Millis) -> PinSchedule {
        let pins = || seat.sends_on(Bus::Harness);
        let periods_ms: BTreeSet<u64> = pins().filter_map(|it| it.period_ms).collect();
        let group = |ms| {
            (Periodic::starting(now, Millis(ms)), pins().filter(|it| it.period_ms == Some(ms)).collect())
        };
        PinSchedule {
            groups: periods_ms.into_iter().map(group).collect(),
            own: pins().collect(),
            next_change: now,
            next_period: now,
        }
    }

    #[inline]
    pub fn deadline(&self, outbox: &Outbox) -> Millis {
        if (outbox.changed & self.own).is_empty() {
            self.next_period
        } else {
            self.next_period.min(self.next_change)
        }
    }

    /// Hands `send` each message that is due, with its frame.
    #[inline]
    pub fn poll(
        &mut self,
        now: Millis,
        outbox: &mut Outbox,
        mut send: impl FnMut(&'static Message, Outgoing),
    ) {
        if now < self.deadline(outbox) {
            return;
        }
        let due = self.take_due(now, outbox);
        let mut send = |message: &'static Message, payload| {
            send(message, Outgoing::normal(Bus::Harness, message.frame(payload)));
        };
        let on_demand: MessageSet = outbox.on_demand.iter().map(|&(message, _)| message).collect();
        (due - on_demand).iter().for_each(|message| send(message, outbox.payload(message)));
        for &(message, payload) in outbox.on_demand.iter().filter(|(message, _)| due.contains(message)) {
            send(message, payload);
        }
        outbox.on_demand.clear();
    }

    #[inline]
    fn take_due(&mut self, now: Millis, outbox: &mut Outbox) -> MessageSet {
        let mut cyclic = MessageSet::default();
        self.next_period = Millis::NEVER;
        for (period, messages) in &mut self.groups {
            if period.fire(now) {
                cyclic |= *messages;
            }
            self.next_period = self.next_period.min(period.deadline());
        }
        let changed = std::mem::take(&mut outbox.changed) & self.own;
        if !(changed - cyclic).is_empty() {
            self.next_change = now + CHANGE_GAP;
        }
        (cyclic | changed) - outbox.silenced
    }
}
