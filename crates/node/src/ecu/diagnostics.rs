//! Serves an ECU's tables and codes to a scan tool.

use acnet_can::Frame;
use acnet_control::Millis;

use super::Logic;
use super::core::Core;
use crate::NodeId;

pub(super) struct Diagnostics;

impl Diagnostics {
    pub(super) fn new(_node: NodeId) -> Diagnostics {
        Diagnostics
    }

    /// Takes a frame with the ID of any ECU's diagnostic request.
    pub(super) fn receive(&mut self, _now: Millis, _frame: &Frame) {}

    #[inline]
    pub(super) fn deadline(&self) -> Millis {
        Millis::NEVER
    }

    /// Appends the frames to send, and returns whether the ECU must now restart.
    pub(super) fn poll<L: Logic>(
        &mut self,
        _now: Millis,
        _core: &mut Core<L>,
        _out: &mut Vec<Frame>,
    ) -> bool {
        false
    }
}
