//! Simulated time.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A moment or a span of simulated time, in milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Millis(pub u64);

impl Millis {
    pub const ZERO: Millis = Millis(0);
    /// A deadline that does not come.
    pub const NEVER: Millis = Millis(u64::MAX);

    #[inline]
    pub fn from_seconds(seconds: f64) -> Millis {
        Millis((seconds * 1000.0 + 0.5) as u64)
    }

    #[inline]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }
}

/// Stops at [`Millis::NEVER`].
impl Add for Millis {
    type Output = Millis;

    #[inline]
    fn add(self, span: Millis) -> Millis {
        Millis(self.0.saturating_add(span.0))
    }
}

impl AddAssign for Millis {
    #[inline]
    fn add_assign(&mut self, span: Millis) {
        *self = *self + span;
    }
}

/// Stops at zero.
impl Sub for Millis {
    type Output = Millis;

    #[inline]
    fn sub(self, earlier: Millis) -> Millis {
        Millis(self.0.saturating_sub(earlier.0))
    }
}

impl From<Millis> for Duration {
    fn from(span: Millis) -> Duration {
        Duration::from_millis(span.0)
    }
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration((*self).into()).fmt(f)
    }
}

/// The same in microseconds, which only a bus with real timing needs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Micros(pub u64);

impl Micros {
    pub const ZERO: Micros = Micros(0);
    pub const NEVER: Micros = Micros(u64::MAX);

    /// The millisecond that it lies in, and how far into that.
    #[inline]
    pub fn split(self) -> (Millis, u16) {
        (Millis(self.0 / 1000), (self.0 % 1000) as u16)
    }

    #[inline]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl From<Millis> for Micros {
    #[inline]
    fn from(time: Millis) -> Micros {
        Micros(time.0.saturating_mul(1000))
    }
}

/// Stops at [`Micros::NEVER`].
impl Add for Micros {
    type Output = Micros;

    #[inline]
    fn add(self, span: Micros) -> Micros {
        Micros(self.0.saturating_add(span.0))
    }
}

/// Stops at zero.
impl Sub for Micros {
    type Output = Micros;

    #[inline]
    fn sub(self, earlier: Micros) -> Micros {
        Micros(self.0.saturating_sub(earlier.0))
    }
}

impl From<Micros> for Duration {
    fn from(span: Micros) -> Duration {
        Duration::from_micros(span.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` {cause}")]
pub struct InvalidTime {
    text: String,
    cause: String,
}

/// Reads `200ms`, `1.5s` or `1m 30s`.
impl FromStr for Millis {
    type Err = InvalidTime;

    fn from_str(text: &str) -> Result<Millis, InvalidTime> {
        let invalid = |cause: &str| InvalidTime { text: text.to_owned(), cause: cause.to_owned() };
        let span = humantime::parse_duration(text.trim())
            .map_err(|cause| invalid(&format!("is not a time such as `200ms`, `5s` or `1m 30s`: {cause}")))?;
        if span.subsec_nanos() % 1_000_000 != 0 {
            return Err(invalid("is finer than the clock's step of 1ms"));
        }
        u64::try_from(span.as_millis()).map(Millis).map_err(|_| invalid("is too long"))
    }
}

/// A fixed grid of deadlines. It does not drift, and skips the ones that it missed.
#[derive(Debug, Clone, Copy)]
pub struct Periodic {
    period: Millis,
    next: Millis,
}

impl Periodic {
    pub fn starting(first: Millis, period: Millis) -> Periodic {
        Periodic { period: period.max(Millis(1)), next: first }
    }

    #[inline]
    pub fn deadline(&self) -> Millis {
        self.next
    }

    pub fn period(&self) -> Millis {
        self.period
    }

    /// Whether a deadline has come; if so the next one is the first after `now`.
    #[inline]
    pub fn fire(&mut self, now: Millis) -> bool {
        if now < self.next {
            return false;
        }
        self.next += self.period;
        if self.next <= now {
            self.next = now + Millis(self.period.0 - (now - self.next).0 % self.period.0);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_people_write_them() {
        for (text, ms) in [("1m 30s", 90_000), ("1.5s", 1500), (" 200ms ", 200), ("0s", 0)] {
            assert_eq!(text.parse(), Ok(Millis(ms)));
        }
        for text in ["5", "soon", "-1s", "10us"] {
            assert!(text.parse::<Millis>().unwrap_err().to_string().contains(text));
        }
    }

    #[test]
    fn a_late_poll_keeps_the_grid_and_makes_no_burst() {
        let mut every_10 = Periodic::starting(Millis(0), Millis(10));
        assert!(every_10.fire(Millis(3)));
        assert_eq!(every_10.deadline(), Millis(10));
        assert!(every_10.fire(Millis(1000)));
        assert!(!every_10.fire(Millis(1009)));
        assert_eq!(every_10.deadline(), Millis(1010));
    }
}
