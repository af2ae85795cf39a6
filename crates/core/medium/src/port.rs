//! A seat's connection to the vehicle bus: a [`Line`] for each message that the seat is to send.

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_model::fault::{Effect, NetworkEffect};
use acnet_model::{Outbox, Outgoing};
use acnet_signals::MessageSet;

use crate::clock::Clock;
use crate::line::Line;

/// What a seat asks of its CAN controller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Up,
    Asleep,
    /// By the fault of that name.
    BusOff,
    Unpowered,
}

#[derive(Debug, Clone)]
pub(crate) struct Port {
    lines: Vec<Line>,
    /// With real timing.
    pub(crate) clock: Option<Clock>,
    is_bus_off: bool,
    /// The node has given mailboxes, and no longer does.
    is_asleep: bool,
    /// The revision of the mailboxes that the node gave at the last poll, if it gave them.
    revision: Option<u64>,
    /// The messages that those left out.
    silenced: MessageSet,
    may_rest: bool,
    deadline: Millis,
}

impl Port {
    pub(crate) fn new(
        messages: impl Iterator<Item = &'static Message>,
        now: Millis,
        clock: Option<Clock>,
    ) -> Port {
        let lines = messages.map(|message| Line::new(message, now, clock)).collect();
        Port {
            lines,
            clock,
            is_bus_off: false,
            is_asleep: false,
            revision: None,
            silenced: MessageSet::default(),
            may_rest: false,
            deadline: Millis::NEVER,
        }
    }

    pub(crate) fn reset(&mut self, now: Millis) {
        *self = Port::new(self.lines.iter().map(|line| line.message), now, self.clock);
    }

    /// What the node had sent is gone with its supply.
    pub(crate) fn forget(&mut self) {
        self.lines.iter_mut().for_each(Line::forget);
        self.revision = None;
    }

    /// Replaces the faults that are on.
    pub(crate) fn suffer(&mut self, now: Millis, effects: &[Effect]) {
        for line in &mut self.lines {
            let faults = effects.iter().filter_map(|effect| match *effect {
                Effect::Network(aim, fault) if aim.is_none_or(|aim| aim == line.message) => Some(fault),
                _ => None,
            });
            let faults = faults.collect();
            line.suffer(now, faults);
        }
        self.is_bus_off = effects.contains(&Effect::Network(None, NetworkEffect::BusOff));
        self.deadline = now;
    }

    #[inline]
    pub(crate) fn hears(&self, bus: Bus) -> bool {
        !self.is_bus_off || bus != Bus::Vehicle
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Millis {
        self.deadline
    }

    #[inline]
    pub(crate) fn link(&self) -> Link {
        match (self.is_bus_off, self.is_asleep) {
            (true, _) => Link::BusOff,
            (false, true) => Link::Asleep,
            (false, false) => Link::Up,
        }
    }

    /// With real timing a repeat still takes its place on the wire, so none is left out.
    pub(crate) fn let_rest(&mut self) {
        self.may_rest = self.clock.is_none();
    }

    pub(crate) fn end_rest(&mut self, through: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        if std::mem::take(&mut self.may_rest) && self.revision.is_some() {
            self.lines.iter_mut().for_each(|line| line.end_rest(through));
            self.deadline = self.lines.iter().map(Line::next_frame).fold(self.deadline, Millis::min);
        }
        left_out.extend(self.lines.iter_mut().filter_map(Line::take_left_out));
    }

    /// Takes a frame that the node has sent itself. One that is not among the seat's cyclic messages, such as an
    /// answer to a scan tool, is stopped by `bus-off` alone.
    pub(crate) fn pass(&mut self, now: Millis, outgoing: Outgoing, out: &mut Vec<Outgoing>) {
        let message = acnet_signals::message_of(outgoing.bus, &outgoing.frame);
        if let Some(line) = self.lines.iter_mut().find(|line| Some(line.message) == message) {
            line.pass(now, outgoing.frame, out);
            self.deadline = now;
        } else if self.hears(outgoing.bus) {
            out.push(outgoing);
        }
    }

    /// A message that is no longer left out starts now.
    #[cold]
    fn follow_silence(&mut self, now: Millis, silenced: MessageSet) {
        let begun = std::mem::replace(&mut self.silenced, silenced) - silenced;
        self.lines.iter_mut().filter(|line| begun.contains(line.message)).for_each(|line| line.wake(now));
        self.deadline = now;
    }

    /// Sends what is due: from the mailboxes, and what the faults add or have held back.
    #[inline]
    pub(crate) fn poll(&mut self, now: Millis, mailboxes: Option<&Outbox>, out: &mut Vec<Outgoing>) {
        if let Some(silenced) = mailboxes.map(Outbox::silenced).filter(|&it| it != self.silenced) {
            self.follow_silence(now, silenced);
        }
        let revision = mailboxes.map(Outbox::revision);
        let before = std::mem::replace(&mut self.revision, revision);
        match (before, revision) {
            (None, Some(_)) => self.lines.iter_mut().for_each(|line| line.wake(now)),
            (Some(_), None) => self.lines.iter_mut().for_each(|line| line.end_rest(now - Millis(1))),
            _ if now < self.deadline && (before == revision || !self.may_rest) => return,
            _ => {}
        }
        if before.is_some() != revision.is_some() {
            self.is_asleep = revision.is_none();
        }
        let mut deadline = Millis::NEVER;
        for line in &mut self.lines {
            deadline = deadline.min(match mailboxes.filter(|it| !it.silenced().contains(line.message)) {
                Some(mailboxes) => line.poll_mailbox(now, mailboxes, self.may_rest, out),
                None => line.poll_passed(now, out),
            });
        }
        self.deadline = deadline;
    }
}
