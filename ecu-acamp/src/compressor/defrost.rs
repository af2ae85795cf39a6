//! REQ-3, REQ-4 and REQ-7: D/F and DEF ask for the compressor by themselves, to dry the air.

use acnet_control::{Held, Millis};
use acnet_vehicle::Amp;

use crate::panel::Selections;

#[derive(Clone, Default)]
pub(super) struct DefrostRequest {
    defrosting: Held,
    outlasts_mode: bool,
}

impl DefrostRequest {
    /// Whether it asks.
    pub(super) fn step(&mut self, amp: &Amp, wishes: &Selections, blower_on: bool, now: Millis) -> bool {
        let defrosts = blower_on && wishes.defrosts();
        let Some(figures) = &amp.defrost_request else { return defrosts && amp.panel.defrost_dries_air };
        // The manual's time must be exceeded, not only reached.
        self.outlasts_mode |= self.defrosting.lasts(now, defrosts, figures.latch_after_s.next_up());
        self.outlasts_mode &= blower_on;
        defrosts || self.outlasts_mode
    }

    pub(super) fn release(&mut self) {
        self.outlasts_mode = false;
    }
}
