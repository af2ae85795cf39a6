//! What waits for a program to read it. As in the kernel, a full queue keeps its oldest frames, and counts those
//! that it loses. Most of the queue is the local socket's own buffer, which holds as many frames as a CAN socket's.

use std::collections::VecDeque;
use std::time::Duration;

use acnet_can::Frame;
use acnet_preload::protocol::Trailer;
use tokio::time::Instant;

/// TCP brings frames in bursts that were spread out on the bus. The reader gets this long to make room for them.
pub(super) const GRACE: Duration = Duration::from_millis(50);
/// In a flood the broker must soon read the bus again, or the hub would skip frames for every socket.
const MAX_PACKETS_PER_FLUSH: usize = 512;

#[derive(Debug, Clone, Copy)]
pub(super) struct Delivery {
    /// `None` for an error.
    pub(super) frame: Option<Frame>,
    pub(super) trailer: Trailer,
}

/// What the socket's buffer did with a delivery.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Offer {
    Taken,
    Full,
    Closed,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    /// What continues the socket's buffer.
    kept: VecDeque<Delivery>,
    /// How many those may be, for a program that was granted a larger buffer than the broker is.
    pub(super) extra_room: usize,
    /// Behind those, frames that are lost unless there is room by their deadline.
    waiting: VecDeque<(Instant, Delivery)>,
    drops: u32,
    /// Those that a later frame has followed. The others may be of a program that only sends.
    pub(super) drops_in_gaps: u32,
}

impl Queue {
    pub(super) fn add(&mut self, delivery: Delivery, deadline: Instant) {
        self.waiting.push_back((deadline, delivery));
    }

    /// Makes a read fail, after the frames that are queued, however many they are.
    pub(super) fn add_error(&mut self, errno: i32) {
        while let Some((_, delivery)) = self.waiting.pop_front() {
            self.kept.push_back(self.counted(delivery));
        }
        self.kept.push_back(Delivery { frame: None, trailer: Trailer { errno, ..Trailer::default() } });
    }

    /// Tells what became of the last delivery that it offered to `buffer`.
    pub(super) fn flush(&mut self, now: Instant, mut buffer: impl FnMut(&Delivery) -> Offer) -> Offer {
        let mut last = Offer::Taken;
        for _ in 0..MAX_PACKETS_PER_FLUSH {
            let first_waiting = self.waiting.front().map(|(_, delivery)| self.counted(*delivery));
            let Some(next) = self.kept.front().copied().or(first_waiting) else { break };
            last = buffer(&next);
            if last != Offer::Taken {
                break;
            }
            self.drops_in_gaps = self.drops_in_gaps.max(next.trailer.drops);
            if self.kept.pop_front().is_none() {
                self.waiting.pop_front();
            }
        }
        if last == Offer::Closed {
            self.kept.clear();
            self.waiting.clear();
        }
        while self.kept.len() < self.extra_room
            && let Some((_, delivery)) = self.waiting.pop_front()
        {
            self.kept.push_back(self.counted(delivery));
        }
        while self.waiting.pop_front_if(|(deadline, _)| *deadline <= now).is_some() {
            self.count_drops(1);
        }
        last
    }

    pub(super) fn count_drops(&mut self, count: u32) {
        self.drops = self.drops.wrapping_add(count);
    }

    fn counted(&self, delivery: Delivery) -> Delivery {
        Delivery { trailer: Trailer { drops: self.drops, ..delivery.trailer }, ..delivery }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kept.is_empty() && self.waiting.is_empty()
    }

    /// When [`Queue::flush`] must be called, even if no room has been made.
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.waiting.front().map(|(deadline, _)| *deadline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Flushes into a buffer with `room` places. Each delivery is told as its time, its drops and its error.
    fn flush(queue: &mut Queue, now: Instant, room: usize) -> Vec<(u64, u32, i32)> {
        let mut taken = Vec::new();
        queue.flush(now, |Delivery { trailer, .. }| {
            if taken.len() == room {
                return Offer::Full;
            }
            taken.push((trailer.time_ns, trailer.drops, trailer.errno));
            Offer::Taken
        });
        taken
    }

    fn add(queue: &mut Queue, times: std::ops::Range<u64>, deadline: Instant) {
        for time_ns in times {
            queue.add(Delivery { frame: None, trailer: Trailer { time_ns, ..Trailer::default() } }, deadline);
        }
    }

    #[test]
    fn a_burst_waits_for_a_reader_that_keeps_up_and_is_lost_to_one_that_does_not() {
        let (start, mut queue) = (Instant::now(), Queue::default());
        add(&mut queue, 0..4, start + GRACE);
        assert_eq!(flush(&mut queue, start, 1), [(0, 0, 0)]);
        assert_eq!(flush(&mut queue, start + GRACE, 1), [(1, 0, 0)]);
        assert_eq!((queue.is_empty(), queue.drops_in_gaps), (true, 0));
        add(&mut queue, 4..5, start);
        assert_eq!((flush(&mut queue, start + GRACE, 9), queue.drops_in_gaps), (vec![(4, 2, 0)], 2));
    }

    #[test]
    fn extra_room_keeps_the_oldest_and_an_error_is_never_lost() {
        let (now, mut queue) = (Instant::now(), Queue { extra_room: 2, ..Queue::default() });
        add(&mut queue, 0..4, now);
        flush(&mut queue, now, 0);
        queue.add_error(100);
        assert_eq!(flush(&mut queue, now + GRACE * 9, 9), [(0, 0, 0), (1, 0, 0), (0, 0, 100)]);
    }

    #[test]
    fn a_socket_that_was_never_read_has_no_gap() {
        let (now, mut queue) = (Instant::now(), Queue::default());
        add(&mut queue, 0..4, now);
        flush(&mut queue, now, 1);
        add(&mut queue, 4..8, now + GRACE);
        queue.flush(now, |_| Offer::Closed);
        assert_eq!((queue.is_empty(), queue.drops_in_gaps), (true, 0));
    }
}
