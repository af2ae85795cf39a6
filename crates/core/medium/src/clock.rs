//! When a cyclic frame is due: on the dot, or by a clock that drifts and a task that runs late.

use acnet_control::{Dice, Micros, Millis, Periodic};

/// Assumed, within what was measured on related Nissans: see `docs/timing.md`.
const MOST_DRIFT_PPM: u64 = 750;
const MOST_PHASE_US: u64 = 99_999;
const WORST_LATENESS_US: [u64; 2] = [1200, 1700];

/// One sender's sense of time. All its messages share it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    nanos_per_ms: u64,
    phase_us: u64,
    worst_lateness_us: u64,
    lateness_seed: u64,
}

impl Clock {
    pub(crate) fn new(seed: u64, sender: &str) -> Clock {
        let mut dice = Dice::new(seed, sender.bytes().map(u64::from));
        Clock {
            nanos_per_ms: dice.between(1_000_000 - MOST_DRIFT_PPM, 1_000_000 + MOST_DRIFT_PPM),
            phase_us: dice.between(0, MOST_PHASE_US),
            worst_lateness_us: dice.between(WORST_LATENESS_US[0], WORST_LATENESS_US[1]),
            lateness_seed: dice.between(0, u64::MAX - 1),
        }
    }

    /// When the frames of a tick are ready. A task is mostly a little late, seldom much, and never by its whole period.
    #[inline]
    fn due(&self, tick_ns: u64, period: Millis) -> (Millis, u16) {
        let draw = Dice::new(self.lateness_seed ^ tick_ns, []).between(0, u32::MAX.into());
        let lateness = Micros(((draw >> 16) * (draw & 0xFFFF) * self.worst_lateness_us) >> 32);
        (Micros(tick_ns / 1000) + lateness.min((period - Millis(1)).into())).split()
    }
}

/// Like [`Periodic`], it skips the deadlines that it has missed.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Schedule {
    Exact(Periodic),
    Clocked { clock: Clock, period: Millis, tick_ns: u64, due: (Millis, u16) },
}

impl Schedule {
    /// With a clock, the first deadline is up to a period later.
    pub(crate) fn starting(first: Millis, period: Millis, clock: Option<Clock>) -> Schedule {
        let Some(clock) = clock else { return Schedule::Exact(Periodic::starting(first, period)) };
        let period = period.max(Millis(1));
        let phase_ns = clock.phase_us * 1000 % period.0.saturating_mul(clock.nanos_per_ms);
        let tick_ns = first.0.saturating_mul(1_000_000).saturating_add(phase_ns);
        Schedule::Clocked { clock, period, tick_ns, due: clock.due(tick_ns, period) }
    }

    pub(crate) fn clock(&self) -> Option<Clock> {
        if let Schedule::Clocked { clock, .. } = *self { Some(clock) } else { None }
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Millis {
        match self {
            Schedule::Exact(grid) => grid.deadline(),
            Schedule::Clocked { due, .. } => due.0,
        }
    }

    /// If a deadline has come: how far into its millisecond it lay. The next one is then the first after `now`.
    #[inline]
    pub(crate) fn fire(&mut self, now: Millis) -> Option<u16> {
        match self {
            Schedule::Exact(grid) => grid.fire(now).then_some(0),
            Schedule::Clocked { due, .. } if now < due.0 => None,
            Schedule::Clocked { clock, period, tick_ns, due } => {
                let (_, micros) = *due;
                while due.0 <= now {
                    *tick_ns = tick_ns.saturating_add(period.0.saturating_mul(clock.nanos_per_ms));
                    *due = clock.due(*tick_ns, *period);
                }
                Some(micros)
            }
        }
    }
}
