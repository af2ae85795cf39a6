//! A signal's physical value.

use std::fmt;

/// Most are decimal, and are kept so: 158 steps of 0.01 are 1.58, and a serial number of 64 bits loses none.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    /// `digits`, of which the last `places` stand after the point.
    Decimal {
        digits: i128,
        places: u8,
    },
    Float(f64),
}

impl Number {
    /// The nearest with that many places, if it is not too large for that.
    pub(crate) fn rounded(value: f64, places: u8) -> Number {
        let digits = (value * 10f64.powi(places.into())).round();
        if digits.abs() < 1e15 {
            Number::Decimal { digits: digits as i128, places }
        } else {
            Number::Float(value)
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Number::Decimal { digits, places } => digits as f64 / 10f64.powi(places.into()),
            Number::Float(value) => value,
        }
    }

    pub fn is_finite(self) -> bool {
        !matches!(self, Number::Float(value) if !value.is_finite())
    }

    /// A log has millions of them, and `write!` takes five times as long.
    #[inline]
    pub fn append_to(self, text: &mut Vec<u8>) {
        let (digits, places) = match self {
            Number::Decimal { digits: digit @ 0..=9, places: 0 } => return text.push(b'0' + digit as u8),
            Number::Decimal { digits, places } => (digits, usize::from(places)),
            Number::Float(value) => return text.extend(zmij::Buffer::new().format(value).as_bytes()),
        };
        if digits < 0 {
            text.push(b'-');
        }
        let mut buffer = itoa::Buffer::new();
        let size = digits.unsigned_abs();
        let written =
            if let Ok(small) = u64::try_from(size) { buffer.format(small) } else { buffer.format(size) };
        let (whole, fraction) = written.as_bytes().split_at(written.len().saturating_sub(places));
        text.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
        if places > 0 {
            text.push(b'.');
            text.resize(text.len() + places - fraction.len(), b'0');
            text.extend_from_slice(fraction);
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.append_to(&mut text);
        f.pad(&String::from_utf8_lossy(&text))
    }
}
