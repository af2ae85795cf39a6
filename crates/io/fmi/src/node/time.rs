//! The FMU's time, which is finer than the car's. It is counted in whole nanoseconds, so that steps never drift.

use acnet_control::Millis;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Nanos(pub(super) u64);

const PER_MILLI: u64 = 1_000_000;

impl Nanos {
    pub(super) const NEVER: Nanos = Nanos(u64::MAX);

    #[inline]
    pub(super) fn of(moment: Millis) -> Nanos {
        Nanos(moment.0.saturating_mul(PER_MILLI))
    }

    /// Anything negative, and NaN, give zero.
    #[inline]
    pub(super) fn from_seconds(seconds: f64) -> Nanos {
        Nanos((seconds * 1e9 + 0.5) as u64)
    }

    #[inline]
    pub(super) fn seconds(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// The first of the car's moments that is not before it.
    #[inline]
    pub(super) fn next_moment(self) -> Millis {
        Millis(self.0.div_ceil(PER_MILLI))
    }

    #[inline]
    pub(super) fn plus(self, span: Nanos) -> Nanos {
        Nanos(self.0.saturating_add(span.0))
    }
}
