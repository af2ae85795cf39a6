//! The vehicle bus with real timing: frames take their bits, and wait for their turn.
//!
//! It lags the nodes by a millisecond. They queue what is ready in that one, and only then is it known who wins.

mod bits;
mod controller;
mod errors;
mod load;
mod values;

use acnet_can::Frame;
use acnet_control::{Dice, Micros, Millis};
use acnet_model::fault::CanWires;
use acnet_model::{Label, NodeId, NodeSet, Sent};
use acnet_signals::{MESSAGE_COUNT, MESSAGES};

use crate::Link;
use bits::Bits;
use controller::Controller;
use load::Load;
pub use values::{BUS_MEASURES, bus_values};

/// 500 kbit/s, as the DBC says. The data of a CAN FD frame that switches go four times as fast (assumed).
const BIT: Micros = Micros(2);
const FAST_BITS_IN_A_BIT: u32 = 4;
const INTERMISSION_BITS: u32 = 3;
/// The frames that can wait at one station (assumed).
const QUEUE_LENGTH: usize = 64;

/// A station is an ECU by its place among the nodes, or one of these. The plant is not on this bus.
const OUTSIDER: usize = NodeId::Plant as usize;
const ATTACKER: usize = NodeId::ALL.len();

#[inline]
fn bit_times(bits: u32) -> Micros {
    Micros(BIT.0 * u64::from(bits))
}

/// From its start to its end of frame.
fn duration(frame: &Frame) -> Micros {
    let Bits { all, fast } = Bits::of(frame);
    bit_times(all - fast) + Micros(bit_times(fast).0.div_ceil(FAST_BITS_IN_A_BIT.into()))
}

/// The time from one frame's start to the next one's, when they go back to back.
pub(crate) fn spacing(frame: &Frame) -> Micros {
    duration(frame) + bit_times(INTERMISSION_BITS)
}

/// A frame in a station's queue.
#[derive(Debug, Clone, Copy)]
struct Waiting {
    sent: Sent,
    ready: Micros,
    rank: u32,
    station: usize,
    /// Of its message, among [`MESSAGES`].
    place: Option<usize>,
    /// It is on the wire, and leaves the queue if that ends well.
    is_under_way: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Admission {
    Queued,
    InPlaceOfOlder,
    Refused,
}

/// What is on the wire.
#[derive(Debug, Clone, Copy)]
struct Transmission {
    end: Micros,
    /// The station whose frame arrives then, unless an error frame ends it.
    winner: Option<usize>,
    /// A bit for each station that is sending, and for each of those that meets an error.
    senders: u8,
    failed: u8,
}

#[derive(Debug, Clone)]
pub struct RealBus {
    /// The queues of all stations in one list, as they are nearly always empty. The oldest first.
    waiting: Vec<Waiting>,
    on_wire: Option<Transmission>,
    idle_at: Micros,
    deadline: Millis,
    controllers: [Controller; ATTACKER + 1],
    wires: CanWires,
    /// Unless the wires are faulty or a counter is above zero, the rules of errors can be passed over.
    is_troubled: bool,
    dice: Dice,
    /// The last frame of each message, and its duration, which is costly to work out.
    durations: [(u64, usize, Micros); MESSAGE_COUNT],
    load: Load,
    error_frames: u32,
    /// Of each message: the last, and the worst.
    latencies: [Option<[Micros; 2]>; MESSAGE_COUNT],
}

impl RealBus {
    pub(crate) fn new(seed: u64) -> RealBus {
        RealBus {
            waiting: Vec::new(),
            on_wire: None,
            idle_at: Micros::ZERO,
            deadline: Millis::NEVER,
            controllers: [Controller::NEW; _],
            wires: CanWires::default(),
            is_troubled: false,
            dice: Dice::new(seed, "errors".bytes().map(u64::from)),
            durations: [(0, usize::MAX, Micros::ZERO); _],
            load: Load::default(),
            error_frames: 0,
            latencies: [None; _],
        }
    }

