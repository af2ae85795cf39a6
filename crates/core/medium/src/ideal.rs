//! The ideal bus: it is never busy, and loses nothing.

use acnet_can::Message;
use acnet_control::Millis;
use acnet_model::{Arrival, NodeId, NodeSet, Sent};
use acnet_signals::MESSAGE_COUNT;

/// Every frame arrives this long after it was sent.
pub const LATENCY: Millis = Millis(1);

/// One bus. It carries any frame, known to the DBC or not. The frames of one moment go in order of ID, and then
/// of sending, so the same input always gives the same bytes.
#[derive(Debug, Clone)]
pub struct Medium {
    /// Who hears each message, and who hears the frames that the DBC lacks.
    hearers: [NodeSet; MESSAGE_COUNT],
    hearers_of_all: NodeSet,
    waiting: Vec<Sent>,
}

impl Default for Medium {
    fn default() -> Medium {
        Medium { hearers: [NodeSet::default(); _], hearers_of_all: NodeSet::default(), waiting: Vec::new() }
    }
}

impl Medium {
    pub fn subscribe(&mut self, node: NodeId, message: &Message) {
        self.hearers[message.index].put(node, true);
    }

    pub fn subscribe_to_all(&mut self, node: NodeId) {
        self.hearers.iter_mut().chain([&mut self.hearers_of_all]).for_each(|it| it.put(node, true));
    }

    /// Whether no frame waits.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    #[inline]
    pub fn send(&mut self, sent: Sent) {
        // Most frames come in order.
        match self.waiting.last() {
            Some(last) if last.frame.id() > sent.frame.id() => {
                let place = self.waiting.partition_point(|earlier| earlier.frame.id() <= sent.frame.id());
                self.waiting.insert(place, sent);
            }
            _ => self.waiting.push(sent),
        }
    }

    /// Hands `deliver` each frame that waits: as it was sent, as it arrives, and who hears it. No frame returns to
    /// its sender.
    #[inline]
    pub fn carry(&mut self, mut deliver: impl FnMut(&Sent, &Arrival, NodeSet)) {
        for sent in &self.waiting {
            let arrival = Arrival::new(sent.bus, sent.frame);
            let hearers = arrival.message.map_or(self.hearers_of_all, |message| self.hearers[message.index]);
            deliver(sent, &arrival, hearers - sent.sender.map_or(NodeSet::default(), NodeSet::only));
        }
        self.waiting.clear();
    }
}
