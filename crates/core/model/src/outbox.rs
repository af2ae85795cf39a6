//! What a node has to say, and when its pins say it.

use std::collections::BTreeSet;

use acnet_can::{Bus, Message};
use acnet_control::{Millis, Periodic};
use acnet_signals::{MESSAGE_COUNT, MESSAGES, MessageSet, Typed};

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
    /// Counts the changes of the vehicle bus's messages.
    revision: u64,
    /// The messages with no period that have yet to go out, with their payloads.
    on_demand: Vec<(&'static Message, u64)>,
}

impl Default for Outbox {
    fn default() -> Outbox {
        let none = MessageSet::default();
        Outbox {
            payloads: [0; MESSAGE_COUNT],
            changed: none,
            silenced: none,
            revision: 0,
            on_demand: Vec::new(),
        }
    }
}

impl Outbox {
    /// Sets a message's content. One that has no period goes out once for each call.
    #[inline]
    pub fn put<M: Typed>(&mut self, message: M) {
        self.put_payload(M::LAYOUT, message.encode());
    }

    /// As [`Outbox::put`], already encoded.
    #[inline]
    pub fn put_payload(&mut self, message: &'static Message, payload: u64) {
        let is_on_demand = message.period_ms.is_none();
        if is_on_demand && self.on_demand.len() < MOST_WAITING {
            self.on_demand.push((message, payload));
        }
        if self.payloads[message.index] != payload || is_on_demand {
            self.payloads[message.index] = payload;
            self.changed |= MessageSet::only(message);
            self.revision += u64::from(message.bus == Bus::Vehicle);
        }
    }

    /// The same for outputs that are levels: a message with no period goes out once for each change.
    #[inline]
    pub fn put_if_changed(&mut self, message: &'static Message, payload: u64) {
        if payload != self.payload(message) {
            self.put_payload(message, payload);
        }
    }

    /// Stops or resumes a message, as a broken link would. The node may still send such a frame itself.
    pub fn silence(&mut self, message: &'static Message, is_silent: bool) {
        self.silenced.put(message, is_silent);
    }

    #[inline]
    pub fn silenced(&self) -> MessageSet {
        self.silenced
    }

    /// It changes when a message of the vehicle bus does.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn payload(&self, message: &Message) -> u64 {
        self.payloads[message.index]
    }
}

/// Sends a node's harness messages at their periods, and on a change.
#[derive(Debug, Clone)]
pub struct PinSchedule {
    groups: Vec<Group>,
    own: MessageSet,
    /// The payload of each cyclic message as it last went out.
    sent: [u64; MESSAGE_COUNT],
    next_change: Millis,
    next_period: Millis,
    /// In a rest: the messages that have gone out since it began, and whose repeats are left out.
    settled: Option<MessageSet>,
}

/// The messages of one period.
#[derive(Debug, Clone)]
struct Group {
    schedule: Periodic,
    messages: MessageSet,
    /// Those whose last frame was left out, and when that was.
    left_out: MessageSet,
    left_out_at: Millis,
}

impl PinSchedule {
    pub fn new(seat: &SeatSpec, now: Millis) -> PinSchedule {
        let pins = || seat.sends_on(Bus::Harness);
        let periods_ms: BTreeSet<u64> = pins().filter_map(|it| it.period_ms).collect();
        let group = |ms| Group {
            schedule: Periodic::starting(now, Millis(ms)),
            messages: pins().filter(|it| it.period_ms == Some(ms)).collect(),
            left_out: MessageSet::default(),
            left_out_at: now,
        };
        PinSchedule {
            groups: periods_ms.into_iter().map(group).collect(),
            own: pins().collect(),
            sent: [0; _],
            next_change: now,
            next_period: now,
            settled: None,
        }
    }

    /// See [`Node::let_rest`](crate::Node::let_rest).
    pub fn let_rest(&mut self) {
        self.settled = Some(MessageSet::default());
    }

    /// Hands `send` the last frame of each message that was left out, with its time.
    pub fn end_rest(&mut self, mut send: impl FnMut(Millis, &'static Message, Outgoing)) {
        self.settled = None;
        for group in &mut self.groups {
            for message in std::mem::take(&mut group.left_out).iter() {
                let frame = message.frame(self.sent[message.index]);
                send(group.left_out_at, message, Outgoing::normal(Bus::Harness, frame));
            }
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
        let (cyclic, on_demand) = self.take_due(now, outbox);
        let mut send = |message: &'static Message, payload| {
            send(message, Outgoing::normal(Bus::Harness, message.frame(payload)));
        };
        for place in cyclic.places() {
            self.sent[place] = outbox.payloads[place];
            send(&MESSAGES[place], self.sent[place]);
        }
        for &(message, payload) in outbox.on_demand.iter().filter(|(message, _)| on_demand.contains(message))
        {
            send(message, payload);
        }
        outbox.on_demand.clear();
    }

    /// The messages to send: those that have a period, and those that have none.
    #[inline]
    fn take_due(&mut self, now: Millis, outbox: &mut Outbox) -> (MessageSet, MessageSet) {
        let changed = std::mem::take(&mut outbox.changed) & self.own;
        let repeats = self.settled.unwrap_or_default() - changed - outbox.silenced;
        let (mut on_time, mut cyclic) = (MessageSet::default(), MessageSet::default());
        self.next_period = Millis::NEVER;
        for group in &mut self.groups {
            group.left_out = group.left_out - changed;
            if group.schedule.fire(now) {
                on_time |= group.messages;
                (group.left_out, group.left_out_at) = (group.messages & repeats, now);
            }
            cyclic |= group.messages;
            self.next_period = self.next_period.min(group.schedule.deadline());
        }
        if !(changed - on_time).is_empty() {
            self.next_change = now + CHANGE_GAP;
        }
        let due = (on_time | changed) - outbox.silenced - repeats;
        self.settled = self.settled.map(|settled| settled | due);
        (due & cyclic, due - cyclic)
    }
}
