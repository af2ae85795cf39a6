//! Tells the seats which ECUs a fault of the CAN wires cuts off. A car with sound wires says nothing.

use acnet_model::{NodeSet, Outbox};
use acnet_signals::pins;

#[derive(Clone, Copy, Default)]
pub(crate) struct CutNews {
    said: NodeSet,
    /// The end of a cut has been said once, and is to be said again.
    is_just_mended: bool,
}

impl CutNews {
    /// Says a change at once, and repeats it with each step of the physical model.
    #[inline]
    pub(crate) fn tell(&mut self, cut: NodeSet, has_stepped: bool, outbox: &mut Outbox) {
        let is_change = cut != self.said;
        if is_change || (has_stepped && !self.is_quiet()) {
            outbox.put(pins::CanWires { cut_ecus: cut.0.into() });
            *self = CutNews { said: cut, is_just_mended: is_change && cut.is_empty() };
        }
    }

    /// Whether every seat hears the bus, and has for a while.
    pub(crate) fn is_quiet(&self) -> bool {
        self.said.is_empty() && !self.is_just_mended
    }
}
