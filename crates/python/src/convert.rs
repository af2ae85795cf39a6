//! Values, names, times and frames, between Python's types and acnet's.

use std::path::Path;

use acnet_can::{Bus, Frame, Id};
use acnet_control::Millis;
use acnet_model::{Kind, NodeId, Value, ValueSpec};
use acnet_vehicle::Vehicle;
use pyo3::prelude::*;

use crate::failure::{Result, bad_input};

/// As in the command's JSON: a whole number is an `int`, and an unknown value is `None`.
#[derive(IntoPyObject)]
pub(crate) enum Plain {
    Nothing(Option<bool>),
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    List(Vec<String>),
}

impl Plain {
    pub(crate) fn of(spec: &ValueSpec, value: Value) -> Plain {
        match (spec.kind, value) {
            (_, Value::Unknown) => Plain::Nothing(None),
            (_, Value::Flag(flag)) => Plain::Flag(flag),
            (Kind::Number { decimals: 0, .. }, Value::Number(number)) => Plain::Whole(number as i64),
            (_, Value::Number(number)) => Plain::Number(number),
            (_, Value::Name(name)) => Plain::Text(name.into()),
            (_, Value::List(names)) => Plain::List(names.into_iter().map(String::from).collect()),
        }
    }
}

/// A frame's time in milliseconds, its bus, its ID, whether that has 29 bits, and its data.
pub(crate) type PlainFrame = (u64, &'static str, u32, bool, Vec<u8>);

pub(crate) fn plain_frame(at: Millis, bus: Bus, frame: &Frame) -> PlainFrame {
    (at.0, bus.name(), frame.id().raw(), frame.id().is_extended(), frame.data().to_vec())
}

pub(crate) fn frame(raw_id: i64, is_extended: bool, data: &[u8]) -> Result<Frame> {
    let (make, bits): (fn(u32) -> _, _) = if is_extended { (Id::extended, 29) } else { (Id::standard, 11) };
    let id = u32::try_from(raw_id).ok().and_then(make);
    let id = id.ok_or_else(|| bad_input(format!("the ID {raw_id:#X} does not fit in {bits} bits")))?;
    Frame::new(id, data).ok_or_else(|| bad_input(format!("a frame has up to 8 bytes, not {}", data.len())))
}

pub(crate) fn bus(name: &str) -> Result<Bus> {
    name.parse().map_err(bad_input)
}

pub(crate) fn ecu(name: &str) -> Result<NodeId> {
    let node: NodeId = name.parse()?;
    node.ecu().map(|_| node).ok_or_else(|| bad_input("this takes an ECU, and the plant is none"))
}

pub(crate) fn vehicle(id_or_path: &str) -> Result<Vehicle> {
    acnet_files::load_vehicle(id_or_path, Path::new("")).map_err(bad_input)
}

/// In milliseconds.
#[pyfunction]
pub(crate) fn parse_time(text: &str) -> Result<u64> {
    text.parse().map(|time: Millis| time.0).map_err(bad_input)
}
