//! One cyclic message on its way from a node to the vehicle bus, and what the network faults do to it.
//!
//! Its content comes from a mailbox, and the line makes the frames; or the node sends the frames itself, and they
//! pass through. A fault changes only what it is about, so it never mends a node's own wrong counter or checksum.

use std::collections::VecDeque;

use acnet_can::{Bus, Frame, Message, Signal};
use acnet_control::{Millis, Periodic};
use acnet_model::fault::NetworkEffect;
use acnet_model::{Label, Outbox, Outgoing};

use crate::clock::{Clock, Schedule};

/// A node that has missed this many periods has stopped sending, and a fault no longer repeats its last frame.
const PERIODS_TO_SILENCE: u64 = 2;

/// What the node means to send.
#[derive(Debug, Clone, Copy)]
struct Content {
    payload: u64,
    len: usize,
    /// How far its counter is past the one before.
    count: u64,
    /// The bits of its checksum that are wrong.
    checksum_error: u64,
}

#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub(crate) message: &'static Message,
    period: Millis,
    schedule: Schedule,
    counter: u64,
    /// The last frame that the node sent itself, and when.
    passed: Option<(Millis, Frame)>,
    faults: Vec<NetworkEffect>,
    babble: Option<Periodic>,
    /// The raw value of each stuck signal.
    stuck: Vec<(&'static Signal, u64)>,
    /// Frames that a delay holds back, each with the time that it was due.
    delayed: VecDeque<(Millis, Outgoing)>,
    delay: Millis,
    /// While it leaves out repeats: the payload that it last sent.
    resting_on: Option<u64>,
    /// The last repeat that was left out, with its time, until a real frame follows it.
    left_out: Option<(Millis, u64)>,
}

fn own_period(message: &Message) -> Millis {
    message.period_ms.map_or(Millis::NEVER, Millis)
}

impl Line {
    pub(crate) fn new(message: &'static Message, now: Millis, clock: Option<Clock>) -> Line {
        let period = own_period(message);
        Line {
            message,
            period,
            schedule: Schedule::starting(now, period, clock),
            counter: 0,
            passed: None,
            faults: Vec::new(),
            babble: None,
            stuck: Vec::new(),
            delayed: VecDeque::new(),
            delay: Millis::ZERO,
            resting_on: None,
            left_out: None,
        }
    }

    /// Starts the period anew, after a sleep. What a delay still held is lost.
    pub(crate) fn wake(&mut self, now: Millis) {
        self.start_schedule(now);
        self.forget();
    }

    fn start_schedule(&mut self, first: Millis) {
        self.schedule = Schedule::starting(first, self.period, self.schedule.clock());
    }

    pub(crate) fn forget(&mut self) {
        self.delayed.clear();
        self.passed = None;
    }

