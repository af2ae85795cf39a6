//! A frame on its way, and the truth about it.

use acnet_can::{Bus, Frame};
use acnet_control::{Micros, Millis};

use crate::{NodeId, Refusal, ValueId, named_enum};

/// A frame that a node sends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outgoing {
    pub bus: Bus,
    pub frame: Frame,
    pub label: Label,
    /// How far into the millisecond it is ready. Zero without real timing.
    pub micros: u16,
}

impl Outgoing {
    #[inline]
    pub fn normal(bus: Bus, frame: Frame) -> Outgoing {
        Outgoing { bus, frame, label: Label::Normal, micros: 0 }
    }

    #[inline]
    pub fn sent(self, at: Millis, sender: Option<NodeId>) -> Sent {
        Sent { at, micros: self.micros, bus: self.bus, frame: self.frame, sender, label: self.label }
    }
}

/// A frame on a bus. Its time is that of its sending; or, once a bus with real timing has carried it, of its last bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sent {
    pub at: Millis,
    /// How far into that millisecond.
    pub micros: u16,
    pub bus: Bus,
    pub frame: Frame,
    /// `None` for an outsider, and on a live bus, which does not tell.
    pub sender: Option<NodeId>,
    pub label: Label,
}

impl Sent {
    /// A frame of which no more is known than a live bus tells.
    pub fn heard(at: Millis, bus: Bus, frame: Frame) -> Sent {
        Outgoing::normal(bus, frame).sent(at, None)
    }

    #[inline]
    pub fn time(&self) -> Micros {
        Micros::from(self.at) + Micros(self.micros.into())
    }

    #[inline]
    pub fn set_time(&mut self, time: Micros) {
        (self.at, self.micros) = time.split();
    }
}

named_enum! {
    /// How the vehicle bus keeps time.
    pub enum Timing {
        /// Every frame takes 1 ms, and every clock and sensor is perfect.
        Ideal = "ideal",
        /// After ISO 11898-1.
        Real = "real",
    }
}

impl Timing {
    /// Why that value cannot be read, if it cannot.
    pub fn blindness_to(self, id: ValueId) -> Option<String> {
        let is_blind = self == Timing::Ideal && id.real_bus_place().is_some();
        is_blind.then(|| format!("{} is measured only with timing = \"real\", in virtual time", id.name))
    }
}

/// In any letter case.
impl std::str::FromStr for Timing {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Timing, Refusal> {
        let unknown = || Refusal::Invalid(format!("there is no timing `{name}`; it is `ideal` or `real`"));
        Timing::named(&name.trim().to_ascii_lowercase()).ok_or_else(unknown)
    }
}

named_enum! {
    pub enum AttackKind {
        Flood = "flood",
        Fuzz = "fuzz",
        Spoof = "spoof",
        Replay = "replay",
        Suspend = "suspend",
        Masquerade = "masquerade",
    }
}

/// The truth about a frame, for people who train detectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Normal,
    /// A network fault changed its content or its time.
    Altered,
    /// A sound network would not have carried it at all.
    Injected,
    Attack(AttackKind),
}

impl Label {
    pub const fn name(self) -> &'static str {
        match self {
            Label::Normal => "normal",
            Label::Altered | Label::Attack(AttackKind::Masquerade) => "altered",
            Label::Injected | Label::Attack(_) => "injected",
        }
    }

    pub const fn attack(self) -> Option<AttackKind> {
        if let Label::Attack(kind) = self { Some(kind) } else { None }
    }
}
