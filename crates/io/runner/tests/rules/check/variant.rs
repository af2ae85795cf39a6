//! The ways in which an ECU can differ from acnet's own.

use acnet_can::{Bus, Frame, Id, Message, Signal};
use acnet_control::Millis;
use acnet_medium::Plugged;
use acnet_model::NodeId;
use acnet_signals::MESSAGE_COUNT;
use acnet_vehicle::Vehicle;
use serde_json::Value;

use super::guest::{Guest, Wrapping};

/// The most that a vehicle takes for a timeout, and longer than any case waits.
const FOR_EVER_S: f64 = 30.0;

#[derive(Default)]
pub(super) struct Variant {
    figures: Vec<(&'static str, Value)>,
    wrapping: Wrapping,
}

/// acnet's own ECU, so far unchanged.
pub(super) fn own() -> Variant {
    Variant::default()
}

impl Variant {
    pub(super) fn seated(self, seat: NodeId, vehicle: &Vehicle) -> Guest {
        let change = |vehicle: Vehicle, (key, value)| vehicle.with_figure(key, value).unwrap();
        let believed = self.figures.into_iter().fold(vehicle.clone(), change);
        let ecu = acnet_catalog::ecu(seat, &believed, Millis::ZERO).unwrap();
        Guest::new(Plugged::new(ecu, seat, &believed, Millis::ZERO), self.wrapping)
    }

    /// Only this ECU goes by the new figure. The rest of the car keeps the old one.
    pub(super) fn with(mut self, key: &'static str, value: impl Into<Value>) -> Variant {
        self.figures.push((key, value.into()));
        self
    }

