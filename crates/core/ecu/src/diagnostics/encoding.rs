//! The bytes of a value in UDS. They follow from its [`ValueSpec`] alone, for ECU, tester and docs alike.

use std::fmt;
use std::ops::RangeInclusive;

use acnet_model::{Kind, Value, ValueSpec};

/// A big-endian integer of 1, 2 or 4 bytes: a flag, a number in steps of its last decimal, the place of a
/// name, or one bit for each name of a list. One pattern is kept for [`Value::Unknown`].
#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    kind: Kind,
    size: usize,
    is_signed: bool,
}

impl Encoding {
    pub fn of(spec: &ValueSpec) -> Encoding {
        let [least, most] = match spec.kind {
            Kind::Flag => [0, 1],
            Kind::Number { min, max, decimals } => [min, max].map(|number| steps(number, decimals)),
            Kind::Name(names) => [0, names.len() as i64 - 1],
            Kind::List(names) => [0, (1 << names.len()) - 1],
        };
        let sized = |size| Encoding { kind: spec.kind, size, is_signed: least < 0 };
        let fits = |it: &Encoding| it.raw_range().contains(&least) && it.raw_range().contains(&most);
        [1, 2].map(sized).into_iter().find(fits).unwrap_or(sized(4))
    }

    /// The number of bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// A number that the bytes cannot hold becomes the nearest that they can.
    pub fn encode(&self, value: &Value) -> Vec<u8> {
        let range = self.raw_range();
        let raw = self.raw(value).map_or(self.unknown(), |raw| raw.clamp(*range.start(), *range.end()));
        raw.to_be_bytes()[8 - self.size..].to_vec()
    }

    /// `None` for the wrong number of bytes, or for a pattern that stands for nothing.
    pub fn decode(&self, bytes: &[u8]) -> Option<Value> {
        let sign = if self.is_signed && *bytes.first()? >= 0x80 { -1 } else { 0 };
        let raw = (bytes.len() == self.size)
            .then(|| bytes.iter().fold(sign, |raw, &it| raw << 8 | i64::from(it)))?;
        match self.kind {
            _ if raw == self.unknown() => Some(Value::Unknown),
            Kind::Flag => (raw <= 1).then_some(Value::Flag(raw == 1)),
            Kind::Number { decimals, .. } => Some(Value::Number(raw as f64 / steps_per_unit(decimals))),
            Kind::Name(names) => names.get(raw as usize).copied().map(Value::from),
            Kind::List(names) => {
                let members = names.iter().enumerate().filter(|(place, _)| raw >> place & 1 == 1);
                (raw >> names.len() == 0).then(|| Value::list(members.map(|(_, name)| *name)))
            }
        }
    }

    /// What a tester asks for, as the logic takes it, if it is within the spec's range.
    pub(super) fn decode_level(&self, bytes: &[u8]) -> Option<f64> {
        match (self.kind, self.decode(bytes)?) {
            (Kind::Number { min, max, .. }, value) => value.number().filter(|it| (min..=max).contains(it)),
            (_, value) => self.raw(&value).map(|raw| raw as f64),
        }
    }

    /// The reverse of [`Encoding::decode_level`].
    pub(super) fn encode_level(&self, level: f64) -> Vec<u8> {
        match self.kind {
            Kind::Number { .. } => self.encode(&level.into()),
            _ => (level as i64).to_be_bytes()[8 - self.size..].to_vec(),
        }
    }

    fn raw(&self, value: &Value) -> Option<i64> {
        let place = |names: &[&str], name: &str| names.iter().position(|it| *it == name);
        match (self.kind, value) {
            (Kind::Flag, &Value::Flag(flag)) => Some(flag.into()),
            (Kind::Number { decimals, .. }, &Value::Number(number)) => Some(steps(number, decimals)),
            (Kind::Name(names), Value::Name(name)) => place(names, name).map(|place| place as i64),
            (Kind::List(names), Value::List(members)) => {
                members.iter().try_fold(0, |bits, name| Some(bits | 1 << place(names, name)?))
            }
            _ => None,
        }
    }

