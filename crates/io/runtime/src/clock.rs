//! Simulated time, laid over real time.

use std::time::{Duration, Instant};

use acnet_control::Millis;

/// A node that is late makes up for at most this much real time, and at most [`MAX_CATCH_UP`].
const MAX_LATENESS: Duration = Duration::from_millis(100);
/// Well inside the second after which a pin counts as unpowered.
pub(crate) const MAX_CATCH_UP: Millis = Millis(250);

/// Every deadline is reckoned from one anchor, so that the errors of single waits do not add up.
#[derive(Debug)]
pub(crate) struct Clock {
    anchor: Instant,
    time_at_anchor: Millis,
    /// In hundredths, so that the two conversions agree exactly.
    speed_pct: u64,
}

impl Clock {
    pub(crate) fn starting(anchor: Instant, time: Millis, speed: f64) -> Clock {
        Clock { anchor, time_at_anchor: time, speed_pct: percent(speed) }
    }

    pub(crate) fn time_at(&self, instant: Instant) -> Millis {
        let micros = instant.saturating_duration_since(self.anchor).as_micros() as u64;
        self.time_at_anchor + Millis(micros * self.speed_pct / 100_000)
    }

    /// On a grid of 1 ms, so that a fast clock wakes the process a thousand times a second at most.
    pub(crate) fn instant_of(&self, time: Millis) -> Instant {
        self.anchor + Duration::from_millis(((time - self.time_at_anchor).0 * 100).div_ceil(self.speed_pct))
    }

    pub(crate) fn set_speed(&mut self, instant: Instant, speed: f64) {
        if percent(speed) != self.speed_pct {
            *self = Clock::starting(instant, self.time_at(instant), speed);
        }
    }

    /// Gives up the time that cannot be made up for, when something was `due` before `instant`, and returns it.
    pub(crate) fn forgive(&mut self, instant: Instant, due: Millis) -> Millis {
        let late = instant.saturating_duration_since(self.instant_of(due));
        let limit = MAX_LATENESS.min(Duration::from_micros(MAX_CATCH_UP.0 * 100_000 / self.speed_pct));
        let before = self.time_at(instant);
        self.anchor += late.saturating_sub(limit);
        before - self.time_at(instant)
    }
}

fn percent(speed: f64) -> u64 {
    ((speed * 100.0).round() as u64).max(1)
}

/// The speed that was really reached, over spans of two seconds.
#[derive(Debug)]
pub(crate) struct Speedometer {
    since: (Instant, Millis),
    pub(crate) reading: f64,
}

impl Speedometer {
    const SPAN: Duration = Duration::from_secs(2);

    pub(crate) fn starting(instant: Instant, time: Millis, speed: f64) -> Speedometer {
        Speedometer { since: (instant, time), reading: speed }
    }

    /// Returns whether there is a new reading.
    pub(crate) fn update(&mut self, instant: Instant, time: Millis) -> bool {
        let span = instant - self.since.0;
        if span < Self::SPAN {
            return false;
        }
        let speed = acnet_control::rounded((time - self.since.1).seconds() / span.as_secs_f64(), 2);
        *self = Speedometer::starting(instant, time, speed);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn a_deadline_has_come_at_its_instant_and_not_a_millisecond_before() {
        let start = Instant::now();
        for speed in [0.01, 0.33, 1.0, 7.77, 100.0] {
            let clock = Clock::starting(start, Millis(5), speed);
            for due in [6, 15, 1234, 86_400_000].map(Millis) {
                assert!(clock.time_at(clock.instant_of(due)) >= due, "{due} at {speed}");
                assert!(clock.time_at(clock.instant_of(due) - ms(1)) < due, "{due} at {speed}");
            }
        }
    }

    #[test]
    fn a_little_lateness_is_made_up_and_the_rest_is_given_up() {
        let start = Instant::now();
        let after = |speed, due, woken_ms| {
            let mut clock = Clock::starting(start, Millis::ZERO, speed);
            let lost = clock.forgive(start + ms(woken_ms), Millis(due));
            (clock.time_at(start + ms(woken_ms)).0, lost.0)
        };
        assert_eq!(after(1.0, 10, 90), (90, 0));
        assert_eq!(after(1.0, 10, 400), (110, 290));
        assert_eq!(after(10.0, 10, 400), (260, 3740));
    }

    #[test]
    fn a_change_of_speed_keeps_the_time() {
        let start = Instant::now();
        let mut clock = Clock::starting(start, Millis::ZERO, 1.0);
        clock.set_speed(start + ms(500), 10.0);
        assert_eq!([500, 600].map(|at| clock.time_at(start + ms(at)).0), [500, 1500]);
    }
}
