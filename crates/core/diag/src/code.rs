//! Trouble codes as they travel (SAE J2012).

use std::fmt;

const SYSTEMS: [char; 4] = ['P', 'C', 'B', 'U'];

/// The bit of a code's status that stays set until a whole trip has passed without its fault.
pub const PENDING: u8 = 0x04;

/// A code's two bytes: `B257C` is `A57C`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CodeNumber(pub u16);

impl CodeNumber {
    /// `None` unless `name` is a letter of P, C, B or U, a digit up to 3, and three hex digits.
    pub fn of(name: &str) -> Option<CodeNumber> {
        let system = SYSTEMS.iter().position(|&letter| name.starts_with(letter))?;
        let number = CodeNumber((system as u16) << 14 | u16::from_str_radix(&name[1..], 16).ok()?);
        (number.to_string() == name).then_some(number)
    }

    /// The three bytes of UDS. The last, the failure type, is always 0.
    pub fn uds_bytes(self) -> [u8; 3] {
        let [high, low] = self.0.to_be_bytes();
        [high, low, 0]
    }
}

impl fmt::Display for CodeNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:04X}", SYSTEMS[usize::from(self.0 >> 14)], self.0 & 0x3FFF)
    }
}

/// A code that an ECU can set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CodeRecord {
    pub number: CodeNumber,
    /// The status byte of ISO 14229; 0 unless the code is stored.
    pub status: u8,
    /// Identifiers with the data that they had when the code was set.
    pub snapshot: Vec<(u16, Vec<u8>)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_letter_is_the_top_two_bits() {
        for (name, number) in [("P0532", 0x0532), ("C0035", 0x4035), ("B257C", 0xA57C), ("U1000", 0xD000)] {
            assert_eq!(CodeNumber::of(name), Some(CodeNumber(number)));
        }
        for name in ["", "P", "P532", "P4000", "X0532", "P+532", "P05320", "É0532"] {
            assert_eq!(CodeNumber::of(name), None, "{name}");
        }
    }
}
