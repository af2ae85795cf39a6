//! A static layout for each message, a struct for its signals, and an enum for each value table.

use std::collections::HashSet;
use std::fmt::Write;

use can_dbc::{AttributeValue, ByteOrder, Dbc, Message, NumericValue, Signal, ValDescription, ValueType};
use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use crate::Result;

pub(crate) fn write(code: &mut String, vehicle: &Dbc, harness: &Dbc) -> Result {
    let (mut enums, mut layouts, mut count) = (HashSet::new(), String::new(), 0);
    for (dbc, file, bus, module) in
        [(vehicle, "vcan0", "Vehicle", "can"), (harness, "vcan1", "Harness", "pins")]
    {
        if !dbc.messages.is_sorted_by(|one, next| one.id.raw() < next.id.raw()) {
            return Err(format!("the messages of {file}.dbc must be in order of ID, each ID once").into());
        }
        for table in dbc.value_tables.iter().filter(|table| enums.insert(table.name.clone())) {
            write_enum(code, &table.name, &names(&table.descriptions))?;
        }
        writeln!(code, "/// The messages of `{file}`.\npub mod {module} {{ use super::*;")?;
        for message in &dbc.messages {
            write_layout(&mut layouts, dbc, message, bus, count)?;
            write_struct(code, dbc, message, count)?;
            count += 1;
        }
        writeln!(code, "}}")?;
    }
    writeln!(code, "pub const MESSAGE_COUNT: usize = {count};")?;
    Ok(writeln!(code, "const LAYOUTS: [Message; MESSAGE_COUNT] = [{layouts}];")?)
}

fn names(table: &[ValDescription]) -> Vec<&str> {
    assert!(table.iter().zip(0..).all(|(row, raw)| row.id == raw), "a value table must count up from 0");
    table.iter().map(|row| row.description.as_str()).collect()
}

fn value_names<'a>(dbc: &'a Dbc, message: &Message, signal: &Signal) -> Vec<&'a str> {
    names(dbc.value_descriptions_for_signal(message.id, &signal.name).unwrap_or_default())
}

fn write_enum(code: &mut String, name: &str, names: &[&str]) -> Result {
    let variants: Vec<_> = names.iter().map(|name| name.to_upper_camel_case()).collect();
    let (list, paths) = (variants.join(", "), variants.join(", Self::"));
    Ok(writeln!(
        code,
        "#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub enum {name} {{ #[default] {list} }}
        impl {name} {{
            pub const ALL: &[Self] = &[Self::{paths}];
            pub const NAMES: &[&str] = &{names:?};
            pub const fn name(self) -> &'static str {{ Self::NAMES[self as usize] }}
            pub fn named(name: &str) -> Option<Self> {{ Self::ALL.iter().copied().find(|it| it.name() == name) }}
            /// A raw value outside the table reads as the first.
            #[inline] pub fn from_raw(raw: u64) -> Self {{ Self::ALL.get(raw as usize).copied().unwrap_or_default() }}
        }}"
    )?)
}

fn number(value: &NumericValue) -> f64 {
    match *value {
        NumericValue::Uint(whole) => whole as f64,
        NumericValue::Int(whole) => whole as f64,
        NumericValue::Double(real) => real,
    }
}

