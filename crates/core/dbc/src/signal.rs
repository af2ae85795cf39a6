//! One signal: from its bits to a number, and from what a user typed to its bits.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use acnet_text::did_you_mean;

use crate::Number;
use crate::bits::{Data, Field};

/// A factor with more places than this stands for a fraction, such as 100/255.
const MOST_EXACT_PLACES: u8 = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Signal {
    /// Letters, digits and `_`.
    pub name: String,
    /// This, the unit and the names of its values have no control characters.
    pub comment: String,
    pub unit: String,
    pub(crate) field: Field,
    pub(crate) coding: Coding,
    pub(crate) scale: Scale,
    /// The least and the greatest, if the DBC gives them.
    pub(crate) limits: Option<[f64; 2]>,
    /// What it is sent with until someone sets it.
    pub(crate) start_raw: u64,
    /// Its value table, by its bits.
    pub(crate) names: BTreeMap<u64, String>,
    pub(crate) switch: Option<Switch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coding {
    Unsigned,
    Signed,
    /// IEEE 754, of 32 or 64 bits.
    Float,
}

/// A multiplexed signal is in a frame only while another signal has one of these raw values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Switch {
    /// Among its message's signals.
    pub(crate) place: usize,
    /// At least one.
    pub(crate) values: Vec<RangeInclusive<u64>>,
}