    /// Replaces the faults that are on.
    pub(crate) fn suffer(&mut self, now: Millis, faults: Vec<NetworkEffect>) {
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
            self.start_schedule(self.schedule.deadline().min(now + period));
        }
        self.stuck.retain(|&(signal, _)| faults.contains(&NetworkEffect::Stuck(signal, None)));
        self.faults = faults;
    }

    #[inline]
    fn is_sound(&self) -> bool {
        self.faults.is_empty() && self.delayed.is_empty()
    }

    fn is_retimed(&self) -> bool {
        self.period != own_period(self.message)
    }

    /// Goes back to sending every frame. Those up to and including `through` were left out.
    pub(crate) fn end_rest(&mut self, through: Millis) {
        if let Some(payload) = self.resting_on.take()
            && self.schedule.fire(through).is_some()
        {
            self.left_out = Some((self.schedule.deadline() - self.period, payload));
        }
    }

    pub(crate) fn next_frame(&self) -> Millis {
        self.schedule.deadline()
    }

    pub(crate) fn take_left_out(&mut self) -> Option<(Millis, Outgoing)> {
        self.left_out
            .take()
            .map(|(at, payload)| (at, Outgoing::normal(Bus::Vehicle, self.message.frame(payload))))
    }

    /// Sends what is due of a mailbox, and returns when to poll next. If it `may_rest`, it then leaves out the frames
    /// that would only repeat that one.
    #[inline]
    pub(crate) fn poll_mailbox(
        &mut self,
        now: Millis,
        mailboxes: &Outbox,
        may_rest: bool,
        out: &mut Vec<Outgoing>,
    ) -> Millis {
        let payload = mailboxes.payload(self.message);
        match self.resting_on {
            Some(sent) if sent == payload => return Millis::NEVER,
            Some(_) => self.end_rest(now - Millis(1)),
            None => {}
        }
        let due = self.schedule.fire(now);
        if !self.is_sound() {
            let content = Content { payload, len: self.message.len, count: 1, checksum_error: 0 };
            return self.poll_with_faults(now, content, due, out).min(self.schedule.deadline());
        }
        if let Some(micros) = due {
            let frame = self.message.frame(self.protected(payload, 1, 0));
            out.push(Outgoing { micros, ..Outgoing::normal(Bus::Vehicle, frame) });
            self.left_out = None;
            if may_rest && !self.message.protected {
                self.resting_on = Some(payload);
                return Millis::NEVER;
            }
        }
        self.schedule.deadline()
    }

    /// Takes a frame that the node has sent itself. Under `message-period` it only waits for the line's own time.
    pub(crate) fn pass(&mut self, now: Millis, frame: Frame, out: &mut Vec<Outgoing>) {
        let before = self.passed.replace((now, frame)).map_or(self.counter, |(_, it)| self.counter_of(&it));
        if self.is_retimed() {
            return;
        }
        self.start_schedule(now + self.period);
        if self.is_sound() {
            self.counter = self.counter_of(&frame);
            out.push(Outgoing::normal(Bus::Vehicle, frame));
        } else {
            let count = self.counter_of(&frame).wrapping_sub(before);
            self.poll_with_faults(now, Content { count, ..self.content_of(&frame) }, Some(0), out);
        }
    }

    /// Sends what the faults add to the node's own frames or have held back, and returns when to poll next.
    pub(crate) fn poll_passed(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Millis {
        let Some((at, frame)) = self.passed.filter(|_| !self.is_sound()) else { return Millis::NEVER };
        if now > at + Millis(own_period(self.message).0.saturating_mul(PERIODS_TO_SILENCE)) {
            return self.release(now, out);
        }
        let due = if self.is_retimed() { self.schedule.fire(now) } else { None };
        let next = self.poll_with_faults(now, self.content_of(&frame), due, out);
        if self.is_retimed() { next.min(self.schedule.deadline()) } else { next }
    }

    fn counter_of(&self, frame: &Frame) -> u64 {
        self.message.protection().map_or(0, |(counter, _)| counter.raw(frame.payload()))
    }

    fn content_of(&self, frame: &Frame) -> Content {
        let payload = frame.payload();
        Content { payload, len: frame.len(), count: 1, checksum_error: payload ^ self.message.seal(payload) }
    }

    /// `payload` with its counter moved on by `count`, and a checksum that is off by `checksum_error`.
    #[inline]
    fn protected(&mut self, payload: u64, count: u64, checksum_error: u64) -> u64 {
        let Some((counter, _)) = self.message.protection() else { return payload };
        self.counter = self.counter.wrapping_add(count);
        self.message.seal(counter.with_raw(payload, self.counter)) ^ checksum_error
    }

    /// `due` is how far into the millisecond a frame is due, if one is. Returns when the faults next need a poll.
    #[cold]
    fn poll_with_faults(
        &mut self,
        now: Millis,
        content: Content,
        due: Option<u16>,
        out: &mut Vec<Outgoing>,
    ) -> Millis {
        let is_extra = self.babble.as_mut().is_some_and(|babble| babble.fire(now));
        if due.is_some() || is_extra {
            let (frame, is_changed) = self.damaged(content);
            let label = match (due.is_some(), is_changed || self.delay > Millis::ZERO || self.is_retimed()) {
                (false, _) => Label::Injected,
                (true, true) => Label::Altered,
                (true, false) => Label::Normal,
            };
            self.delayed
                .push_back((now, Outgoing { bus: Bus::Vehicle, frame, label, micros: due.unwrap_or(0) }));
        }
        self.release(now, out).min(self.babble.map_or(Millis::NEVER, |babble| babble.deadline()))
    }

    /// Lets out the frames whose delay is over, and returns when the next one's is.
    fn release(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Millis {
        let is_lost = self.faults.iter().any(|it| matches!(it, NetworkEffect::Drop | NetworkEffect::BusOff));
        while let Some((_, outgoing)) = self.delayed.pop_front_if(|(due, _)| *due + self.delay <= now) {
            out.extend((!is_lost).then_some(outgoing));
        }
        self.delayed.front().map_or(Millis::NEVER, |(due, _)| *due + self.delay)
    }

    /// The frame that the faults make of the content, and whether they changed it.
    fn damaged(&mut self, sound: Content) -> (Frame, bool) {
        let Content { mut payload, mut len, mut count, mut checksum_error } = sound;
        let mut is_spoilt = false;
        for fault in &self.faults {
            match (*fault, self.message.protection()) {
                (NetworkEffect::Length(bytes), _) => len = bytes.unwrap_or(self.message.len - 1),
                (NetworkEffect::Stuck(signal, Some(raw)), _) => payload = signal.with_raw(payload, raw),
                (NetworkEffect::Stuck(signal, None), _) if self.stuck.iter().all(|(it, _)| *it != signal) => {
                    self.stuck.push((signal, signal.raw(sound.payload)));
                }
                (NetworkEffect::BadCounter, Some(_)) => (count, is_spoilt) = (0, true),
                (NetworkEffect::BadChecksum, Some((_, checksum))) => {
                    (checksum_error, is_spoilt) = (checksum.with_raw(0, u64::MAX), true);
                }
                _ => {}
            }
        }
        payload = self.stuck.iter().fold(payload, |payload, (signal, raw)| signal.with_raw(payload, *raw));
        let is_changed = is_spoilt || payload != sound.payload || len != sound.len;
        (
            Frame::from_payload(self.message.id, len, self.protected(payload, count, checksum_error)),
            is_changed,
        )
    }
}