    /// The next moment by which a frame may have started or ended.
    #[inline]
    pub(crate) fn deadline(&self) -> Millis {
        self.deadline
    }

    /// Queues a frame, which is ready at its time. Returns false if it is lost at once.
    #[inline]
    pub(crate) fn send(&mut self, sent: Sent) -> bool {
        let outsider = if sent.label.attack().is_some() { ATTACKER } else { OUTSIDER };
        let (station, ready) = (sent.sender.map_or(outsider, |ecu| ecu as usize), sent.time());
        let place = acnet_signals::place_of(sent.bus, &sent.frame);
        let is_crowded = self.is_troubled || self.waiting.len() >= QUEUE_LENGTH;
        if is_crowded || self.waiting.iter().any(|it| it.place == place) {
            match self.admit(&sent, station, place) {
                Admission::Queued => {}
                other => {
                    self.controllers[station].dropped += 1;
                    return other == Admission::InPlaceOfOlder;
                }
            }
        }
        self.waiting.push(Waiting {
            sent,
            ready,
            rank: bits::rank(&sent.frame),
            station,
            place,
            is_under_way: false,
        });
        self.deadline = self.deadline.min(sent.at + Millis(1));
        true
    }

    #[cold]
    fn admit(&mut self, new: &Sent, station: usize, place: Option<usize>) -> Admission {
        if !self.can_queue(station, new.time()) {
            return Admission::Refused;
        }
        // An ECU's cyclic message has one mailbox, where newer content takes the place of what has not gone out.
        let is_cyclic =
            new.sender.is_some() && place.is_some_and(|place| MESSAGES[place].period_ms.is_some());
        let is_outdated = |it: &Waiting| {
            let are_regular = ![it.sent.label, new.label].contains(&Label::Injected);
            is_cyclic && are_regular && it.place == place && it.ready < new.time() && !it.is_under_way
        };
        let queue = self.waiting.iter_mut().filter(|it| it.station == station);
        let mut length = 0;
        match queue.inspect(|_| length += 1).filter(|it| is_outdated(it)).last() {
            Some(outdated) => {
                outdated.sent = *new;
                Admission::InPlaceOfOlder
            }
            None if length < QUEUE_LENGTH => Admission::Queued,
            None if station == ATTACKER => self.make_room_for_attack(bits::rank(&new.frame)),
            None => Admission::Refused,
        }
    }

    /// The attacks share one queue, and one that loses every arbitration must not block another.
    fn make_room_for_attack(&mut self, rank: u32) -> Admission {
        let queue =
            self.waiting.iter().enumerate().filter(|(_, it)| it.station == ATTACKER && !it.is_under_way);
        let Some((last, _)) = queue.max_by_key(|(_, it)| it.rank).filter(|(_, it)| it.rank > rank) else {
            return Admission::Refused;
        };
        self.waiting.remove(last);
        Admission::Queued
    }

    /// Takes back the frames with such a label that have not started.
    pub(crate) fn withdraw(&mut self, is_withdrawn: impl Fn(Label) -> bool) {
        self.waiting.retain(|it| it.is_under_way || !is_withdrawn(it.sent.label));
    }

    /// The next frame that has ended by `now`, with that time, and with the place of its message. Call it until it
    /// gives `None`, before any node has its turn at `now`.
    #[inline(always)]
    pub(crate) fn next_arrival(&mut self, now: Millis) -> Option<(Sent, Option<usize>)> {
        let until = Micros::from(now);
        loop {
            if let Some(Transmission { end, .. }) = self.on_wire {
                if end > until {
                    self.deadline = Millis(end.0.div_ceil(1000));
                    return None;
                }
                if let Some(arrival) = self.finish() {
                    return Some(arrival);
                }
            }
            let mut start = Micros::NEVER;
            for frame in &self.waiting {
                start = start.min(self.earliest(frame).max(self.idle_at));
            }
            if start >= until {
                self.deadline =
                    if start < Micros::NEVER { start.split().0 + Millis(1) } else { Millis::NEVER };
                return None;
            }
            self.begin(start);
        }
    }

