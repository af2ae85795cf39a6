//! The ideal bus: it is never busy, and loses nothing.

use acnet_can::Message;
use acnet_control::Millis;
use acnet_model::{NodeId, NodeSet, Sent};
use acnet_signals::{MESSAGE_COUNT, MESSAGES, MessageSet};

/// Every frame arrives this long after it was sent.
pub const LATENCY: Millis = Millis(1);

/// One bus. It carries any frame, known to the DBC or not. The frames of one moment go in order of ID, and then
/// of sending, so the same input always gives the same bytes.
#[derive(Debug, Clone)]
pub(crate) struct Medium {
    /// Who hears each message, and who hears the frames that the DBC lacks.
    hearers: [NodeSet; MESSAGE_COUNT],
    hearers_of_all: NodeSet,
    /// The first frame of each message waits in that message's place, which saves sorting nearly every frame.
    firsts: [Sent; MESSAGE_COUNT],
    has_first: MessageSet,
    /// The frames that have no such place, in order of sending.
    others: Vec<Sent>,
}

impl Default for Medium {
    fn default() -> Medium {
        let blank = |it: &Message| Sent::heard(Millis::ZERO, it.bus, it.frame(0));
        Medium {
            hearers: [NodeSet::default(); _],
            hearers_of_all: NodeSet::default(),
            firsts: MESSAGES.each_ref().map(blank),
            has_first: MessageSet::default(),
            others: Vec::new(),
        }
    }
}

impl Medium {
    pub(crate) fn subscribe(&mut self, node: NodeId, message: &Message) {
        self.hearers[message.index].put(node, true);
    }

    pub(crate) fn subscribe_to_all(&mut self, node: NodeId) {
        self.hearers.iter_mut().chain([&mut self.hearers_of_all]).for_each(|it| it.put(node, true));
    }

    /// Whether no frame waits.
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.has_first.is_empty() && self.others.is_empty()
    }

    #[inline]
    pub(crate) fn send(&mut self, sent: Sent) {
        match acnet_signals::place_of(sent.bus, &sent.frame) {
            Some(place) if (self.has_first & MessageSet::at(place)).is_empty() => {
                self.has_first |= MessageSet::at(place);
                self.firsts[place] = sent;
            }
            _ => self.others.push(sent),
        }
    }

    /// `place` is that of its message among [`MESSAGES`]. No frame returns to its sender.
    #[inline]
    pub(crate) fn hearers(&self, sent: &Sent, place: Option<usize>) -> NodeSet {
        let hearers = place.map_or(self.hearers_of_all, |place| self.hearers[place]);
        hearers - sent.sender.map_or(NodeSet::default(), NodeSet::only)
    }

    /// Hands `deliver` each frame that waits, with the place of its message, and who hears it.
    #[inline]
    pub(crate) fn carry(&mut self, mut deliver: impl FnMut(&Sent, Option<usize>, NodeSet)) {
        let firsts = std::mem::take(&mut self.has_first).places();
        if self.others.is_empty() {
            for (sent, place) in firsts.map(|place| (&self.firsts[place], Some(place))) {
                deliver(sent, place, self.hearers(sent, place));
            }
            return;
        }
        let mut all: Vec<_> = firsts.map(|place| self.firsts[place]).chain(self.others.drain(..)).collect();
        all.sort_by_key(|sent| sent.frame.id());
        for sent in &all {
            let place = acnet_signals::place_of(sent.bus, &sent.frame);
            deliver(sent, place, self.hearers(sent, place));
        }
    }
}