impl Switch {
    #[inline]
    pub(crate) fn takes(&self, raw: u64) -> bool {
        self.values.iter().any(|range| range.contains(&raw))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scale {
    factor: f64,
    offset: f64,
    /// Those that show one step.
    places: u8,
    /// The factor and the offset as digits with that many places, if they are such decimals.
    exact: Option<[i64; 2]>,
}

impl Scale {
    pub(crate) fn new(factor: f64, offset: f64) -> Scale {
        let in_digits = |places: u8| {
            let one = 10f64.powi(places.into());
            let digits = [factor, offset].map(|number| (number * one).round());
            let is_exact =
                digits.map(|it| it / one) == [factor, offset] && digits.iter().all(|it| it.abs() < 1e15);
            is_exact.then(|| (places, Some(digits.map(|it| it as i64))))
        };
        let two_digits_of_a_step = (1.0 - factor.abs().log10().floor()).clamp(0.0, MOST_EXACT_PLACES.into());
        let (places, exact) =
            (0..=MOST_EXACT_PLACES).find_map(in_digits).unwrap_or((two_digits_of_a_step as u8, None));
        Scale { factor, offset, places, exact }
    }
}

impl Signal {
    /// A single bit that stands for itself.
    pub fn is_flag(&self) -> bool {
        self.field.bits == 1 && self.coding == Coding::Unsigned && self.scale == Scale::new(1.0, 0.0)
    }

    /// The decimal places of each of its values, unless they vary.
    pub fn places(&self) -> Option<u8> {
        self.scale.exact.filter(|_| self.coding != Coding::Float).map(|_| self.scale.places)
    }

    #[inline]
    pub fn raw(&self, data: &Data) -> u64 {
        self.field.read(data)
    }

    /// The physical value of those bits.
    #[inline]
    pub fn number(&self, raw: u64) -> Number {
        let Scale { factor, offset, places, exact } = self.scale;
        let steps: i128 = match self.coding {
            Coding::Unsigned => raw.into(),
            Coding::Signed => {
                let unused_bits = 64 - self.field.bits;
                ((raw << unused_bits) as i64 >> unused_bits).into()
            }
            Coding::Float => {
                let float = if self.field.bits == 32 {
                    f32::from_bits(raw as u32).into()
                } else {
                    f64::from_bits(raw)
                };
                return Number::Float(float * factor + offset);
            }
        };
        match exact {
            Some([factor, offset]) => {
                Number::Decimal { digits: steps * i128::from(factor) + i128::from(offset), places }
            }
            None => Number::Float(steps as f64 * factor + offset),
        }
    }

    /// The same for people, with no more digits than tell one step from the next.
    #[inline]
    pub fn short_number(&self, raw: u64) -> Number {
        match self.number(raw) {
            Number::Float(value) if self.coding != Coding::Float && self.scale.places < MOST_EXACT_PLACES => {
                Number::rounded(value, self.scale.places)
            }
            number => number,
        }
    }

    /// Its name in the value table.
    #[inline]
    pub fn name_of(&self, raw: u64) -> Option<&str> {
        self.names.get(&raw).map(String::as_str)
    }

    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        self.names.values().map(String::as_str)
    }

    /// Each raw value that has that name in the value table: as it is written, or else in any letter case.
    pub fn raws_named(&self, name: &str) -> Vec<u64> {
        let find = |is_same: fn(&str, &str) -> bool| {
            Vec::from_iter(self.names.iter().filter(|(_, it)| is_same(it.trim(), name)).map(|(&raw, _)| raw))
        };
        Some(find(str::eq)).filter(|raws| !raws.is_empty()).unwrap_or_else(|| find(str::eq_ignore_ascii_case))
    }

    /// What a bound must be to compare equal with the step that it stands for: 0.1 is not quite 0.1 in 32 bits, nor
    /// are 255 steps of 0.392156862745098 quite 100.
    pub fn comparable(&self, bound: f64) -> f64 {
        let is_meant = |step: &f64| {
            self.coding == Coding::Float || (step - bound).abs() < 1e-6 * self.scale.factor.abs()
        };
        self.raw_of(bound).map(|raw| self.number(raw).to_f64()).filter(is_meant).unwrap_or(bound)
    }

    /// The least and the greatest physical value that its bits can hold.
    pub fn capacity(&self) -> [f64; 2] {
        let largest = self.field.largest();
        let ends = match self.coding {
            Coding::Unsigned => [0, largest],
            Coding::Signed => [largest / 2 + 1, largest / 2],
            Coding::Float if self.field.bits == 32 => [f32::MIN, f32::MAX].map(|it| it.to_bits().into()),
            Coding::Float => [f64::MIN, f64::MAX].map(f64::to_bits),
        };
        let [one, other] = ends.map(|raw| self.number(raw).to_f64());
        [one.min(other), one.max(other)]
    }

    /// The bits for what a user typed: a number, a name of the value table, or a word for a flag. Digits are a name
    /// only in single quotes.
    pub fn parse(&self, typed: &str) -> Result<u64, String> {
        let quoted = typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let (name, text) = (&self.name, quoted.unwrap_or(typed).trim());
        let named = self.raws_named(text).first().copied();
        let value = text.parse().ok().filter(|number: &f64| number.is_finite());
        let Some(value) = value.filter(|_| quoted.and(named).is_none()) else {
            return named.or_else(|| self.raw_of_word(text)).ok_or_else(|| {
                let hint = did_you_mean(text, self.value_names());
                format!("{name} takes a number from {}, not `{text}`{hint}", self.range())
            });
        };
        // Limits are often written with too few digits.
        let slack = if self.coding == Coding::Float { 0.0 } else { self.scale.factor.abs() / 2.0 };
        let is_allowed = |raw: &u64| {
            let is_within = |[min, max]: [f64; 2]| (min - slack..=max + slack).contains(&value);
            self.limits.is_none_or(is_within) || self.names.contains_key(raw)
        };
        // A double cannot hold every whole number of 64 bits.
        let whole =
            text.parse().ok().filter(|_| self.places() == Some(0) && self.scale.exact == Some([1, 0]));
        let raw = whole.map_or_else(|| self.raw_of(value), |steps| self.raw_of_steps(steps));
        raw.filter(is_allowed)
            .ok_or_else(|| format!("{name} goes from {}, and {text} is outside that", self.range()))
    }

    fn raw_of_word(&self, word: &str) -> Option<u64> {
        let place = ["false", "true", "off", "on"].iter().position(|it| it.eq_ignore_ascii_case(word));
        place.filter(|_| self.field.bits == 1).map(|place| place as u64 % 2)
    }

    /// Of the nearest step, if its bits can hold that.
    fn raw_of(&self, value: f64) -> Option<u64> {
        let Scale { factor, offset, .. } = self.scale;
        self.raw_of_unscaled(if factor == 0.0 && value == offset { 0.0 } else { (value - offset) / factor })
    }

    pub(crate) fn raw_of_unscaled(&self, steps: f64) -> Option<u64> {
        match self.coding {
            _ if !steps.is_finite() => None,
            Coding::Float if self.field.bits == 32 => {
                Some(steps as f32).filter(|it| it.is_finite()).map(|it| it.to_bits().into())
            }
            Coding::Float => Some(steps.to_bits()),
            _ => self.raw_of_steps(steps.round_ties_even() as i128),
        }
    }

    pub(crate) fn raw_of_steps(&self, steps: i128) -> Option<u64> {
        let largest = i128::from(self.field.largest());
        let range = if self.coding == Coding::Signed { -largest / 2 - 1..=largest / 2 } else { 0..=largest };
        range.contains(&steps).then_some((steps & largest) as u64)
    }

    /// Such as `0 to 100 %`.
    fn range(&self) -> String {
        let [least, greatest] = self.capacity();
        let [min, max] =
            self.limits.map_or([least, greatest], |[min, max]| [min.max(least), max.min(greatest)]);
        let shown =
            |number: f64| if number.abs() < 1e20 { format!("{number}") } else { format!("{number:e}") };
        format!("{} to {} {}", shown(min), shown(max), self.unit).trim_end().to_owned()
    }
}
