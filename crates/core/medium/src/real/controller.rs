//! A station's CAN controller: its error counters, and when it may send (ISO 11898-1, fault confinement).

use acnet_control::{Micros, Millis};
use acnet_model::named_enum;

use super::bit_times;
use crate::Link;

const PASSIVE_FROM: u32 = 128;
const BUS_OFF_FROM: u32 = 256;
/// An error-passive station lets that many bits pass after its own frame.
const SUSPEND_BITS: u32 = 8;
/// How long its software waits before it lets a controller recover (assumed).
const RESTART_DELAY: Millis = Millis(100);
/// Recovery takes that many runs of that many recessive bits.
const RECOVERY_RUNS: u32 = 128;
pub(super) const RUN_BITS: u32 = 11;

named_enum! {
    pub(super) enum ErrorState {
        Active = "error-active",
        Passive = "error-passive",
        BusOff = "bus-off",
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Controller {
    pub(super) link: Link,
    pub(super) tec: u32,
    pub(super) rec: u32,
    /// It starts no frame before this.
    pub(super) free_at: Micros,
    pub(super) recovery: Option<Recovery>,
    pub(super) dropped: u32,
}

/// The way back from bus-off.
#[derive(Debug, Clone, Copy)]
pub(super) struct Recovery {
    /// From when the bus is recessive, and counts.
    quiet_from: Micros,
    runs_left: u32,
}

impl Recovery {
    /// If no frame comes before that.
    pub(super) fn end(&self) -> Micros {
        self.quiet_from + bit_times(self.runs_left * RUN_BITS)
    }

    /// A frame has dominant bits in that span.
    pub(super) fn interrupt(&mut self, [from, to]: [Micros; 2]) {
        let runs = (from - self.quiet_from).0 / bit_times(RUN_BITS).0;
        self.runs_left = self.runs_left.saturating_sub(runs as u32);
        self.quiet_from = self.quiet_from.max(to);
    }
}

impl Controller {
    pub(super) const NEW: Controller =
        Controller { link: Link::Up, tec: 0, rec: 0, free_at: Micros::ZERO, recovery: None, dropped: 0 };

    pub(super) fn state(&self) -> ErrorState {
        match self.tec.max(self.rec) {
            _ if self.recovery.is_some() || self.link == Link::BusOff => ErrorState::BusOff,
            PASSIVE_FROM.. => ErrorState::Passive,
            _ => ErrorState::Active,
        }
    }

    /// As it is at that time, if the bus stays quiet until then.
    pub(super) fn at(self, time: Micros) -> Controller {
        if self.recovery.is_some_and(|it| it.end() <= time) { self.restarted() } else { self }
    }

    pub(super) fn restarted(self) -> Controller {
        Controller { link: self.link, dropped: self.dropped, ..Controller::NEW }
    }

    pub(super) fn is_faultless(&self) -> bool {
        self.tec == 0 && self.rec == 0
    }

    /// Its own frame has ended, and the bus is idle from `idle_at`.
    pub(super) fn note_sent(&mut self, is_good: bool, idle_at: Micros) {
        self.tec = if is_good { self.tec.saturating_sub(1) } else { self.tec + 8 };
        if self.tec >= BUS_OFF_FROM {
            self.recovery =
                Some(Recovery { quiet_from: idle_at + RESTART_DELAY.into(), runs_left: RECOVERY_RUNS });
        } else if self.state() == ErrorState::Passive {
            self.free_at = idle_at + bit_times(SUSPEND_BITS);
        }
    }

    /// Alone on its wires it gets no acknowledgement, which makes it error-passive within 5 ms and no worse.
    pub(super) fn note_unacknowledged(&mut self) {
        self.tec += PASSIVE_FROM.saturating_sub(self.tec).next_multiple_of(8);
    }

    /// The count stops where a register of eight bits does.
    pub(super) fn note_heard(&mut self, is_good: bool) {
        self.rec =
            if is_good { self.rec.min(PASSIVE_FROM).saturating_sub(1) } else { (self.rec + 1).min(255) };
    }
}
