//! A seat's connection to the vehicle bus: a [`Line`] for each message that the seat is to send.

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_model::fault::{Effect, NetworkEffect};
use acnet_model::{Outbox, Outgoing};

use crate::line::Line;

#[derive(Debug, Clone)]
pub(crate) struct Port {
    lines: Vec<Line>,
    is_bus_off: bool,
    /// The node gave its mailboxes at the last poll.
    has_mailboxes: bool,
    deadline: Millis,
}

impl Port {
    pub(crate) fn new(messages: impl Iterator<Item = &'static Message>, now: Millis) -> Port {
        let lines = messages.map(|message| Line::new(message, now)).collect();
        Port { lines, is_bus_off: false, has_mailboxes: false, deadline: Millis::NEVER }
    }

    pub(crate) fn reset(&mut self, now: Millis) {
        *self = Port::new(self.lines.iter().map(|line| line.message), now);
    }

    /// What the node had sent is gone with its supply.
    pub(crate) fn forget(&mut self) {
        self.lines.iter_mut().for_each(Line::forget);
        self.has_mailboxes = false;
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

    /// Takes a frame that the node has sent itself. One that is not among the seat's cyclic messages, such as an
    /// answer to a scan tool, is stopped by `bus-off` alone.
    pub(crate) fn pass(&mut self, now: Millis, outgoing: Outgoing, out: &mut Vec<Outgoing>) {
        let is_it =
            |line: &&mut Line| line.message.bus == outgoing.bus && line.message.id == outgoing.frame.id();
        if let Some(line) = self.lines.iter_mut().find(is_it) {
            line.pass(now, outgoing.frame, out);
            self.deadline = now;
        } else if self.hears(outgoing.bus) {
            out.push(outgoing);
        }
    }

    /// Sends what is due: from the mailboxes, and what the faults add or have held back.
    #[inline]
    pub(crate) fn poll(&mut self, now: Millis, mailboxes: Option<&Outbox>, out: &mut Vec<Outgoing>) {
        if mailboxes.is_some() != self.has_mailboxes {
            self.has_mailboxes = mailboxes.is_some();
            self.lines.iter_mut().filter(|_| self.has_mailboxes).for_each(|line| line.wake(now));
        } else if now < self.deadline {
            return;
        }
        let mut deadline = Millis::NEVER;
        for line in &mut self.lines {
            deadline = deadline.min(match mailboxes {
                Some(mailboxes) => line.poll_mailbox(now, mailboxes, out),
                None => line.poll_passed(now, out),
            });
        }
        self.deadline = deadline;
    }
}
