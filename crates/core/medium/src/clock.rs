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

    /// A task is mostly a little late and seldom much, and the frames of one tick are late together.
    #[inline]
    fn lateness_us(&self, tick_ns: u64) -> u64 {
        let draw = Dice::new(self.lateness_seed ^ tick_ns, []).between(0, u32::MAX.into());
        ((draw >> 16) * (draw & 0xFFFF) * self.worst_lateness_us) >> 32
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
        Schedule::at_tick(clock, period, first.0.saturating_mul(1_000_000).saturating_add(phase_ns))
    }

    #[inline]
    fn at_tick(clock: Clock, period: Millis, tick_ns: u64) -> Schedule {
        // It is never so late as to meet the next tick.
        let lateness = Micros(clock.lateness_us(tick_ns)).min((period - Millis(1)).into());
        Schedule::Clocked { clock, period, tick_ns, due: (Micros(tick_ns / 1000) + lateness).split() }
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
        let mut fired = None;
        while let Schedule::Clocked { clock, period, tick_ns, due } = *self {
            if now < due.0 {
                return fired;
            }
            fired = Some(due.1);
            *self = Schedule::at_tick(
                clock,
                period,
                tick_ns.saturating_add(period.0.saturating_mul(clock.nanos_per_ms)),
            );
        }
        let Schedule::Exact(grid) = self else { return fired };
        grid.fire(now).then_some(0)
    }
}
