//! An ECU's cyclic frames on the vehicle bus, with their counters, checksums and network faults.

use std::collections::VecDeque;

use acnet_can::{Bus, Frame, Message, Signal};
use acnet_control::{Millis, Periodic};

use crate::fault::{Effect, NetworkEffect};
use crate::{Label, Outbox, Outgoing, Seat};

#[derive(Debug)]
pub(super) struct Transmitter {
    lines: Vec<Line>,
    deadline: Millis,
}

/// One message.
#[derive(Debug)]
struct Line {
    message: &'static Message,
    period: Millis,
    schedule: Periodic,
    counter: u64,
    faults: Vec<NetworkEffect>,
    babble: Option<Periodic>,
    /// The raw value of each stuck signal.
    stuck: Vec<(&'static Signal, u64)>,
    /// Frames that a delay holds back, each with the time that it was due.
    delayed: VecDeque<(Millis, Outgoing)>,
    delay: Millis,
}

impl Transmitter {
    pub(super) fn new(seat: &Seat, now: Millis) -> Transmitter {
        Transmitter {
            lines: seat.sends_on(Bus::Vehicle).map(|it| Line::new(it, now)).collect(),
            deadline: now,
        }
    }

    /// Replaces the faults that are on.
    pub(super) fn apply(&mut self, now: Millis, effects: &[Effect]) {
        for line in &mut self.lines {
            let faults = effects.iter().filter_map(|effect| match *effect {
                Effect::Network(aim, fault) if aim.is_none_or(|aim| aim == line.message) => Some(fault),
                _ => None,
            });
            let faults = faults.collect();
            line.apply(now, faults);
        }
        self.deadline = now;
    }

    /// Starts every period anew, after a sleep. What a delay still held is lost.
    pub(super) fn wake(&mut self, now: Millis) {
        for line in &mut self.lines {
            line.schedule = Periodic::starting(now, line.period);
            line.delayed.clear();
        }
        self.deadline = now;
    }

    #[inline]
    pub(super) fn deadline(&self) -> Millis {
        self.deadline
    }

    #[inline]
    pub(super) fn poll(&mut self, now: Millis, outbox: &Outbox, out: &mut Vec<Outgoing>) {
        if now < self.deadline {
            return;
        }
        self.deadline = Millis::NEVER;
        for line in &mut self.lines {
            let payload = outbox.payload(line.message);
            if !line.faults.is_empty() || !line.delayed.is_empty() {
                self.deadline = self.deadline.min(line.poll_with_faults(now, payload, out));
            } else if line.schedule.fire(now) {
                let frame = line.message.frame(line.protected(payload, 1));
                out.push(Outgoing { bus: Bus::Vehicle, frame, label: Label::Normal });
            }
            self.deadline = self.deadline.min(line.schedule.deadline());
        }
    }
}

fn own_period(message: &Message) -> Millis {
    message.period_ms.map_or(Millis::NEVER, Millis)
}

impl Line {
    fn new(message: &'static Message, now: Millis) -> Line {
        let period = own_period(message);
        Line {
            message,
            period,
            schedule: Periodic::starting(now, period),
            counter: 0,
            faults: Vec::new(),
            babble: None,
            stuck: Vec::new(),
            delayed: VecDeque::new(),
            delay: Millis::ZERO,
        }
    }

    fn apply(&mut self, now: Millis, faults: Vec<NetworkEffect>) {
        if faults == self.faults {
            return;
        }
        let mut period = own_period(self.message);
        (self.delay, self.babble) = (Millis::ZERO, None);
        for fault in &faults {
            match *fault {
                NetworkEffect::Delay(delay) => self.delay = delay,
                NetworkEffect::Babble(every) => self.babble = Some(Periodic::starting(now, every)),
                NetworkEffect::Period(factor) => {
                    period = Millis::from_seconds(own_period(self.message).seconds() * factor);
                }
                _ => {}
            }
        }
        if period != self.period {
            self.period = period;
            self.schedule = Periodic::starting(self.schedule.deadline().min(now + period), period);
        }
        self.stuck.retain(|&(signal, _)| faults.contains(&NetworkEffect::Stuck(signal, None)));
        self.faults = faults;
    }

    /// `payload` with its checksum, and its counter moved on by `count`.
    #[inline]
    fn protected(&mut self, payload: u64, count: u64) -> u64 {
        let Some((counter, _)) = self.message.protection() else { return payload };
        self.counter = self.counter.wrapping_add(count);
        self.message.seal(counter.with_raw(payload, self.counter))
    }

    /// Returns when the faults next need a poll.
    #[cold]
    fn poll_with_faults(&mut self, now: Millis, payload: u64, out: &mut Vec<Outgoing>) -> Millis {
        let is_regular = self.schedule.fire(now);
        let is_extra = self.babble.as_mut().is_some_and(|babble| babble.fire(now));
        if is_regular || is_extra {
            let (frame, is_changed) = self.damaged(payload);
            let is_mistimed = self.delay > Millis::ZERO || self.period != own_period(self.message);
            let label = match (is_regular, is_changed || is_mistimed) {
                (false, _) => Label::Injected,
                (true, true) => Label::Altered,
                (true, false) => Label::Normal,
            };
            self.delayed.push_back((now, Outgoing { bus: Bus::Vehicle, frame, label }));
        }
        let is_lost = self.faults.iter().any(|it| matches!(it, NetworkEffect::Drop | NetworkEffect::BusOff));
        while let Some((_, outgoing)) = self.delayed.pop_front_if(|(due, _)| *due + self.delay <= now) {
            out.extend((!is_lost).then_some(outgoing));
        }
        let next_release = self.delayed.front().map_or(Millis::NEVER, |(due, _)| *due + self.delay);
        next_release.min(self.babble.map_or(Millis::NEVER, |babble| babble.deadline()))
    }

    /// The frame that the faults make of `sound`, and whether they changed it.
    fn damaged(&mut self, sound: u64) -> (Frame, bool) {
        let (mut payload, mut len) = (sound, self.message.len);
        for fault in &self.faults {
            match *fault {
                NetworkEffect::Length(bytes) => len = bytes.unwrap_or(self.message.len - 1),
                NetworkEffect::Stuck(signal, Some(raw)) => payload = signal.with_raw(payload, raw),
                NetworkEffect::Stuck(signal, None) if self.stuck.iter().all(|(it, _)| *it != signal) => {
                    self.stuck.push((signal, signal.raw(sound)));
                }
                _ => {}
            }
        }
        payload = self.stuck.iter().fold(payload, |payload, (signal, raw)| signal.with_raw(payload, *raw));
        let has = |fault| self.message.protected && self.faults.contains(&fault);
        let (bad_counter, bad_checksum) = (has(NetworkEffect::BadCounter), has(NetworkEffect::BadChecksum));
        let is_changed = payload != sound || len != self.message.len || bad_counter || bad_checksum;
        payload = self.protected(payload, u64::from(!bad_counter));
        if let Some((_, checksum)) = self.message.protection().filter(|_| bad_checksum) {
            payload = checksum.with_raw(payload, !checksum.raw(payload));
        }
        (Frame::from_payload(self.message.id, len, payload), is_changed)
    }
}
