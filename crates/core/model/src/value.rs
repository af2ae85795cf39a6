//! Named values: what the command line, gRPC, scenarios, CSV and the dashboard show and set.

use std::borrow::Cow;
use std::fmt;

use acnet_can::Signal;
use acnet_control::rounded;
use acnet_text::{did_you_mean, listed};
use serde::{Deserialize, Serialize};

use crate::Refusal;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// The vehicle lacks the part, or nothing has been heard of it yet.
    Unknown,
    Flag(bool),
    Number(f64),
    Name(Cow<'static, str>),
    List(Vec<Cow<'static, str>>),
}

impl Value {
    pub fn list(names: impl IntoIterator<Item = &'static str>) -> Value {
        Value::List(names.into_iter().map(Cow::Borrowed).collect())
    }

    /// A signal in a frame's payload.
    pub fn of_signal(signal: &Signal, payload: u64) -> Value {
        match signal.names {
            [] if signal.is_flag() => Value::Flag(signal.raw(payload) != 0),
            [] => Value::Number(signal.decode(payload)),
            _ => signal.value_name(payload).into(),
        }
    }

    /// A number, or a flag as 0 or 1.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Flag(flag) => Some(f64::from(flag)),
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    /// A flag, or whether a number is above zero.
    pub fn is_on(&self) -> Option<bool> {
        self.number().map(|number| number > 0.0)
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Value::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Flag(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value::Number(number)
    }
}

impl From<&'static str> for Value {
    fn from(name: &'static str) -> Value {
        Value::Name(Cow::Borrowed(name))
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Unknown, Into::into)
    }
}

/// The text that [`ValueSpec::parse`] reads back. A list is joined by spaces.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Unknown => f.pad("unknown"),
            Value::Flag(flag) => flag.fmt(f),
            Value::Number(number) => number.fmt(f),
            Value::Name(name) => f.pad(name),
            Value::List(names) => f.pad(&names.join(" ")),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Flag,
    /// With no decimals, only whole numbers can be set.
    Number {
        min: f64,
        max: f64,
        decimals: usize,
    },
    /// One of these.
    Name(&'static [&'static str]),
    /// Any of these.
    List(&'static [&'static str]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Set,
    /// It can be set, forced and released.
    Force,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ValueSpec {
    pub name: &'static str,
    pub doc: &'static str,
    pub unit: &'static str,
    pub kind: Kind,
    pub access: Access,
}

impl ValueSpec {
    const fn new(name: &'static str, unit: &'static str, kind: Kind, doc: &'static str) -> ValueSpec {
        ValueSpec { name, doc, unit, kind, access: Access::Read }
    }

    pub const fn flag(name: &'static str, doc: &'static str) -> ValueSpec {
        Self::new(name, "", Kind::Flag, doc)
    }

    pub const fn number(
        name: &'static str,
        unit: &'static str,
        [min, max]: [f64; 2],
        decimals: usize,
        doc: &'static str,
    ) -> ValueSpec {
        Self::new(name, unit, Kind::Number { min, max, decimals }, doc)
    }

    pub const fn percent(name: &'static str, doc: &'static str) -> ValueSpec {
        Self::number(name, "%", [0.0, 100.0], 1, doc)
    }

    pub const fn celsius(name: &'static str, doc: &'static str) -> ValueSpec {
        Self::number(name, "°C", [-60.0, 215.0], 1, doc)
    }

    pub const fn volts(name: &'static str, doc: &'static str) -> ValueSpec {
        Self::number(name, "V", [0.0, 25.5], 2, doc)
    }

