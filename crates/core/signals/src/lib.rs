//! The nodes, and their typed messages and pins, generated from the DBC files, and sensor curves.

mod nodes;
pub mod sensors;
mod sets;

use acnet_can::{Bus, Frame, Id, Message, Signal};
use acnet_control::Millis;
pub use nodes::{EcuLayout, Sender, UnknownNode};
pub use sets::{MessageSet, NodeSet};

include!(concat!(env!("OUT_DIR"), "/dbc.rs"));

/// The messages of both buses, in order of bus and ID; each stands at its own `index`.
pub static MESSAGES: [Message; MESSAGE_COUNT] = LAYOUTS;

/// A message with a field for each signal. Its default is the unpowered level: every signal at raw 0.
pub trait Typed: Copy + Default {
    const LAYOUT: &'static Message;

    fn decode(payload: u64) -> Self;

    /// The payload, with any counter and checksum left at zero.
    fn encode(&self) -> u64;

    /// A frame of the message's own bus, if it has the message's ID and length.
    fn read(frame: &Frame) -> Option<Self> {
        let is_this = message_of(Self::LAYOUT.bus, frame) == Some(Self::LAYOUT);
        (is_this && frame.len() == Self::LAYOUT.len).then(|| Self::decode(frame.payload()))
    }
}

/// The DBC file of a bus.
pub const fn dbc(bus: Bus) -> &'static str {
    match bus {
        Bus::Vehicle => include_str!("../../../../dbc/vcan0.dbc"),
        Bus::Harness => include_str!("../../../../dbc/vcan1.dbc"),
    }
}

/// The message with that ID, if the DBC has one.
#[inline]
pub fn message(bus: Bus, id: Id) -> Option<&'static Message> {
    place(bus, id).map(|place| &MESSAGES[place])
}

/// The message that a frame is. A remote or a CAN FD frame is none, whatever its ID.
#[inline]
pub fn message_of(bus: Bus, frame: &Frame) -> Option<&'static Message> {
    place_of(bus, frame).map(|place| &MESSAGES[place])
}

/// Whether a frame only keeps the live processes in step. Such frames are no part of the car.
pub fn is_pacing(bus: Bus, frame: &Frame) -> bool {
    message_of(bus, frame).is_some_and(|message| Sender::of(message) == Sender::Pacer)
}

/// The place of [`message_of`] among [`MESSAGES`], in which those of each bus stand in order of ID.
#[inline]
pub fn place_of(bus: Bus, frame: &Frame) -> Option<usize> {
    place(bus, frame.id()).filter(|_| frame.is_classic_data())
}

#[inline]
fn place(bus: Bus, id: Id) -> Option<usize> {
    static INDEX_BY_ID: [[u8; 0x800]; 2] = {
        let mut table = [[u8::MAX; 0x800]; 2];
        let mut index = 0;
        while index < MESSAGE_COUNT {
            table[LAYOUTS[index].bus as usize][LAYOUTS[index].id.raw() as usize] = index as u8;
            index += 1;
        }
        table
    };
    let by_id = &INDEX_BY_ID[bus as usize];
    let index = usize::from(*by_id.get(id.raw() as usize).filter(|_| !id.is_extended())?);
    (index < MESSAGE_COUNT).then_some(index)
}

/// Every signal of the car on a bus, with its message.
pub fn signals(bus: Bus) -> impl Iterator<Item = (&'static Message, &'static Signal)> {
    let on_bus =
        MESSAGES.iter().filter(move |message| message.bus == bus && Sender::of(message) != Sender::Pacer);
    on_bus.flat_map(|message| message.signals.iter().map(move |signal| (message, signal)))
}

impl Ignition {
    /// ON or START: the positions in which the ECUs work.
    #[inline]
    pub fn is_on(self) -> bool {
        matches!(self, Ignition::On | Ignition::Start)
    }
}

/// The buttons of `HeldButtons`, from its lowest bit.
pub const BUTTONS: &[&str] = &["off", "back", "up", "auto", "ac", "def", "mode", "intake", "dual"];

/// A door moves 1 % of its travel in this time, and a step motor takes one step.
pub const DOOR_TICK: Millis = Millis(50);

/// Where each door of a new car stands, by [`Door`]. The mode door is at VENT, whose place varies.
pub const PARKED_DOORS_PCT: [f64; 6] = [0.0, 50.0, 50.0, 50.0, 100.0, 0.0];

/// A step motor's steps are counted modulo this. Each moves its door by 1 %.
pub const STEP_COUNTS: i64 = 4096;

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn on_the_wire<M: Typed>(message: M) -> String {
        M::LAYOUT.frame(message.encode()).to_string()
    }

    #[test]
    fn published_layouts_have_their_bits_in_place() {
        let body = can::BodyRequests { ac_on: true, blower_on: true, ignition_on: true, rear_defogger: 0 };
        assert_eq!(on_the_wire(body), "35D#A100000000000000");
        assert_eq!(on_the_wire(can::PowerStatus { ac_relay: true }), "625#008000000000");
        assert_eq!(on_the_wire(can::MeterSpeed { vehicle_speed: 100.0 }), "280#0000000027100000");
        let engine = can::EngineData { engine_speed: 800.0, pedal_position: 100.0 };
        assert_eq!(on_the_wire(engine), "180#1900000000FF0000");
        let status = can::BodyStatus { driver_door_open: true, ignition_position: Ignition::Start };
        assert_eq!(on_the_wire(status), "60D#0804000000000000");
    }

    #[test]
    fn signal_names_are_unique() {
        let mut seen = HashSet::new();
        for (_, signal) in Bus::ALL.into_iter().flat_map(signals) {
            assert!(seen.insert(signal.name.to_lowercase()), "{} stands twice", signal.name);
        }
    }

    #[test]
    fn an_extended_id_is_not_its_standard_namesake() {
        assert_eq!(message(Bus::Vehicle, Id::standard(0x35D).unwrap()), Some(can::BodyRequests::LAYOUT));
        assert_eq!(message(Bus::Vehicle, Id::extended(0x35D).unwrap()), None);
    }
}
