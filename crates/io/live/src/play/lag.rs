//! A stand-in keeps real time. When the network falls behind its speed, the stand-in's delays look shorter than
//! they are, and when it catches up, longer. This tells whether that could decide a verdict.

use acnet_control::Millis;

/// A delay from a step to a verdict may be off by this, and by [`SHARE`] of itself.
const TOLERANCE_MS: f64 = 20.0;
const SHARE: f64 = 0.05;

#[derive(Debug)]
pub(super) struct Lag {
    time_ms: f64,
    lag_ms: f64,
    /// The most since the reading before.
    peak_ms: f64,
    /// Any earlier step may be what a stand-in answers. Each allows a band of lag that widens with time, so these
    /// are the edges of all the bands together, drawn back to time zero.
    ceiling_ms: f64,
    floor_ms: f64,
}

impl Default for Lag {
    fn default() -> Lag {
        Lag {
            time_ms: 0.0,
            lag_ms: 0.0,
            peak_ms: 0.0,
            ceiling_ms: f64::INFINITY,
            floor_ms: f64::NEG_INFINITY,
        }
    }
}

impl Lag {
    pub(super) fn read(&mut self, time: Millis, lag: Millis, peak: Millis) {
        (self.time_ms, self.lag_ms, self.peak_ms) = (time.0 as f64, lag.0 as f64, peak.0 as f64);
    }

    /// A step has landed, at the last reading.
    pub(super) fn note_step(&mut self) {
        self.ceiling_ms = self.ceiling_ms.min(self.lag_ms - SHARE * self.time_ms);
        self.floor_ms = self.floor_ms.max(self.lag_ms + SHARE * self.time_ms);
        self.peak_ms = self.lag_ms;
    }

    /// Whether what was seen up to the last reading may be on the wrong side of `deadline`.
    pub(super) fn could_decide(&self, deadline: Millis) -> bool {
        let room_ms = (deadline.0 as f64 - self.time_ms).max(0.0);
        let allowed_ms = room_ms + TOLERANCE_MS + SHARE * self.time_ms;
        self.peak_ms > self.ceiling_ms + allowed_ms || self.lag_ms < self.floor_ms - allowed_ms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps and then a reading, each as its time and its lag.
    fn could_decide(steps: &[(u64, u64)], (time, lag): (u64, u64), peak: u64, deadline: u64) -> bool {
        let mut seen = Lag::default();
        for &(time, lag) in steps {
            seen.read(Millis(time), Millis(lag), Millis(lag));
            seen.note_step();
        }
        seen.read(Millis(time), Millis(lag), Millis(peak));
        seen.could_decide(Millis(deadline))
    }

    #[test]
    fn at_a_deadline_200_ms_after_a_step_the_lag_may_have_moved_by_30_ms() {
        for (lag, is_in_doubt) in [(469, true), (471, false), (529, false), (531, true)] {
            assert_eq!(could_decide(&[(2000, 500)], (2200, lag), lag, 2200), is_in_doubt, "{lag}");
        }
    }

    #[test]
    fn lag_that_was_made_up_again_counts() {
        assert!(could_decide(&[(2000, 0)], (2200, 0), 100, 2200));
    }

    #[test]
    fn a_later_step_hides_no_lag() {
        assert!(could_decide(&[(2000, 0), (2190, 100)], (2200, 100), 100, 2200));
    }

    #[test]
    fn lag_is_harmless_far_from_the_deadline_or_long_after_the_step() {
        assert!(!could_decide(&[(2000, 0)], (2200, 500), 500, 3000));
        assert!(!could_decide(&[(0, 0)], (60_000, 2000), 2000, 60_000));
    }
}
