//! What acnet does round the plain ports of the user's ECU, as round its own ECUs' logic: checking frames, timeouts,
//! sending and sleep.

mod source;

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_signals::{EcuLayout, Ignition, MessageSet};
use acnet_vehicle::Vehicle;

use crate::{Arrival, Inbox, NodeId, Outbox, PIN_TIMEOUT, PinSchedule, SeatSpec, Wakefulness};
pub use source::{Quantity, Source};

#[derive(Clone)]
pub struct Framing {
    pub inbox: Inbox,
    pub outbox: Outbox,
    pub pins: PinSchedule,
    /// The messages that the inbox keeps.
    pub reads: MessageSet,
    /// Those that this vehicle has. No other counts as lost.
    fitted: MessageSet,
    /// Until then no input changes. A frame with news brings it forward.
    pub inputs_hold_until: Millis,
    ecu: &'static EcuLayout,
    wakefulness: Wakefulness,
    powered_at: Millis,
    has_mailboxes: bool,
    pub is_awake: bool,
}

impl Framing {
    /// For an ECU's seat. It keeps the messages of `reads`, and sends those of `sends` that the seat has.
    pub fn new(
        seat: NodeId,
        vehicle: &Vehicle,
        mut reads: MessageSet,
        sends: MessageSet,
        now: Millis,
    ) -> Framing {
        let ecu = seat.ecu().expect("the plant has no seat");
        let (mut spec, mut outbox) = (SeatSpec::of(seat, vehicle), Outbox::default());
        spec.sends.iter().for_each(|message| outbox.silence(message, !sends.contains(message)));
        spec.sends.retain(|message| sends.contains(message));
        reads.put(ecu.ignition.0, !spec.sends.is_empty() || !reads.is_empty());
        Framing {
            inbox: Inbox::new(&Vec::from_iter(reads.iter()), Millis::from_seconds(vehicle.network.timeout_s)),
            outbox,
            pins: PinSchedule::new(&spec, now),
            reads,
            fitted: NodeId::ALL.into_iter().flat_map(|node| SeatSpec::of(node, vehicle).sends).collect(),
            inputs_hold_until: now,
            ecu,
            wakefulness: Wakefulness::asleep(vehicle),
            powered_at: now,
            has_mailboxes: spec.sends_on(Bus::Vehicle).next().is_some(),
            is_awake: false,
        }
    }

    /// Returns whether it needs a turn now: it wakes with the key, however long the ECU's own step is.
    #[inline]
    pub fn receive(&mut self, now: Millis, arrival: &Arrival) -> bool {
        if !self.inbox.receive(now, arrival) {
            return false;
        }
        self.inputs_hold_until = Millis::ZERO;
        arrival.message == Some(self.ecu.ignition.0)
    }

    #[inline]
    pub fn follow_ignition(&mut self, now: Millis) {
        let (message, signal) = self.ecu.ignition;
        let ignition = Ignition::from_raw(signal.raw(self.inbox.payload(now, message).unwrap_or_default()));
        if self.wakefulness.follow(now, ignition) {
            self.inputs_hold_until = now;
        }
        self.is_awake = self.has_mailboxes && self.wakefulness.is_awake(now);
    }

    /// A source's value, and the time until which only a frame with news can change it.
    #[inline]
    pub fn read(&self, now: Millis, Source { message, quantity }: Source) -> (f64, Millis) {
        let until = |moment| if now < moment { moment } else { Millis::NEVER };
        let expires = self.inbox.expires(message);
        match quantity {
            Quantity::Signal(signal) => {
                (signal.decode(self.inbox.payload(now, message).unwrap_or_default()), until(expires))
            }
            Quantity::Age => ((now - self.inbox.heard_at(message).max(self.powered_at)).seconds(), now),
            Quantity::Lost => {
                let lost_at = expires.max(self.supervised_from(message));
                ((now >= lost_at).into(), until(lost_at))
            }
        }
    }

    fn supervised_from(&self, message: &'static Message) -> Millis {
        match message.bus {
            _ if !self.fitted.contains(message) => Millis::NEVER,
            Bus::Vehicle => self.wakefulness.supervises_from(),
            // The harness never sleeps.
            Bus::Harness => self.powered_at + PIN_TIMEOUT,
        }
    }
}