    fn raw_range(&self) -> RangeInclusive<i64> {
        let unknown = self.unknown();
        if self.is_signed { unknown + 1..=-unknown - 1 } else { 0..=unknown - 1 }
    }

    /// The least of a signed integer, and the greatest of an unsigned one.
    fn unknown(&self) -> i64 {
        let bits = 8 * self.size;
        if self.is_signed { -1 << (bits - 1) } else { (1 << bits) - 1 }
    }
}

/// Such as `i16 × 0.1`, or `u8: 0 fresh, 1 recirc`.
impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbered = |prefix: &str, names: &[&str]| {
            let entries = names.iter().enumerate().map(|(place, name)| format!("{prefix}{place} {name}"));
            entries.collect::<Vec<_>>().join(", ")
        };
        write!(f, "{}{}", if self.is_signed { 'i' } else { 'u' }, 8 * self.size)?;
        match self.kind {
            Kind::Number { decimals: 0, .. } => Ok(()),
            Kind::Number { decimals, .. } => write!(f, " × {}", 1.0 / steps_per_unit(decimals)),
            Kind::Flag => write!(f, ": 0 false, 1 true"),
            Kind::Name(names) => write!(f, ": {}", numbered("", names)),
            Kind::List(names) => write!(f, ": {}", numbered("bit ", names)),
        }
    }
}

fn steps_per_unit(decimals: usize) -> f64 {
    10u64.pow(decimals as u32) as f64
}

fn steps(number: f64, decimals: usize) -> i64 {
    (number * steps_per_unit(decimals)).round() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: &[&str] = &["fresh", "recirc", "part-fresh"];
    const CELSIUS: ValueSpec = ValueSpec::celsius("", "");
    const PERCENT: ValueSpec = ValueSpec::percent("", "");

    #[test]
    fn values_have_these_bytes() {
        let cases: [(_, _, &[u8]); 9] = [
            (ValueSpec::flag("", ""), true.into(), &[1]),
            (CELSIUS, (-1.5).into(), &[0xFF, 0xF1]),
            (CELSIUS, Value::Unknown, &[0x80, 0x00]),
            (PERCENT, 100.0.into(), &[0x03, 0xE8]),
            (PERCENT, Value::Unknown, &[0xFF, 0xFF]),
            (ValueSpec::volts("", ""), 4.81.into(), &[0x01, 0xE1]),
            (ValueSpec::number("", "", [0.0, 255.0], 0, ""), 255.0.into(), &[0x00, 0xFF]),
            (ValueSpec::one_of("", NAMES, ""), "part-fresh".into(), &[2]),
            (ValueSpec::any_of("", NAMES, ""), Value::list(["fresh", "part-fresh"]), &[0b101]),
        ];
        for (spec, value, bytes) in cases {
            assert_eq!(Encoding::of(&spec).encode(&value), bytes);
            assert_eq!(Encoding::of(&spec).decode(bytes), Some(value));
        }
    }

    #[test]
    fn a_wild_number_never_reads_as_unknown() {
        assert_eq!(Encoding::of(&CELSIUS).encode(&(-1e9).into()), [0x80, 0x01]);
        assert_eq!(Encoding::of(&PERCENT).encode(&1e9.into()), [0xFF, 0xFE]);
    }

    #[test]
    fn a_tester_can_ask_only_for_what_the_spec_allows() {
        let (percent, name) = (Encoding::of(&PERCENT), Encoding::of(&ValueSpec::one_of("", NAMES, "")));
        assert_eq!((percent.decode_level(&[0x03, 0xE8]), name.decode_level(&[2])), (Some(100.0), Some(2.0)));
        for bytes in [&[][..], &[3], &[0xFF], &[0x03, 0xE9], &[0xFF, 0xFF], &[0; 9]] {
            assert_eq!((percent.decode_level(bytes), name.decode_level(bytes)), (None, None), "{bytes:?}");
        }
    }
}