fn write_layout(code: &mut String, dbc: &Dbc, message: &Message, bus: &str, index: usize) -> Result {
    let mut signals = String::new();
    for signal in &message.signals {
        let Signal { name, unit, size, factor, offset, start_bit, .. } = signal;
        let supported = signal.byte_order == ByteOrder::BigEndian && signal.value_type == ValueType::Unsigned;
        assert!(supported, "{name}: the codec takes unsigned big-endian signals only");
        let shift = (7 - start_bit / 8) * 8 + start_bit % 8 + 1 - size;
        let comment = dbc.signal_comment(message.id, name).ok_or(format!("{name} has no comment"))?;
        let (min, max, names) = (number(&signal.min), number(&signal.max), value_names(dbc, message, signal));
        let receivers: Vec<_> = signal.receivers.iter().filter(|node| *node != "Vector__XXX").collect();
        writeln!(
            signals,
            "Signal {{ name: {name:?}, comment: {comment:?}, unit: {unit:?}, shift: {shift}, bits: {size},
            factor: {factor:?}, offset: {offset:?}, min: {min:?}, max: {max:?}, names: &{names:?},
            receivers: &{receivers:?} }},"
        )?;
    }
    let Message { name, size, .. } = message;
    let id = message.id.raw();
    let comment = dbc.message_comment(message.id).ok_or(format!("{name} has no comment"))?;
    let sender = message.transmitter.as_ref().ok_or(format!("{name} has no sender"))?;
    let period_ms = match dbc.message_attribute(message.id, "GenMsgCycleTime") {
        Some(AttributeValue::Uint(ms)) => Some(ms),
        _ => None,
    };
    let Some(AttributeValue::String(origin)) = dbc.message_attribute(message.id, "Origin") else {
        return Err(format!("{name} has no Origin").into());
    };
    let protected = message.signals.iter().any(|signal| is_protection(message, signal));
    Ok(writeln!(
        code,
        "Message {{ index: {index}, bus: Bus::{bus}, id: Id::standard({id}).unwrap(), name: {name:?},
        comment: {comment:?}, len: {size}, sender: {sender:?}, period_ms: {period_ms:?}, origin: {origin:?},
        signals: &[{signals}], protected: {protected} }},"
    )?)
}

/// The counter and checksum are the sender's and receiver's business, so logic never sees them.
fn is_protection(message: &Message, signal: &Signal) -> bool {
    matches!(signal.name.strip_prefix(&message.name), Some("Counter" | "Checksum"))
}

fn write_struct(code: &mut String, dbc: &Dbc, message: &Message, index: usize) -> Result {
    if message.signals.is_empty() {
        return Ok(());
    }
    let [mut fields, mut constants, mut decode, mut encode] = [const { String::new() }; _];
    for (place, signal) in message.signals.iter().enumerate().filter(|(_, it)| !is_protection(message, it)) {
        let field = signal.name.to_snake_case();
        let layout = format!("const {{ &LAYOUTS[{index}].signals[{place}] }}");
        let raw = format!("{layout}.raw(payload)");
        let as_raw = format!("{layout}.with_raw(payload, self.{field} as u64)");
        let own_names = value_names(dbc, message, signal);
        let (kind, read, write) = if !own_names.is_empty() {
            let table = dbc.value_tables.iter().find(|table| names(&table.descriptions) == own_names);
            let kind = &table.ok_or(format!("{} matches no VAL_TABLE_", signal.name))?.name;
            (kind.as_str(), format!("{kind}::from_raw({raw})"), as_raw)
        } else if signal.size == 1 {
            ("bool", format!("{raw} != 0"), as_raw)
        } else if signal.unit.is_empty() && signal.factor == 1.0 {
            ("u64", raw, format!("{layout}.with_raw(payload, self.{field})"))
        } else {
            // An outsider's frame may hold more than the signal's range, such as a duty of 127 %.
            let read = format!("{layout}.decode(payload).clamp({layout}.min, {layout}.max)");
            ("f64", read, format!("{layout}.encode(payload, self.{field})"))
        };
        writeln!(fields, "pub {field}: {kind},")?;
        writeln!(constants, "pub const {}: &Signal = {layout};", field.to_shouty_snake_case())?;
        writeln!(decode, "{field}: {read},")?;
        writeln!(encode, "payload = {write};")?;
    }
    let name = &message.name;
    Ok(writeln!(
        code,
        "#[derive(Debug, Clone, Copy, PartialEq)]
        pub struct {name} {{ {fields} }}
        impl {name} {{ {constants} }}
        impl Default for {name} {{ fn default() -> Self {{ Self::decode(0) }} }}
        impl Typed for {name} {{
            const LAYOUT: &'static Message = &LAYOUTS[{index}];
            #[inline] fn decode(payload: u64) -> Self {{ Self {{ {decode} }} }}
            #[inline] fn encode(&self) -> u64 {{ let mut payload = 0; {encode} payload }}
        }}"
    )?)
}
