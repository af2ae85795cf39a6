//! What waits for a program to read it. As in the kernel, a full queue keeps its oldest frames, and counts those
//! that it loses. Most of the queue is the local socket's own buffer, which holds as many frames as a CAN socket's.

use std::collections::VecDeque;
use std::time::Duration;

use acnet_preload::protocol::Trailer;
use tokio::time::Instant;

/// TCP brings frames in bursts that were spread out on the bus. The reader gets this long to make room for them.
const GRACE: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub(super) struct Delivery {
    pub(super) frame: Vec<u8>,
    pub(super) trailer: Trailer,
}

/// Puts a packet into the socket's buffer, if there is room.
pub(super) trait Outlet: FnMut(&[u8]) -> bool {}

impl<T: FnMut(&[u8]) -> bool> Outlet for T {}

#[derive(Debug, Default)]
pub(super) struct Queue {
    /// Packets that continue the socket's buffer.
    kept: VecDeque<Vec<u8>>,
    /// How many those may be, for a program that was granted a larger buffer than the broker is.
    pub(super) extra_room: usize,
    /// Behind those, frames that are lost unless there is room by their deadline.
    waiting: VecDeque<(Instant, Delivery)>,
    drops: u32,
    /// Those that a later frame has followed. The others may be of a program that only sends.
    pub(super) drops_in_gaps: u32,
}

impl Queue {
    pub(super) fn add_now(&mut self, delivery: Delivery, now: Instant, outlet: &mut impl Outlet) {
        self.add(delivery, now, now, outlet);
    }

    pub(super) fn add_with_grace(&mut self, delivery: Delivery, now: Instant, outlet: &mut impl Outlet) {
        self.add(delivery, now, now + GRACE, outlet);
    }

    fn add(&mut self, delivery: Delivery, now: Instant, deadline: Instant, outlet: &mut impl Outlet) {
        self.waiting.push_back((deadline, delivery));
        if self.waiting.len() == 1 {
            self.flush(now, outlet);
        }
    }

    /// Makes a read fail, after the frames that are queued, however many they are.
    pub(super) fn add_error(&mut self, errno: i32) {
        while let Some((_, delivery)) = self.waiting.pop_front() {
            self.kept.push_back(self.packet(&delivery));
        }
        self.kept.push_back(Trailer { errno, ..Trailer::default() }.encode().into());
    }

    pub(super) fn flush(&mut self, now: Instant, outlet: &mut impl Outlet) {
        while self.kept.pop_front_if(|packet| outlet(packet)).is_some() {}
        while let Some((deadline, delivery)) = self.waiting.front() {
            let packet = self.packet(delivery);
            if self.kept.is_empty() && outlet(&packet) {
                self.drops_in_gaps = self.drops;
            } else if self.kept.len() < self.extra_room {
                self.drops_in_gaps = self.drops;
                self.kept.push_back(packet);
            } else if now >= *deadline {
                self.drops = self.drops.wrapping_add(1);
            } else {
                return;
            }
            self.waiting.pop_front();
        }
    }

    fn packet(&self, Delivery { frame, trailer }: &Delivery) -> Vec<u8> {
        [&frame[..], &Trailer { drops: self.drops, ..*trailer }.encode()].concat()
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

    /// A socket's buffer, with each packet as its frame's one byte, its count of drops, and its error.
    #[derive(Default)]
    struct Buffer {
        room: usize,
        taken: Vec<(Option<u8>, u32, i32)>,
    }

    impl Buffer {
        fn outlet(&mut self) -> impl Outlet {
            |packet: &[u8]| {
                let (frame, trailer) = packet.split_last_chunk().unwrap();
                let Trailer { drops, errno, .. } = Trailer::decode(trailer);
                let has_room = self.taken.len() < self.room;
                self.taken.extend(has_room.then_some((frame.first().copied(), drops, errno)));
                has_room
            }
        }
    }

    fn frame(number: u8) -> Delivery {
        Delivery { frame: vec![number], trailer: Trailer::default() }
    }

    #[test]
    fn a_burst_waits_for_a_reader_that_keeps_up_and_is_lost_to_one_that_does_not() {
        let (start, mut queue, mut buffer) = (Instant::now(), Queue::default(), Buffer::default());
        buffer.room = 1;
        (0..4).for_each(|number| queue.add_with_grace(frame(number), start, &mut buffer.outlet()));
        buffer.room = 2;
        queue.flush(start + GRACE / 2, &mut buffer.outlet());
        queue.flush(start + GRACE, &mut buffer.outlet());
        assert_eq!((queue.is_empty(), queue.drops_in_gaps), (true, 0));
        buffer.room = 9;
        queue.add_with_grace(frame(4), start + GRACE, &mut buffer.outlet());
        assert_eq!(buffer.taken, [(Some(0), 0, 0), (Some(1), 0, 0), (Some(4), 2, 0)]);
        assert_eq!(queue.drops_in_gaps, 2);
    }

    #[test]
    fn extra_room_keeps_the_oldest_and_an_error_is_never_lost() {
        let (now, mut buffer) = (Instant::now(), Buffer::default());
        let mut queue = Queue { extra_room: 2, ..Queue::default() };
        (0..4).for_each(|number| queue.add_now(frame(number), now, &mut buffer.outlet()));
        queue.add_error(100);
        buffer.room = 9;
        queue.flush(now + GRACE * 9, &mut buffer.outlet());
        assert_eq!(buffer.taken, [(Some(0), 0, 0), (Some(1), 0, 0), (None, 0, 100)]);
    }
}
