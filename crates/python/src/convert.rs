//! Values, names, times and frames, between Python's types and acnet's.

use std::path::Path;

use acnet_can::{Bus, FdFlags, Frame, Id};
use acnet_control::{Micros, Millis};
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

/// A frame's ID, whether that has 29 bits, and its data. Then the length that it asks for if it is a remote frame,
/// and BRS and ESI if it is a CAN FD frame.
pub(crate) type FrameFields = (i64, bool, Vec<u8>, Option<i64>, Option<(bool, bool)>);
/// With its time in microseconds, and its bus.
pub(crate) type PlainFrame = (u64, &'static str, FrameFields);

pub(crate) fn plain_frame(at: Micros, bus: Bus, frame: &Frame) -> PlainFrame {
    let (remote_len, fd_flags) = match frame.kind() {
        acnet_can::Kind::Data => (None, None),
        acnet_can::Kind::Remote { len } => (Some(len.into()), None),
        acnet_can::Kind::Fd(flags) => (None, Some((flags.switches_bit_rate, flags.is_error_passive))),
    };
    let id = frame.id();
    (at.0, bus.name(), (id.raw().into(), id.is_extended(), frame.data().to_vec(), remote_len, fd_flags))
}

pub(crate) fn frame((raw_id, is_extended, data, remote_len, fd_flags): FrameFields) -> Result<Frame> {
    let (make, bits): (fn(u32) -> _, _) = if is_extended { (Id::extended, 29) } else { (Id::standard, 11) };
    let id = u32::try_from(raw_id).ok().and_then(make);
    let id = id.ok_or_else(|| bad_input(format!("the ID {raw_id:#X} does not fit in {bits} bits")))?;
    let too_long = || bad_input(format!("a frame has up to 8 bytes, or 64 with is_fd, not {}", data.len()));
    match (remote_len, fd_flags) {
        (None, None) => Frame::new(id, &data).ok_or_else(too_long),
        (None, Some((switches_bit_rate, is_error_passive))) => {
            Frame::fd(id, FdFlags { switches_bit_rate, is_error_passive }, &data).ok_or_else(too_long)
        }
        (Some(len), None) => {
            let frame = u8::try_from(len).ok().and_then(|len| Frame::remote(id, len));
            frame.ok_or_else(|| bad_input(format!("a remote frame asks for 0 to 8 bytes, not {len}")))
        }
        (Some(_), Some(_)) => Err(bad_input("CAN FD has no remote frames")),
    }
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
