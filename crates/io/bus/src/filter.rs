//! Receive filters, with the meaning and the notation that candump gives them.

use std::fmt;
use std::str::FromStr;

use acnet_can::Id;

pub(crate) const EXTENDED_FLAG: u32 = 1 << 31;
pub(crate) const REMOTE_FLAG: u32 = 1 << 30;
/// In a filter's mask, it asks for error frames in place of the others.
pub(crate) const ERROR_FLAG: u32 = 1 << 29;
/// The same bit, in a filter's identifier.
const INVERT_FLAG: u32 = 1 << 29;
const STANDARD_BITS: u32 = 0x7FF;

/// The identifier as the kernel holds it.
pub fn id_word(id: Id) -> u32 {
    id.raw() | if id.is_extended() { EXTENDED_FLAG } else { 0 }
}

/// A connection receives the frames that pass any of its filters. The fields are those of the kernel's
/// `can_filter`, flags included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Filter {
    pub id: u32,
    pub mask: u32,
}

impl Filter {
    /// Passes every frame.
    pub const ALL: Filter = Filter { id: 0, mask: 0 };
    /// The most that one connection may have, as in the kernel.
    pub const MAX_COUNT: usize = 512;

    pub fn exact(id: Id) -> Filter {
        Filter { id: id_word(id), mask: !ERROR_FLAG }
    }

    /// Whether it lets a data frame through.
    pub fn passes(self, id: Id) -> bool {
        let is_for_standard = self.mask & !self.id & EXTENDED_FLAG != 0;
        let compared = if is_for_standard { STANDARD_BITS | EXTENDED_FLAG | REMOTE_FLAG } else { u32::MAX };
        let is_equal = (id_word(id) ^ self.id) & self.mask & compared == 0;
        self.mask & ERROR_FLAG == 0 && is_equal == (self.id & INVERT_FLAG == 0)
    }

    pub(crate) fn any_passes(filters: &[Filter], id: Id) -> bool {
        filters.iter().any(|filter| filter.passes(id))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a filter; write ID:MASK to pass or ID~MASK to block, in hex, such as 35D:7FF")]
pub struct InvalidFilter(String);

impl FromStr for Filter {
    type Err = InvalidFilter;

    fn from_str(text: &str) -> Result<Self, InvalidFilter> {
        let parse = || {
            let (id, mask) = text.split_once([':', '~'])?;
            let extended = if id.len() == 8 { EXTENDED_FLAG } else { 0 };
            let inverted = if text.contains('~') { INVERT_FLAG } else { 0 };
            let hex = |digits| u32::from_str_radix(digits, 16).ok();
            Some(Filter { id: hex(id)? | extended | inverted, mask: hex(mask)? & !ERROR_FLAG })
        };
        parse().ok_or_else(|| InvalidFilter(text.to_owned()))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A ninth digit keeps a large identifier from being read back as extended.
        let sign = if self.id & INVERT_FLAG == 0 { ':' } else { '~' };
        write!(f, "{:09X}{sign}{:X}", self.id & !INVERT_FLAG, self.mask)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_mean_what_candump_says() {
        let ids = [Id::standard(0x123), Id::standard(0x12F), Id::standard(0x400), Id::extended(0x123)];
        for (text, expected) in [
            ("0:0", [true, true, true, true]),
            ("123:7FF", [true, false, false, true]),
            ("120:7f0", [true, true, false, true]),
            ("400~7F0", [true, true, false, true]),
            ("123:C00007FF", [true, false, false, false]),
            // Asked for standard frames, the kernel compares only their eleven bits.
            ("923:8000FFFF", [true, false, false, false]),
            ("00000123:DFFFFFFF", [false, false, false, true]),
        ] {
            let filter: Filter = text.parse().unwrap();
            assert_eq!(ids.map(|id| Filter::any_passes(&[filter], id.unwrap())), expected, "{text}");
            assert_eq!(filter.to_string().parse(), Ok(filter));
        }
    }
}
