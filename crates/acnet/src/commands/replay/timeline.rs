//! When each frame of a log is due.

use std::time::Duration;

/// Between frames that have no time, as in canplayer.
const DEFAULT_GAP: Duration = Duration::from_millis(1);
/// A shorter step back is jitter between interfaces. A longer step, either way, may be another clock.
const MAX_JITTER: Duration = Duration::from_secs(1);
/// How far the first frames of a recording may be out of order.
const MAX_DISORDER: Duration = Duration::from_millis(10);

/// The latest time that a log's clock has shown, and when that was due.
#[derive(Debug, Clone, Copy)]
struct Clock {
    logged: Duration,
    due: Duration,
    /// The first time that it showed.
    started: Duration,
    /// Whether a second frame has followed it.
    is_confirmed: bool,
}

impl Clock {
    /// Whether it could show that time next, but for jitter. Another recording would rather go back to its start.
    fn goes_on_with(self, time: Duration) -> bool {
        time + if time > self.started { MAX_JITTER } else { MAX_DISORDER } >= self.logged
    }
}

/// Turns a log's times into the time since its first frame, which never runs backwards.
#[derive(Debug, Default)]
pub(super) struct Timeline {
    max_gap: Duration,
    due: Duration,
    clock: Option<Clock>,
    /// The clock before the last long step back, to which the log may return.
    former: Option<Clock>,
    pub(super) steps_back: u64,
    /// Frames whose time was far ahead of those before and after them.
    pub(super) strays: u64,
}

impl Timeline {
    pub(super) fn new(max_gap: Option<Duration>) -> Timeline {
        Timeline { max_gap: max_gap.unwrap_or(Duration::MAX), ..Timeline::default() }
    }

    /// When a frame with this `time` is due, given how much has been `played`. It asks for the `next_time` only
    /// before a long wait, since on a live pipe the next frame has not happened yet.
    pub(super) fn advance(
        &mut self,
        time: Option<Duration>,
        played: Duration,
        next_time: impl FnOnce() -> Option<Duration>,
    ) -> Duration {
        let (Some(time), Some(clock)) = (time, self.clock) else {
            match time {
                Some(time) => self.start_clock(time),
                None => self.due += DEFAULT_GAP.min(self.max_gap),
            }
            return self.due;
        };
        if time < clock.logged {
            self.steps_back += 1;
            if clock.logged - time > MAX_JITTER {
                self.former = Some(clock);
                self.start_clock(time);
            }
        } else if time - clock.logged <= MAX_JITTER {
            self.follow(clock, time);
        } else if let Some(former) = self.former.filter(|&former| self.returns_to(former, clock, time)) {
            self.former = None;
            self.follow(former, time);
        } else if self.due_by(clock, time) > played + MAX_JITTER.min(self.max_gap) / 2
            && next_time().is_some_and(|next| next + MAX_JITTER < time && clock.goes_on_with(next))
        {
            self.strays += 1;
        } else {
            self.follow(clock, time);
        }
        self.due
    }

    fn start_clock(&mut self, time: Duration) {
        self.clock = Some(Clock { logged: time, due: self.due, started: time, is_confirmed: false });
    }

    fn due_by(&self, clock: Clock, time: Duration) -> Duration {
        self.due.max(clock.due + time.saturating_sub(clock.logged).min(self.max_gap))
    }

    fn follow(&mut self, clock: Clock, time: Duration) {
        self.due = self.due_by(clock, time);
        self.clock =
            Some(Clock { logged: time.max(clock.logged), due: self.due, is_confirmed: true, ..clock });
    }

    /// Whether the step back was a lone stray time, or `time` is about what the former clock shows by now.
    fn returns_to(&self, former: Clock, clock: Clock, time: Duration) -> bool {
        let former_now = former.logged + (self.due - former.due);
        if clock.is_confirmed {
            time > former.logged && time.abs_diff(former_now) <= MAX_JITTER
        } else {
            former.goes_on_with(time)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When each frame is sent, in milliseconds, by a player that is never late.
    fn played(timeline: &mut Timeline, logged_ms: &[u64]) -> Vec<u128> {
        let (time, mut now) =
            (|place| logged_ms.get(place).copied().map(Duration::from_millis), Duration::ZERO);
        let due = (0..logged_ms.len()).map(|place| {
            now = timeline.advance(time(place), now, || time(place + 1));
            now.as_millis()
        });
        due.collect()
    }

    fn due_ms(logged_ms: &[u64]) -> Vec<u128> {
        played(&mut Timeline::new(None), logged_ms)
    }

    #[test]
    fn jitter_adds_no_time_and_a_second_recording_keeps_its_own_gaps() {
        let mut timeline = Timeline::new(None);
        assert_eq!(played(&mut timeline, &[9000, 9100, 9090, 9200, 50, 80]), [0, 100, 100, 200, 200, 230]);
        assert_eq!(timeline.advance(None, Duration::ZERO, || None).as_millis(), 231);
        assert_eq!((timeline.steps_back, timeline.strays), (2, 0));
    }

    #[test]
    fn recordings_with_long_gaps_keep_them_when_joined() {
        assert_eq!(due_ms(&[0, 2000, 4000, 0, 2000, 4000]), [0, 2000, 4000, 4000, 6000, 8000]);
        assert_eq!(due_ms(&[0, 100, 3000, 0, 100, 3000]), [0, 100, 3000, 3000, 3100, 6000]);
    }

    #[test]
    fn a_stray_time_ahead_is_sent_at_once() {
        let mut timeline = Timeline::new(None);
        let logged = [0, 100, 3100, 200, 300, 1_700_000_000_000, 400];
        assert_eq!(played(&mut timeline, &logged), [0, 100, 100, 200, 300, 300, 400]);
        assert_eq!((timeline.steps_back, timeline.strays), (0, 2));
        assert_eq!(due_ms(&[1000, 1100, 99_000, 1050, 1200]), [0, 100, 100, 100, 200]);
    }

    #[test]
    fn a_stray_time_behind_delays_nothing() {
        assert_eq!(due_ms(&[50_000, 50_100, 0, 50_200, 0, 55_000]), [0, 100, 100, 200, 200, 5000]);
    }

    #[test]
    fn a_second_clock_is_waited_for_only_once() {
        let logged = [0, 100, 3100, 3200, 200, 300, 3400, 3500, 400, 500];
        assert_eq!(due_ms(&logged), [0, 100, 3100, 3200, 3200, 3300, 3400, 3500, 3500, 3600]);
    }

    #[test]
    fn only_longer_gaps_are_shortened() {
        let mut timeline = Timeline::new(Some(Duration::from_millis(500)));
        let logged = [41_000, 41_100, 1_700_000_000_000, 1_700_000_000_200, 1_700_000_000_900];
        assert_eq!(played(&mut timeline, &logged), [0, 100, 600, 800, 1300]);
    }

    #[test]
    fn a_frame_that_comes_live_does_not_wait_for_the_next() {
        let mut timeline = Timeline::new(None);
        for now in [0, 5, 60].map(Duration::from_secs) {
            assert_eq!(timeline.advance(Some(now), now, || panic!("it looked ahead")), now);
        }
    }
}