    pub(super) fn filtering_heard(
        mut self,
        filter: impl FnMut(&'static Message, Frame) -> Option<Frame> + 'static,
    ) -> Variant {
        self.wrapping.heard.push(Box::new(filter));
        self
    }

    pub(super) fn filtering_sent(
        mut self,
        filter: impl FnMut(&'static Message, Frame) -> Option<Frame> + 'static,
    ) -> Variant {
        self.wrapping.sent.push(Box::new(filter));
        self
    }

    /// It misreads a signal. `change` works in the signal's unit, and a flag is 0 or 1.
    pub(super) fn hearing(self, signal: &'static Signal, change: fn(f64) -> f64) -> Variant {
        self.filtering_heard(move |message, frame| Some(changed(message, frame, signal, change)))
    }

    pub(super) fn sending(self, signal: &'static Signal, change: fn(f64) -> f64) -> Variant {
        self.filtering_sent(move |message, frame| Some(changed(message, frame, signal, change)))
    }

    /// Every frame goes out that much later.
    pub(super) fn late(mut self, lateness_ms: u64) -> Variant {
        self.wrapping.lateness = Millis(lateness_ms);
        self
    }

    pub(super) fn at_half_rate(self, slow: &'static Message) -> Variant {
        let mut is_sent = false;
        self.filtering_sent(move |message, frame| {
            is_sent ^= message == slow;
            (is_sent || message != slow).then_some(frame)
        })
    }

    pub(super) fn with_length(self, wrong: &'static Message, len: usize) -> Variant {
        self.filtering_sent(move |message, frame| {
            Some(if message == wrong { Frame::from_payload(frame.id(), len, frame.payload()) } else { frame })
        })
    }

    /// With each frame of its own message it sends one of another ECU's.
    pub(super) fn also_sending(mut self, own: &'static Message, other: &'static Message) -> Variant {
        self.wrapping.stray = Some((own, other.bus, other.frame(0)));
        self
    }

    /// The same, with any ID of the vehicle bus.
    pub(super) fn also_sending_id(mut self, own: &'static Message, id: u32) -> Variant {
        let frame = Frame::from_payload(Id::standard(id).unwrap(), 8, 0);
        self.wrapping.stray = Some((own, Bus::Vehicle, frame));
        self
    }

    /// It loses every fourth frame of that message.
    pub(super) fn skipping_some(self, slow: &'static Message) -> Variant {
        let mut count = 0;
        self.filtering_sent(move |message, frame| {
            count += u32::from(message == slow);
            (message != slow || count % 4 != 0).then_some(frame)
        })
    }

    /// A duty that it sends moves by at most 20 % in each frame.
    pub(super) fn ramping(self, duty: &'static Signal) -> Variant {
        let mut last = 0.0;
        self.filtering_sent(move |message, frame| {
            if message.signals.contains(duty) {
                last += (duty.decode(frame.payload()) - last).clamp(-20.0, 20.0);
            }
            Some(changed(message, frame, duty, |_| last))
        })
    }

    /// Sound, with the network's assumed times near their shortest.
    pub(super) fn hasty(self) -> Variant {
        self.with("network.timeout_s", 0.5).with("network.sleep_after_s", 1.5).with("network.code_after_s", 1)
    }

    /// Sound, with those times near their longest.
    pub(super) fn patient(self) -> Variant {
        self.with("network.timeout_s", 4.5).with("network.sleep_after_s", 9).with("network.code_after_s", 4.5)
    }

    pub(super) fn counting_modulo(self, counts: u64) -> Variant {
        let mut count = 0;
        self.filtering_sent(move |message, frame| {
            let Some((counter, _)) = message.protection() else { return Some(frame) };
            count = (count + 1) % counts;
            Some(message.frame(message.seal(counter.with_raw(frame.payload(), count))))
        })
    }

    pub(super) fn with_inverted_crc(self) -> Variant {
        self.filtering_sent(|message, frame| {
            let bits = message.protection().map_or(0, |(_, checksum)| checksum.with_raw(0, 0xFF));
            Some(with_payload(frame, frame.payload() ^ bits))
        })
    }

    pub(super) fn never_sleeping(self) -> Variant {
        self.with("network.sleep_after_s", FOR_EVER_S)
    }

    /// It goes by the last frame of each message, however old.
    pub(super) fn without_timeouts(self) -> Variant {
        self.with("network.timeout_s", FOR_EVER_S)
    }

    pub(super) fn without_crc_check(self) -> Variant {
        self.filtering_heard(|message, frame| Some(with_payload(frame, message.seal(frame.payload()))))
    }

    pub(super) fn without_counter_check(self) -> Variant {
        self.taking_counters(|_, _| true)
    }

    /// It takes a frame if `follows(last, this)` holds of the counters.
    pub(super) fn taking_counters(self, follows: fn(u64, u64) -> bool) -> Variant {
        let (mut lasts, mut counts) = ([None; MESSAGE_COUNT], [0; MESSAGE_COUNT]);
        self.filtering_heard(move |message, frame| {
            let Some((counter, _)) = message.protection().filter(|_| message.flaw(&frame).is_none()) else {
                return Some(frame);
            };
            let this = counter.raw(frame.payload());
            lasts[message.index].replace(this).is_none_or(|last| follows(last, this)).then(|| {
                counts[message.index] += 1;
                message.frame(message.seal(counter.with_raw(frame.payload(), counts[message.index])))
            })
        })
    }

    /// It does not obey a frame with a wrong length or CRC, but takes it for a sign of life.
    pub(super) fn kept_alive_by_flawed_frames(self) -> Variant {
        let mut lasts = [None; MESSAGE_COUNT];
        let repeating = self.filtering_heard(move |message, frame| {
            if message.signals.is_empty() || message.flaw(&frame).is_none() {
                lasts[message.index] = Some(frame);
            }
            lasts[message.index]
        });
        repeating.without_counter_check()
    }

    /// It takes a frame whose counter stands still for a sign of life, with no news.
    pub(super) fn kept_alive_by_standing_counters(self) -> Variant {
        let mut lasts = [None::<Frame>; MESSAGE_COUNT];
        let repeating = self.filtering_heard(move |message, frame| {
            let Some((counter, _)) = message.protection() else { return Some(frame) };
            let last = &mut lasts[message.index];
            if last.is_none_or(|it| counter.raw(it.payload()) != counter.raw(frame.payload())) {
                *last = Some(frame);
            }
            *last
        });
        repeating.without_counter_check()
    }

    /// It never misses `unwatched`, for as long as `other` comes. The last frame's content stays.
    pub(super) fn not_watching(mut self, unwatched: &'static Message, other: &'static Message) -> Variant {
        self.wrapping.unwatched = Some((unwatched, other));
        self
    }

    /// It takes any flow control to allow all the rest.
    pub(super) fn ignoring_block_size(self) -> Variant {
        self.filtering_heard(|message, frame| match frame.data() {
            &[0x30, _, ref rest @ ..] if message.signals.is_empty() => {
                Frame::new(frame.id(), &[&[0x30, 0], rest].concat())
            }
            _ => Some(frame),
        })
    }

    /// It answers a request to hold an output, but gives the output back.
    pub(super) fn with_idle_active_tests(self) -> Variant {
        self.filtering_heard(|message, frame| match frame.data() {
            &[5..=7, 0x2F, high, low, 0x03, ..] if message.signals.is_empty() => {
                Frame::new(frame.id(), &[4, 0x2F, high, low, 0, 0, 0, 0])
            }
            _ => Some(frame),
        })
    }

    pub(super) fn without_length_check(self) -> Variant {
        self.filtering_heard(|message, frame| Some(message.frame(frame.payload())))
    }

    pub(super) fn staying_off_after_power_loss(mut self) -> Variant {
        self.wrapping.stays_off = true;
        self
    }

    /// It takes each single-frame request for a service as one for another.
    pub(super) fn mistaking_service(self, service: u8, other: u8) -> Variant {
        self.filtering_heard(move |message, frame| match frame.data() {
            &[length @ 1..=7, asked, ref rest @ ..] if message.signals.is_empty() && asked == service => {
                Frame::new(frame.id(), &[&[length, other], rest].concat())
            }
            _ => Some(frame),
        })
    }

    /// Its ISO-TP sends no consecutive frames.
    pub(super) fn without_long_responses(self) -> Variant {
        self.filtering_sent(|message, frame| {
            (!message.signals.is_empty() || frame.data()[0] >> 4 != 2).then_some(frame)
        })
    }
}

fn with_payload(frame: Frame, payload: u64) -> Frame {
    Frame::from_payload(frame.id(), frame.len(), payload)
}

/// A sound frame stays sound, and any other as it is.
fn changed(message: &Message, frame: Frame, signal: &Signal, change: impl Fn(f64) -> f64) -> Frame {
    if !message.signals.contains(signal) || message.flaw(&frame).is_some() {
        return frame;
    }
    let payload = frame.payload();
    message.frame(message.seal(signal.encode(payload, change(signal.decode(payload)))))
}
