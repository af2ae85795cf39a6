//! The last good frame of each message that a node reads.

use std::collections::VecDeque;

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_signals::{MESSAGE_COUNT, Typed};

use crate::{Arrival, Repeat};

/// A pin that has been silent this long counts as unpowered.
pub const PIN_TIMEOUT: Millis = Millis(1000);
/// Frames that are sent on demand wait their turn, as a busy machine delivers several at once.
pub(crate) const MOST_WAITING: usize = 16;

#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    /// Without its counter and checksum.
    payload: u64,
    /// Zero until the first good frame.
    expires: Millis,
    /// Zero for a message that the node does not read.
    lifetime: Millis,
    last_counter: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct Inbox {
    slots: [Slot; MESSAGE_COUNT],
    /// The messages with no period that have yet to be taken, each by its index.
    on_demand: VecDeque<(usize, u64)>,
}

impl Inbox {
    /// `timeout` is how long a frame of the vehicle bus stays good.
    pub fn new(reads: &[&'static Message], timeout: Millis) -> Inbox {
        let mut slots = [Slot::default(); MESSAGE_COUNT];
        for message in reads {
            slots[message.index].lifetime = if message.bus == Bus::Harness { PIN_TIMEOUT } else { timeout };
        }
        Inbox { slots, on_demand: VecDeque::new() }
    }

    /// Does what [`Inbox::receive`] would, if the frame is the same as the last and in time. Returns whether it is.
    #[inline]
    pub fn renew(&mut self, now: Millis, repeat: Repeat) -> bool {
        let slot = &mut self.slots[repeat.place];
        let is_same = slot.payload == repeat.payload && now < slot.expires;
        if is_same {
            slot.expires = now + slot.lifetime;
        }
        is_same
    }

    /// Keeps a frame, unless its length, checksum or counter is wrong. Returns whether it
    /// is news. A counter that jumps loses one frame: the second in a row is taken again.
    #[inline]
    pub fn receive(&mut self, now: Millis, arrival: &Arrival) -> bool {
        let Some(message) = arrival.message.filter(|_| arrival.is_sound) else { return false };
        let slot = &mut self.slots[message.index];
        if slot.lifetime == Millis::ZERO {
            return false;
        }
        let mut payload = arrival.frame.payload();
        if let Some((counter, checksum)) = message.protection() {
            let count = counter.raw(payload);
            let follows = |last: u64| counter.raw(counter.with_raw(0, last + 1)) == count;
            if !slot.last_counter.replace(count).is_none_or(follows) {
                return false;
            }
            payload = checksum.with_raw(counter.with_raw(payload, 0), 0);
        }
        let is_news = slot.payload != payload || slot.expires <= now;
        slot.payload = payload;
        slot.expires = now + slot.lifetime;
        if message.period_ms.is_none() {
            if self.on_demand.len() == MOST_WAITING {
                self.on_demand.pop_front();
            }
            self.on_demand.push_back((message.index, payload));
        }
        is_news
    }

    /// The message, unless it has not come yet or has timed out.
    #[inline]
    pub fn read<M: Typed>(&self, now: Millis) -> Option<M> {
        let slot = &self.slots[M::LAYOUT.index];
        (now < slot.expires).then(|| M::decode(slot.payload))
    }

    /// Each frame once and in order, of a message that is sent on demand.
    #[inline]
    pub fn take<M: Typed>(&mut self) -> Option<M> {
        let place = self.on_demand.iter().position(|(index, _)| *index == M::LAYOUT.index)?;
        let (_, payload) =
            if place == 0 { self.on_demand.pop_front() } else { self.on_demand.remove(place) }?;
        Some(M::decode(payload))
    }

    /// As [`Inbox::read`], undecoded.
    #[inline]
    pub fn payload(&self, now: Millis, message: &Message) -> Option<u64> {
        self.has(now, message).then(|| self.slots[message.index].payload)
    }

    #[inline]
    pub fn has(&self, now: Millis, message: &Message) -> bool {
        now < self.slots[message.index].expires
    }

    /// When the last good frame times out. Zero if none has come.
    #[inline]
    pub fn expires(&self, message: &Message) -> Millis {
        self.slots[message.index].expires
    }

    /// When the last good frame came. Zero if none has.
    #[inline]
    pub fn heard_at(&self, message: &Message) -> Millis {
        self.expires(message) - self.slots[message.index].lifetime
    }
}

#[cfg(test)]
mod tests {
    use acnet_can::Frame;
    use acnet_signals::can::AmpClimate;

    use super::*;

    const CLIMATE: &Message = AmpClimate::LAYOUT;

    fn frame(duty_pct: f64, count: u64) -> Frame {
        let payload = AmpClimate { ecv_duty: duty_pct, ..Default::default() }.encode();
        CLIMATE.frame(CLIMATE.seal(CLIMATE.protection().unwrap().0.with_raw(payload, count)))
    }

    fn duty_after(inbox: &mut Inbox, frame: Frame) -> Option<f64> {
        inbox.receive(Millis(0), &Arrival::new(Bus::Vehicle, frame));
        inbox.read::<AmpClimate>(Millis(0)).map(|message| message.ecv_duty)
    }

    #[test]
    fn a_counter_that_jumps_or_repeats_loses_one_frame() {
        let mut inbox = Inbox::new(&[CLIMATE], Millis(2000));
        let sent = [(1.0, 15), (2.0, 0), (3.0, 0), (4.0, 7), (5.0, 8)];
        let seen = sent.map(|(duty, count)| duty_after(&mut inbox, frame(duty, count)).unwrap());
        assert_eq!(seen, [1.0, 2.0, 2.0, 2.0, 5.0]);
    }

    #[test]
    fn a_wrong_length_or_checksum_is_no_frame() {
        let mut inbox = Inbox::new(&[CLIMATE], Millis(2000));
        let good = frame(50.0, 0);
        assert_eq!(duty_after(&mut inbox, Frame::from_payload(CLIMATE.id, 7, good.payload())), None);
        assert_eq!(duty_after(&mut inbox, CLIMATE.frame(good.payload() ^ 1)), None);
        assert_eq!(duty_after(&mut inbox, good), Some(50.0));
        assert!(inbox.has(Millis(1999), CLIMATE) && !inbox.has(Millis(2000), CLIMATE));
    }
}
