//! What sits in a seat, and the frames that it takes and gives.

use acnet_can::{Bus, Frame, Message};
use acnet_control::Millis;
use acnet_signals::MESSAGES;

use crate::fault::ActiveFault;
use crate::{Command, Dtc, KeptCodes, NodeId, Outbox, Outgoing, Refusal, Sent, Value, ValueId};

/// What anything in a seat must do, acnet's or the user's. It reads no clock: a driver hands it the time.
pub trait Node {
    /// Takes one frame. Any frame must be safe.
    fn receive(&mut self, now: Millis, arrival: &Arrival);

    /// A short cut for most frames, which only repeat the last of their message: takes such a frame, and leaves the
    /// deadline as it is. Returns false for any other, which must then go to [`Node::receive`].
    fn take_repeat(&mut self, _now: Millis, _repeat: Repeat) -> bool {
        false
    }

    /// Takes a turn: does what is due, and appends what it sends. A turn that is early or late is harmless.
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown>;

    /// When its next turn is. Every call that takes `&mut self` may bring that forward, even into the past.
    fn deadline(&self) -> Millis;

    /// Its supply is cut, or is back, and then it starts afresh. In between it gets no frame and no turn.
    fn set_power(&mut self, now: Millis, is_on: bool);

    /// All that a guest knows of a reset is that its power was cut.
    fn restart(&mut self, now: Millis) {
        self.set_power(now, false);
        self.set_power(now, true);
    }

    /// A technician has fitted a new one.
    fn replace(&mut self, now: Millis) {
        self.restart(now);
    }

    /// Whether it can do without the frames that only repeat the one before, if the last of them comes within 0.9 s.
    fn can_rest(&self) -> bool {
        false
    }

    /// From now on it may leave out the frames that only repeat the one before. Whoever allows that must call
    /// [`Node::end_rest`] before a receiver could miss them, and before any command or change of a fault.
    fn let_rest(&mut self) {}

    /// Appends the last frame of each message that it has left out up to and including `through`, with its time.
    fn end_rest(&mut self, _through: Millis, _left_out: &mut Vec<(Millis, Outgoing)>) {}

    /// A node may leave its cyclic frames of the vehicle bus to its port, as to a CAN controller. While it gives
    /// their contents here, the port keeps their periods, and adds counters and checksums.
    fn mailboxes(&self) -> Option<&Outbox> {
        None
    }
}

/// Why a node of the user's cannot go on. acnet's own never break down.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Breakdown(pub String);

/// What acnet's own nodes can also do.
pub trait OwnNode: Node + Send {
    fn id(&self) -> NodeId;

    /// Its values. They are the same on every vehicle.
    fn values(&self) -> &'static [ValueId];

    /// Those that it gives only when they are named: they are in no table of all values.
    fn unlisted_values(&self) -> &'static [ValueId];

    /// One of either kind.
    fn value(&self, id: ValueId) -> Value;

    /// For the values that count time, which must be right between its turns too.
    fn show_time(&mut self, _now: Millis) {}

    /// For the plant, which tells the ECUs how many simulated seconds pass in a real one.
    fn show_speed(&mut self, _speed: f64) {}

    /// It only speaks for something of the user's, and has no listed values or codes.
    fn is_stand_in(&self) -> bool {
        false
    }

    /// Does its part of a command whose [`Command::nodes`] it is among. Returns the faults that this ended.
    fn apply(&mut self, now: Millis, command: &Command) -> Result<Vec<ActiveFault>, Refusal>;

    /// The faults kept here.
    fn faults(&self, _now: Millis) -> Vec<ActiveFault> {
        Vec::new()
    }

    /// An ECU's stored trouble codes, in order of name.
    fn dtcs(&self) -> Vec<Dtc> {
        Vec::new()
    }

    /// An ECU's memory of codes, for its driver to keep across a restart.
    fn kept_codes(&self) -> Option<&KeptCodes> {
        None
    }

    fn restore_codes(&mut self, _kept: KeptCodes) {}

    /// The plant's quantities that are held.
    fn forced(&self) -> Vec<ValueId> {
        Vec::new()
    }

    /// Why it has yet to start, if so.
    fn not_ready(&self) -> Option<&'static str> {
        None
    }
}

/// A frame that reaches a node. It is looked up and checked once, for all who hear it.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    pub bus: Bus,
    pub frame: Frame,
    /// `None` for an ID that the DBC lacks.
    pub message: Option<&'static Message>,
    /// It has its message's length and checksum.
    pub is_sound: bool,
}

impl Arrival {
    #[inline]
    pub fn new(bus: Bus, frame: Frame) -> Arrival {
        let message = acnet_signals::message_of(bus, &frame);
        Arrival { bus, frame, message, is_sound: message.is_some_and(|it| it.flaw(&frame).is_none()) }
    }
}

/// A frame that may be a repeat: it has its message's length, and that message is cyclic and has no counter.
#[derive(Debug, Clone, Copy)]
pub struct Repeat {
    pub bus: Bus,
    /// Of its message, among [`MESSAGES`].
    pub place: usize,
    pub payload: u64,
}

impl Repeat {
    #[inline]
    pub fn of(sent: &Sent, place: usize) -> Option<Repeat> {
        let message = &MESSAGES[place];
        let may_repeat = message.period_ms.is_some() && !message.protected && sent.frame.len() == message.len;
        may_repeat.then(|| Repeat { bus: sent.bus, place, payload: sent.frame.payload() })
    }
}
