//! acnet's own ECU as a guest, behind filters that change what it hears and sends.

use std::collections::VecDeque;

use acnet_can::{Bus, Frame, Message};
use acnet_catalog::Ecu;
use acnet_control::Millis;
use acnet_medium::Plugged;
use acnet_model::{Arrival, Breakdown, Node, Outgoing};

/// Gives what takes the place of a frame of that message; `None` loses it.
pub(super) type Filter = Box<dyn FnMut(&'static Message, Frame) -> Option<Frame>>;

/// All that lies between the ECU and its seat.
#[derive(Default)]
pub(super) struct Wrapping {
    pub(super) heard: Vec<Filter>,
    pub(super) sent: Vec<Filter>,
    /// It sends that frame on that bus with each of the message.
    pub(super) stray: Option<(&'static Message, Bus, Frame)>,
    /// It hears the last frame of the first message again with each of the second.
    pub(super) unwatched: Option<(&'static Message, &'static Message)>,
    pub(super) lateness: Millis,
    pub(super) stays_off: bool,
}

pub(super) struct Guest {
    ecu: Plugged<Ecu>,
    wrapping: Wrapping,
    /// Each with the time when it goes out.
    waiting: VecDeque<(Millis, Outgoing)>,
    last_unwatched: Option<Frame>,
}

impl Guest {
    pub(super) fn new(ecu: Plugged<Ecu>, wrapping: Wrapping) -> Guest {
        Guest { ecu, wrapping, waiting: VecDeque::new(), last_unwatched: None }
    }
}

fn filtered(filters: &mut [Filter], message: &'static Message, frame: Frame) -> Option<Frame> {
    filters.iter_mut().try_fold(frame, |frame, filter| filter(message, frame))
}

impl Node for Guest {
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        let Some(message) = arrival.message else { return };
        match (self.wrapping.unwatched, self.last_unwatched) {
            (Some((unwatched, _)), _) if message == unwatched => self.last_unwatched = Some(arrival.frame),
            (Some((unwatched, other)), Some(last)) if message == other => {
                self.ecu.receive(now, &Arrival::new(unwatched.bus, last))
            }
            _ => {}
        }
        if self.wrapping.heard.is_empty() {
            self.ecu.receive(now, arrival);
        } else if let Some(frame) = filtered(&mut self.wrapping.heard, message, arrival.frame) {
            self.ecu.receive(now, &Arrival::new(arrival.bus, frame));
        }
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        let Wrapping { sent, stray, lateness, .. } = &mut self.wrapping;
        let mut fresh = Vec::new();
        self.ecu.poll(now, &mut fresh)?;
        for Outgoing { bus, frame, .. } in fresh {
            let message = acnet_signals::message(bus, frame.id()).unwrap();
            if let Some(frame) = filtered(sent, message, frame) {
                self.waiting.push_back((now + *lateness, Outgoing::normal(bus, frame)));
            }
            if let Some((_, bus, frame)) = stray.filter(|(own, ..)| *own == message) {
                self.waiting.push_back((now + *lateness, Outgoing::normal(bus, frame)));
            }
        }
        while self.waiting.front().is_some_and(|(due, _)| *due <= now) {
            out.extend(self.waiting.pop_front().map(|(_, outgoing)| outgoing));
        }
        Ok(())
    }

    fn deadline(&self) -> Millis {
        self.ecu.deadline().min(self.waiting.front().map_or(Millis::NEVER, |(due, _)| *due))
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        self.waiting.clear();
        self.ecu.set_power(now, is_on && !self.wrapping.stays_off);
    }
}
