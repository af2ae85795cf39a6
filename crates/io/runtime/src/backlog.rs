//! The plant's memory of the vehicle bus, from which a client can read the signals of a DBC that only it knows.

use std::collections::{HashMap, VecDeque};

use acnet_can::Frame;
use acnet_control::Millis;

/// For the `rate.` of a message.
const KEPT_SPAN: Millis = Millis(1000);
/// However old they are, for the pages of a multiplexed message.
const LEAST_KEPT: usize = 64;
const MOST_KEPT: usize = 2000;
/// `cangen` can bring any number. Past it, the half that has been silent longest is forgotten.
const MOST_IDS: usize = 4096;

/// By [`Id::flagged`](acnet_can::Id::flagged).
#[derive(Default)]
pub(crate) struct Backlog(HashMap<u32, VecDeque<(Millis, Frame)>>);

impl Backlog {
    pub(crate) fn add(&mut self, now: Millis, frame: &Frame) {
        if self.0.len() > MOST_IDS {
            let mut ids: Vec<_> =
                self.0.iter().map(|(&id, frames)| (frames.back().map(|it| it.0), id)).collect();
            ids.sort_unstable();
            ids[..MOST_IDS / 2].iter().for_each(|(_, id)| drop(self.0.remove(id)));
        }
        let frames = self.0.entry(frame.id().flagged()).or_default();
        while frames.len() >= MOST_KEPT || (frames.len() >= LEAST_KEPT && frames[0].0 + KEPT_SPAN < now) {
            frames.pop_front();
        }
        frames.push_back((now, *frame));
    }

    /// In order of time.
    pub(crate) fn of<'a>(&self, ids: impl IntoIterator<Item = &'a u32>) -> Vec<(Millis, Frame)> {
        let mut frames: Vec<_> = ids.into_iter().filter_map(|id| self.0.get(id)).flatten().copied().collect();
        frames.sort_by_key(|&(time, _)| time);
        frames
    }
}

#[cfg(test)]
mod tests {
    use acnet_can::Id;

    use super::*;

    #[test]
    fn a_flood_of_ids_is_bounded_and_spares_a_message_that_keeps_coming() {
        let (mut backlog, frame) =
            (Backlog::default(), |id| Frame::new(Id::extended(id).unwrap(), &[]).unwrap());
        for ms in 1..20_000 {
            backlog.add(Millis(ms.into()), &frame(ms));
            if ms % 100 == 0 {
                backlog.add(Millis(ms.into()), &frame(0));
            }
        }
        assert!(backlog.0.len() <= MOST_IDS + 1);
        let kept = backlog.of(&[frame(0).id().flagged()]);
        assert_eq!((kept.len(), kept[LEAST_KEPT - 1].0), (LEAST_KEPT, Millis(19_900)));
    }
}
