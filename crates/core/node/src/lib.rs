//! The [`Node`] trait, and what all nodes share: values, faults, schedules and supervision.

pub mod ecu;
pub mod fault;
mod id;
mod inbox;
mod outbox;
mod seat;
mod value;

use acnet_can::{Bus, Frame};
use acnet_control::Millis;

pub use ecu::codes::{Dtc, KeptCodes};
use fault::{ActiveFault, Fault};
pub use id::{NodeId, UnknownNode};
pub use inbox::{Inbox, PIN_TIMEOUT};
pub use outbox::{Outbox, PinSchedule};
pub use seat::Seat;
pub use value::{Access, Kind, Value, ValueSpec};

/// An ECU or the plant. It does no I/O and reads no clock: a driver hands it frames and the time.
pub trait Node: Send {
    fn id(&self) -> NodeId;

    /// Takes one frame. Any frame is safe; those outside the node's [`Seat`] are ignored.
    fn receive(&mut self, now: Millis, bus: Bus, frame: &Frame);

    /// Does what is due, and appends what it sends. Polling early or late is harmless.
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>);

    /// When to poll next. Every call that takes `&mut self` may bring it forward, even into the past.
    fn deadline(&self) -> Millis;

    /// The node's values. They are the same on every vehicle.
    fn values(&self) -> &'static [ValueSpec];

    /// The value at that place in [`Node::values`].
    fn value(&self, index: usize) -> Value;

    /// Starts a fault whose [`Fault::site`] is this node. It replaces one of the same name and aim.
    fn inject(&mut self, now: Millis, fault: Fault);

    /// Ends the faults kept here that are listed under `node` and have that `name`; `None` matches all.
    /// Returns those that it ended.
    fn clear_faults(&mut self, node: Option<NodeId>, name: Option<&str>) -> Vec<Fault>;

    /// The faults kept here. The plant also keeps the ECUs' sensor, wire and part faults.
    fn faults(&self, now: Millis) -> Vec<ActiveFault>;

    /// The stored trouble codes, in order of name.
    fn dtcs(&self) -> Vec<Dtc>;

    fn clear_dtcs(&mut self);

    /// An ECU's memory of codes, for its driver to keep across a restart.
    fn kept_codes(&self) -> Option<&KeptCodes> {
        None
    }

    fn restore_codes(&mut self, _kept: KeptCodes) {}

    /// Back to power-on, with no faults or codes.
    fn reset(&mut self, now: Millis);
}

/// A frame that a node sends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outgoing {
    pub bus: Bus,
    pub frame: Frame,
    pub label: Label,
}

/// The truth about a frame, for people who train detectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Normal,
    /// A network fault changed its content or its time.
    Altered,
    /// A sound network would not have carried it at all.
    Injected,
}

impl Label {
    pub const fn name(self) -> &'static str {
        match self {
            Label::Normal => "normal",
            Label::Altered => "altered",
            Label::Injected => "injected",
        }
    }
}
