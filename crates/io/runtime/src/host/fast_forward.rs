//! A stretch of simulated time at the highest speed. The ECUs follow the plant's speed, so only the plant knows of it.

use std::time::Instant;

use acnet_control::Millis;

use super::Host;
use crate::clock::Speedometer;
use crate::role::Role;

/// The most that `--speed` takes. A machine that cannot keep up goes as fast as it can.
const TOP_SPEED: f64 = 100.0;

#[derive(Clone, Copy)]
pub(super) struct FastForward {
    until: Millis,
    usual_speed: f64,
}

impl Host {
    /// It takes the place of one that is under way, so a span of zero ends that.
    pub(crate) fn fast_forward(&mut self, instant: Instant, span: Millis) {
        let usual_speed = self.usual_speed();
        let is_wanted = span > Millis::ZERO;
        self.fast_forward = is_wanted.then_some(FastForward { until: self.now + span, usual_speed });
        self.lead_at(instant, if is_wanted { TOP_SPEED } else { usual_speed });
    }

    /// That of `--speed`.
    pub(crate) fn usual_speed(&self) -> f64 {
        self.fast_forward.map_or(self.speed, |it| it.usual_speed)
    }

    pub(crate) fn fast_forward_left(&self) -> Millis {
        self.fast_forward.map_or(Millis::ZERO, |it| it.until - self.now)
    }

    pub(super) fn end_fast_forward_if_due(&mut self, instant: Instant) {
        if self.fast_forward.is_some_and(|it| self.now >= it.until) {
            self.fast_forward(instant, Millis::ZERO);
        }
    }

    fn lead_at(&mut self, instant: Instant, speed: f64) {
        if let Role::Plant(_, leader) = &mut self.role
            && speed != self.speed
        {
            leader.set_speed(instant, self.now, speed);
            self.node.show_speed(speed);
            self.speed = speed;
            self.speedometer = Speedometer::starting(instant, self.now, speed);
        }
    }
}
