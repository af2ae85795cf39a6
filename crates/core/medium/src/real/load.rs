//! How much of the last second a bus was busy.

use acnet_control::Micros;

/// The second moves on in steps of this.
const STEP: Micros = Micros(100_000);
const STEPS_IN_A_SECOND: u64 = 10;
/// Enough for a second, and for the mark that a frame under way has set ahead of the clock.
const MARKS: usize = 16;

#[derive(Debug, Clone, Default)]
pub(super) struct Load {
    /// All the busy time so far.
    total: Micros,
    /// What that was at the start of each of the latest steps.
    marks: [Micros; MARKS],
    next_step: u64,
}

impl Load {
    /// The spans come in order.
    #[inline]
    pub(super) fn add(&mut self, [from, to]: [Micros; 2]) {
        while self.next_step * STEP.0 <= to.0 {
            self.marks[self.next_step as usize % MARKS] =
                self.total + (Micros(self.next_step * STEP.0) - from);
            self.next_step += 1;
        }
        self.total = self.total + (to - from);
    }

    pub(super) fn percent(&self, now: Micros) -> f64 {
        let total_at =
            |step: u64| if step < self.next_step { self.marks[step as usize % MARKS] } else { self.total };
        let step = now.0 / STEP.0;
        (total_at(step) - total_at(step.saturating_sub(STEPS_IN_A_SECOND))).0 as f64 / 1e4
    }
}