    /// When its station could start it, if the bus were idle.
    #[inline]
    fn earliest(&self, frame: &Waiting) -> Micros {
        if self.is_troubled { frame.ready.max(self.free_at(frame.station)) } else { frame.ready }
    }

    /// Arbitration: of the frames that are ready, the lowest rank goes. Of one station's equals, the oldest.
    #[inline]
    fn begin(&mut self, start: Micros) {
        let (mut first, mut rank, mut is_contested) = (0, u64::MAX, false);
        for (place, frame) in self.waiting.iter().enumerate() {
            if self.earliest(frame) <= start && u64::from(frame.rank) <= rank {
                is_contested = u64::from(frame.rank) == rank;
                (first, rank) = (if is_contested { first } else { place }, frame.rank.into());
            }
        }
        let transmission = if self.is_troubled || is_contested {
            self.begin_with_errors(start, self.waiting[first].rank)
        } else {
            self.waiting[first].is_under_way = true;
            let (end, station) = (start + self.duration_of(first), self.waiting[first].station);
            Transmission { end, winner: Some(station), senders: 1 << station, failed: 0 }
        };
        self.idle_at = transmission.end + bit_times(INTERMISSION_BITS);
        if !self.wires.is_dead {
            self.load.add([start, self.idle_at]);
        }
        self.on_wire = Some(transmission);
    }

    /// Of the frame at that place among those that wait.
    #[inline]
    fn duration_of(&mut self, place: usize) -> Micros {
        let waiting = &self.waiting[place];
        let frame = &waiting.sent.frame;
        let Some(known) = waiting.place.map(|place| &mut self.durations[place]) else {
            return duration(frame);
        };
        if (known.0, known.1) != (frame.payload(), frame.len()) {
            *known = (frame.payload(), frame.len(), duration(frame));
        }
        known.2
    }

    #[inline(always)]
    fn finish(&mut self) -> Option<(Sent, Option<usize>)> {
        let Transmission { end, winner, senders, failed } = self.on_wire.take()?;
        let arrived = self.waiting.iter().position(|it| it.is_under_way && Some(it.station) == winner);
        let arrived = arrived.map(|place| self.waiting.remove(place));
        if self.is_troubled {
            self.finish_with_errors(winner.is_some(), senders, failed);
        }
        let Waiting { mut sent, ready, place, station, .. } = arrived?;
        if let Some(place) = place.filter(|_| station != ATTACKER) {
            let worst = self.latencies[place].map_or(Micros::ZERO, |[_, worst]| worst);
            self.latencies[place] = Some([end - ready, worst.max(end - ready)]);
        }
        sent.set_time(end);
        Some((sent, place))
    }

    /// The ECUs that hear nothing.
    #[inline]
    pub(crate) fn deaf(&self) -> NodeSet {
        if !self.is_troubled {
            return NodeSet::default();
        }
        let is_off = |&ecu: &NodeId| self.controllers[ecu as usize].recovery.is_some();
        NodeId::ECUS.into_iter().filter(is_off).collect::<NodeSet>() | self.wires.parted
    }

    /// A controller that is no longer up gives its frames up. One that loses its supply forgets its errors too.
    #[inline]
    pub(crate) fn follow_link(&mut self, ecu: NodeId, link: Link) {
        let controller = &mut self.controllers[ecu as usize];
        if std::mem::replace(&mut controller.link, link) == link || link == Link::Up {
            return;
        }
        if link != Link::Asleep {
            *controller = controller.restarted();
        }
        self.waiting.retain(|it| it.station != ecu as usize || it.is_under_way);
    }
}