    pub const fn one_of(name: &'static str, names: &'static [&'static str], doc: &'static str) -> ValueSpec {
        Self::new(name, "", Kind::Name(names), doc)
    }

    pub const fn any_of(name: &'static str, names: &'static [&'static str], doc: &'static str) -> ValueSpec {
        Self::new(name, "", Kind::List(names), doc)
    }

    /// What a user typed for a DBC signal, as the bits that it has in a frame.
    pub fn parse_raw(signal: &'static Signal, text: &str) -> Result<u64, Refusal> {
        let value = ValueSpec::of_signal(signal.name, signal).parse(text)?;
        let place = signal.names.iter().position(|name| Some(*name) == value.name());
        Ok(signal.raw(signal.encode(0, value.number().or(place.map(|raw| raw as f64)).unwrap_or_default())))
    }

    /// DBC files keep to ASCII where they can.
    pub fn shown_unit(unit: &str) -> &str {
        if unit == "degC" { "°C" } else { unit }
    }

    /// The spec of a DBC signal, under that name.
    pub fn of_signal(name: &'static str, signal: &'static Signal) -> ValueSpec {
        let unit = Self::shown_unit(signal.unit);
        match signal.names {
            [] if signal.is_flag() => Self::flag(name, signal.comment),
            [] => Self::number(name, unit, [signal.min, signal.max], signal.decimals(), signal.comment),
            names => Self::one_of(name, names, signal.comment),
        }
    }

    pub const fn with_access(self, access: Access) -> ValueSpec {
        ValueSpec { access, ..self }
    }

    /// A number rounded to this value's decimals, so that what is shown is what is compared.
    #[inline]
    pub fn shown(&self, value: Value) -> Value {
        match (self.kind, value) {
            (Kind::Number { decimals, .. }, Value::Number(number)) => {
                Value::Number(rounded(number, decimals))
            }
            (_, value) => value,
        }
    }

    /// What it can be, for people: `0 to 100 %`, or its names.
    pub fn range(&self) -> String {
        match self.kind {
            Kind::Flag => "true, false".to_owned(),
            Kind::Number { min, max, .. } => format!("{min} to {max} {}", self.unit).trim_end().to_owned(),
            Kind::Name(names) => listed(names),
            Kind::List(names) => format!("any of {}", listed(names)),
        }
    }

    /// As JSON, in which a whole number has no point.
    pub fn to_json(&self, value: &Value) -> serde_json::Value {
        match (self.kind, value) {
            (_, Value::Unknown) => serde_json::Value::Null,
            (_, Value::Flag(flag)) => (*flag).into(),
            (Kind::Number { decimals: 0, .. }, Value::Number(number)) => (*number as i64).into(),
            (_, Value::Number(number)) => (*number).into(),
            (_, Value::Name(name)) => name.clone().into(),
            (_, Value::List(names)) => names.clone().into(),
        }
    }

    /// Refuses to set or force what cannot be.
    pub fn require(&self, access: Access) -> Result<(), Refusal> {
        match self.access {
            allowed if allowed >= access => Ok(()),
            Access::Read => Err(self.invalid("can only be read")),
            _ => Err(self.invalid("can be set, but not forced or released")),
        }
    }

    /// Reads what a user typed, in any letter case. The error names this value and what it takes.
    pub fn parse(&self, text: &str) -> Result<Value, Refusal> {
        let text = text.trim();
        match self.kind {
            Kind::Flag => match text.to_ascii_lowercase().as_str() {
                "true" | "on" | "1" | "1.0" => Ok(Value::Flag(true)),
                "false" | "off" | "0" | "0.0" => Ok(Value::Flag(false)),
                _ => Err(self.invalid(format!("is true or false, not `{text}`"))),
            },
            Kind::Number { .. } => match text.parse() {
                Ok(number) => self.check_number(number, text).map(|()| Value::Number(number)),
                Err(_) => Err(self.invalid(format!("is a number from {}, not `{text}`", self.range()))),
            },
            Kind::Name(names) => self.member(names, text).map(Value::from),
            Kind::List(names) => {
                let words = text.split([' ', ',', '+']).filter(|word| !word.is_empty());
                let words = words.filter(|word| !word.eq_ignore_ascii_case("none"));
                words.map(|word| self.member(names, word)).collect::<Result<Vec<_>, _>>().map(Value::list)
            }
        }
    }

    /// Refuses what [`ValueSpec::parse`] would not have given.
    pub fn check(&self, value: &Value) -> Result<(), Refusal> {
        match (self.kind, value) {
            (Kind::Flag, Value::Flag(_)) => Ok(()),
            (Kind::Number { .. }, Value::Number(number)) => self.check_number(*number, number),
            (Kind::Name(names), Value::Name(name)) if names.contains(&&**name) => Ok(()),
            (Kind::List(names), Value::List(items)) if items.iter().all(|it| names.contains(&&**it)) => {
                Ok(())
            }
            _ => Err(self.invalid(format!("takes {}, not `{value}`", self.range()))),
        }
    }

    fn check_number(&self, number: f64, typed: impl fmt::Display) -> Result<(), Refusal> {
        match self.kind {
            Kind::Number { min, max, .. } if !(min..=max).contains(&number) => {
                Err(self.invalid(format!("goes from {}, and {typed} is outside that", self.range())))
            }
            Kind::Number { decimals: 0, .. } if number.fract() != 0.0 => {
                Err(self.invalid(format!("is a whole number from {}, not {typed}", self.range())))
            }
            _ => Ok(()),
        }
    }

    fn member(&self, names: &'static [&'static str], text: &str) -> Result<&'static str, Refusal> {
        names.iter().copied().find(|name| name.eq_ignore_ascii_case(text)).ok_or_else(|| {
            let hint = did_you_mean(text, names.iter().copied());
            self.invalid(format!("has no `{text}`{hint} It takes {}", listed(names)))
        })
    }

    fn invalid(&self, cause: impl fmt::Display) -> Refusal {
        Refusal::Invalid(format!("{} {cause}", self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAN: ValueSpec = ValueSpec::number("panel.fan", "", [0.0, 7.0], 0, "");
    const HELD: ValueSpec = ValueSpec::any_of("panel.held", &["back", "up"], "");

    #[test]
    fn typed_text_reads_in_any_case_and_spacing() {
        assert_eq!(FAN.parse(" 7.0 "), Ok(Value::Number(7.0)));
        assert_eq!(ValueSpec::flag("panel.ac", "").parse("TRUE"), Ok(Value::Flag(true)));
        assert_eq!(HELD.parse("Back, UP"), Ok(Value::list(["back", "up"])));
        assert_eq!(HELD.parse(""), Ok(Value::list([])));
    }

    #[test]
    fn a_value_of_the_wrong_kind_or_range_is_refused() {
        assert_eq!((FAN.check(&7.0.into()), HELD.check(&Value::list(["up"]))), (Ok(()), Ok(())));
        for value in
            [8.0.into(), 2.5.into(), f64::NAN.into(), true.into(), Value::Unknown, Value::list(["on"])]
        {
            assert!(FAN.check(&value).is_err() && HELD.check(&value).is_err(), "{value}");
        }
    }

    #[test]
    fn refusals_say_what_would_do() {
        for text in ["8", "-1", "2.5", "NaN", "inf", "high", ""] {
            assert!(FAN.parse(text).unwrap_err().to_string().contains("0 to 7"), "{text}");
        }
        assert!(HELD.parse("bak").unwrap_err().to_string().contains("did you mean `back`"));
    }
}
