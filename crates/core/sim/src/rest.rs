//! Saves the work of the frames that change nothing, which are four in five.
//!
//! A frame that repeats the one before only puts off its receivers' timeouts. So while nobody listens, the nodes rest:
//! for a short while they leave their repeats out. When the rest ends, the last repeat of each message is delivered
//! with its own time, and every receiver is as it would have been.

use acnet_control::Millis;
use acnet_medium::LATENCY;
use acnet_model::{Node, NodeId, PIN_TIMEOUT};

use crate::Sim;

/// It ends at the first moment after this, which is at most a pin's period of 100 ms later.
const LONGEST_REST: Millis = Millis(800);
/// No receiver may give up sooner.
const LEAST_TIMEOUT: Millis = PIN_TIMEOUT;

impl<G: Node> Sim<G> {
    /// Ends one rest before the moment `at`, and starts the next if it can.
    #[cold]
    pub(crate) fn renew_rest(&mut self, at: Millis, is_watched: bool) {
        self.end_rest(at - Millis(1));
        self.rest_ends = self.nodes.next_fault_change().min(at + LONGEST_REST);
        let is_quiet = self.nodes.plant.can_rest()
            && NodeId::ECUS.into_iter().filter_map(|ecu| self.seat(ecu)).all(Node::can_rest);
        let is_patient = Millis::from_seconds(self.vehicle.network.timeout_s) >= LEAST_TIMEOUT;
        let has_outsider = !self.network.is_left_to_nodes();
        self.is_resting = !is_watched && is_quiet && is_patient && !has_outsider && at < self.rest_ends;
        if self.is_resting {
            NodeId::ALL.into_iter().for_each(|node| self.nodes.with(node, |it| it.let_rest()));
        }
    }

    /// Makes up for the frames that were left out up to and including `through`.
    pub(crate) fn end_rest(&mut self, through: Millis) {
        self.rest_ends = Millis::ZERO;
        if !std::mem::take(&mut self.is_resting) {
            return;
        }
        let mut left_out = Vec::new();
        for node in NodeId::ALL {
            self.nodes.with(node, |it| it.end_rest(through, &mut left_out));
            for (at, outgoing) in left_out.drain(..) {
                let sent = outgoing.sent(at, Some(node));
                let place = acnet_signals::place_of(sent.bus, &sent.frame);
                self.nodes.deliver(at + LATENCY, &sent, place, self.network.hearers(&sent, place));
            }
        }
    }
}
