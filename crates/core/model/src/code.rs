//! Trouble codes, and what an ECU remembers of each.

use acnet_vehicle::Origin;

use crate::{Value, ValueId};

/// The warning lamp goes out after this many good trips (related).
const TRIPS_TO_LAMP_OFF: u8 = 3;

/// A trouble code.
#[derive(Debug, PartialEq)]
pub struct Code {
    /// Such as `B257C`.
    pub name: &'static str,
    pub doc: &'static str,
    pub origin: Origin,
    /// It lights the engine's warning lamp, and so is also a permanent code of OBD-II.
    pub lights_lamp: bool,
}

impl Code {
    pub const fn related(name: &'static str, doc: &'static str) -> Code {
        Code { name, doc, origin: Origin::Related, lights_lamp: false }
    }

    pub const fn assumed(name: &'static str, doc: &'static str) -> Code {
        Code { name, doc, origin: Origin::Assumed, lights_lamp: false }
    }

    pub const fn with_lamp(self) -> Code {
        Code { lights_lamp: true, ..self }
    }
}

/// What an ECU knows of one code. A trip lasts from ignition on to ignition off.
#[derive(Debug, Clone, PartialEq)]
pub struct Dtc {
    pub code: &'static Code,
    /// The fault is there now; otherwise the code is history.
    pub failing: bool,
    pub failed_this_trip: bool,
    pub passed_this_trip: bool,
    /// The whole trips since it last failed, in which its check ran and found nothing.
    pub good_trips: u8,
    /// A scan tool has cleared it, and it lives on only as a permanent code.
    pub is_cleared: bool,
    /// The data monitor when the code was first set.
    pub snapshot: Vec<(ValueId, Value)>,
}

impl Dtc {
    /// The bits of [`Dtc::status`] that are in use.
    pub const STATUS_MASK: u8 = 0x2F;

    /// The status byte of ISO 14229.
    pub fn status(&self) -> u8 {
        const FAILED: u8 = 0x01;
        const FAILED_THIS_CYCLE: u8 = 0x02;
        const CONFIRMED_AND_FAILED_SINCE_CLEAR: u8 = 0x28;
        CONFIRMED_AND_FAILED_SINCE_CLEAR
            | if self.failing { FAILED } else { 0 }
            | if self.failed_this_trip { FAILED_THIS_CYCLE } else { 0 }
            | if self.good_trips == 0 { acnet_diag::PENDING } else { 0 }
    }

    /// No scan tool can clear it: it ends as the lamp goes out, or with the first good trip after a clear.
    pub fn is_permanent(&self) -> bool {
        self.code.lights_lamp && self.good_trips < TRIPS_TO_LAMP_OFF
    }
}

/// The part of the memory that outlasts a loss of power, and the ECU's process.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KeptCodes {
    /// The oldest first.
    pub dtcs: Vec<Dtc>,
    /// A restart with the key left on goes on with the same trip.
    pub is_on_a_trip: bool,
}
