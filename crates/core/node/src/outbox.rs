//! What a node has to say, and when its pins say it.

use acnet_can::{Bus, Message};
use acnet_control::{Millis, Periodic};
use acnet_signals::{MESSAGE_COUNT, Typed};

use crate::inbox::MOST_WAITING;
use crate::{Label, Outgoing, Seat};

/// Changes of a node's pins go out at once, but no closer together than this.
const CHANGE_GAP: Millis = Millis(5);

const _: () = assert!(MESSAGE_COUNT <= 64, "a set of messages is one bit for each, in a u64");

/// The current content of each message.
#[derive(Debug, Clone)]
pub struct Outbox {
    payloads: [u64; MESSAGE_COUNT],
    /// A bit for each message that has changed since it was sent.
    changed: u64,
    /// A bit for each message that is held back.
    silenced: u64,
    /// The messages with no period that have yet to go out, each by its index.
    on_demand: Vec<(usize, u64)>,
}

impl Default for Outbox {
    fn default() -> Outbox {
        Outbox { payloads: [0; MESSAGE_COUNT], changed: 0, silenced: 0, on_demand: Vec::new() }
    }
}

impl Outbox {
    /// Sets a message's content. One that has no period goes out once for each call.
    #[inline]
    pub fn put<M: Typed>(&mut self, message: M) {
        let (index, payload) = (M::LAYOUT.index, message.encode());
        let is_on_demand = M::LAYOUT.period_ms.is_none();
        if is_on_demand && self.on_demand.len() < MOST_WAITING {
            self.on_demand.push((index, payload));
        }
        if self.payloads[index] != payload || is_on_demand {
            self.payloads[index] = payload;
            self.changed |= 1 << index;
        }
    }

    /// Stops or resumes a harness message, as a broken link would.
    pub fn silence(&mut self, message: &Message, silent: bool) {
        self.silenced = self.silenced & !(1 << message.index) | u64::from(silent) << message.index;
    }

    #[inline]
    pub fn payload(&self, message: &Message) -> u64 {
        self.payloads[message.index]
    }
}

/// Sends a node's harness messages at their periods, and on a change.
#[derive(Debug, Clone)]
pub struct PinSchedule {
    /// Each period, with a bit for each of its messages.
    groups: Vec<(Periodic, u64)>,
    own: u64,
    next_change: Millis,
    next_period: Millis,
}

impl PinSchedule {
    pub fn new(seat: &Seat, now: Millis) -> PinSchedule {
        let bits = |wanted: &dyn Fn(&Message) -> bool| {
            seat.sends_on(Bus::Harness).filter(|it| wanted(it)).map(|message| 1 << message.index).sum()
        };
        let mut periods: Vec<u64> = seat.sends_on(Bus::Harness).filter_map(|it| it.period_ms).collect();
        periods.sort_unstable();
        periods.dedup();
        let group =
            |ms| (Periodic::starting(now, Millis(ms)), bits(&|message| message.period_ms == Some(ms)));
        PinSchedule {
            groups: periods.into_iter().map(group).collect(),
            own: bits(&|_| true),
            next_change: now,
            next_period: now,
        }
    }

    #[inline]
    pub fn deadline(&self, outbox: &Outbox) -> Millis {
        if outbox.changed & self.own == 0 { self.next_period } else { self.next_period.min(self.next_change) }
    }

    #[inline]
    pub fn poll(&mut self, now: Millis, outbox: &mut Outbox, out: &mut Vec<Outgoing>) {
        if now < self.deadline(outbox) {
            return;
        }
        let mut due = 0;
        for (period, messages) in &mut self.groups {
            due |= if period.fire(now) { *messages } else { 0 };
        }
        self.next_period = self.groups.iter().map(|group| group.0.deadline()).min().unwrap_or(Millis::NEVER);
        if outbox.changed & self.own & !due != 0 {
            self.next_change = now + CHANGE_GAP;
        }
        due = (due | std::mem::take(&mut outbox.changed)) & self.own & !outbox.silenced;
        let mut send = |index: usize, payload| {
            let frame = acnet_signals::MESSAGES[index].frame(payload);
            out.push(Outgoing { bus: Bus::Harness, frame, label: Label::Normal });
        };
        let on_demand = outbox.on_demand.iter().fold(0, |bits, (index, _)| bits | 1 << index);
        let mut cyclic = due & !on_demand;
        while cyclic != 0 {
            let index = cyclic.trailing_zeros() as usize;
            send(index, outbox.payloads[index]);
            cyclic &= cyclic - 1;
        }
        for (index, payload) in outbox.on_demand.drain(..).filter(|(index, _)| due >> index & 1 == 1) {
            send(index, payload);
        }
    }
}
