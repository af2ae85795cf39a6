//! What goes wrong on the wire: faults of the wires, and two stations that send one identifier at once.

use acnet_can::{Frame, Kind};
use acnet_control::{Micros, Millis};
use acnet_model::NodeSet;
use acnet_model::fault::CanWires;

use super::controller::{Controller, ErrorState, RUN_BITS};
use super::{BIT, INTERMISSION_BITS, RealBus, Transmission, Waiting, bit_times, bits};
use crate::Link;

/// The error flag and its delimiter.
const ERROR_FRAME_BITS: u32 = 6 + 8;

impl RealBus {
    /// Call it before the nodes have their turn at `now`, or in that turn.
    #[inline]
    pub(crate) fn follow_wires(&mut self, now: Millis, wires: CanWires) {
        if wires != self.wires {
            self.rewire(now, wires);
        }
    }

    #[cold]
    fn rewire(&mut self, now: Millis, wires: CanWires) {
        for station in (self.wires.parted - wires.parted).places() {
            self.controllers[station].free_at = now.into();
        }
        (self.wires, self.is_troubled) = (wires, true);
        self.deadline = self.deadline.min(now + Millis(1));
    }

    fn is_parted(&self, station: usize) -> bool {
        !(self.wires.parted & NodeSet::at(station)).is_empty()
    }

    pub(super) fn free_at(&self, station: usize) -> Micros {
        if self.is_parted(station) { Micros::NEVER } else { self.controllers[station].free_at }
    }

    /// A station that is bus-off takes no frame.
    #[cold]
    pub(super) fn can_queue(&mut self, station: usize, time: Micros) -> bool {
        let is_parted = self.is_parted(station);
        let controller = &mut self.controllers[station];
        *controller = controller.at(time);
        if is_parted {
            controller.note_unacknowledged();
        }
        controller.recovery.is_none()
    }

    /// Every station that has a frame of that rank ready sends it.
    #[cold]
    pub(super) fn begin_with_errors(&mut self, start: Micros, rank: u32) -> Transmission {
        self.is_troubled = true;
        self.controllers = self.controllers.map(|it| it.at(start));
        let mut rivals: Vec<(usize, Waiting)> = Vec::new();
        for place in 0..self.waiting.len() {
            let Waiting { station, sent, .. } = self.waiting[place];
            let is_ready = self.waiting[place].rank == rank && self.earliest(&self.waiting[place]) <= start;
            if is_ready && rivals.iter().all(|(_, it)| it.station != station) {
                if self.is_passive(station) {
                    self.waiting[place].sent.frame = marked_passive(sent.frame);
                }
                self.waiting[place].is_under_way = true;
                rivals.push((place, self.waiting[place]));
            }
        }
        // A dominant bit overwrites a recessive one, and whoever sent that sees a bit error.
        rivals.sort_by(|(_, one), (_, other)| {
            bits::leading(&one.sent.frame).cmp(bits::leading(&other.sent.frame))
        });
        let (first, winner) = rivals[0];
        let duration = self.duration_of(first);
        let mut spoilt_bit = self.bit_that_the_wires_spoil(duration);
        let (mut senders, mut overwritten) = (1 << winner.station, 0);
        for (_, Waiting { sent, station, .. }) in &rivals[1..] {
            senders |= 1 << station;
            let mut pairs = bits::leading(&sent.frame).zip(bits::leading(&winner.sent.frame));
            let Some(bit) = pairs.position(|(own, winning)| own != winning) else { continue };
            overwritten |= 1 << station;
            // The error flag of an error-passive station is recessive, and spoils nothing.
            if !self.is_passive(*station) {
                spoilt_bit = spoilt_bit.into_iter().chain([bit as u32]).min();
            }
        }
        let transmission = match spoilt_bit {
            Some(bit) => {
                let end = start + bit_times(bit + 1 + ERROR_FRAME_BITS);
                Transmission { end, winner: None, senders, failed: senders }
            }
            None => Transmission {
                end: start + duration,
                winner: Some(winner.station),
                senders,
                failed: overwritten,
            },
        };
        // Both a frame and an error frame end so that the bus is idle after one run of recessive bits.
        let dominant = [start, transmission.end - bit_times(RUN_BITS - INTERMISSION_BITS)];
        let recoveries = self.controllers.iter_mut().filter_map(|it| it.recovery.as_mut());
        recoveries.filter(|_| !self.wires.is_dead).for_each(|recovery| recovery.interrupt(dominant));
        transmission
    }

    fn is_passive(&self, station: usize) -> bool {
        self.controllers[station].state() == ErrorState::Passive
    }

    fn bit_that_the_wires_spoil(&mut self, duration: Micros) -> Option<u32> {
        if self.wires.is_dead {
            return Some(0);
        }
        self.dice.chance(self.wires.error_share).then(|| self.dice.between(0, duration.0 / BIT.0 - 1) as u32)
    }

    /// At the end of a transmission. `senders` and `failed` have a bit for each station.
    #[cold]
    pub(super) fn finish_with_errors(&mut self, has_arrived: bool, senders: u8, failed: u8) {
        // Another's frame that had the winner's bits has gone out with it.
        let tries_again =
            |station: usize| failed >> station & 1 == 1 && self.controllers[station].link == Link::Up;
        self.waiting.retain_mut(|it| !std::mem::take(&mut it.is_under_way) || tries_again(it.station));
        self.error_frames += u32::from(!has_arrived);
        for station in 0..self.controllers.len() {
            let can_hear = !self.is_parted(station) && !self.wires.is_dead;
            let controller = &mut self.controllers[station];
            if senders >> station & 1 == 1 {
                controller.note_sent(failed >> station & 1 == 0, self.idle_at);
            } else if can_hear && controller.link == Link::Up && controller.recovery.is_none() {
                controller.note_heard(has_arrived);
            }
            if controller.recovery.is_some() {
                controller.dropped += self.waiting.extract_if(.., |it| it.station == station).count() as u32;
            }
        }
        self.is_troubled =
            self.wires != CanWires::default() || !self.controllers.iter().all(Controller::is_faultless);
    }
}

/// A CAN FD frame tells whether its sender is error-passive.
fn marked_passive(frame: Frame) -> Frame {
    let Kind::Fd(mut flags) = frame.kind() else { return frame };
    flags.is_error_passive = true;
    Frame::fd(frame.id(), flags, frame.data()).unwrap_or(frame)
}
