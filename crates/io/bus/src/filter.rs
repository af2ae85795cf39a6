//! Receive filters, with the meaning and the notation that candump gives them.

use std::fmt;
use std::str::FromStr;

use acnet_can::{Frame, Id};

use crate::raw_frame::{ERROR_FLAG, EXTENDED_FLAG, REMOTE_FLAG, STANDARD_BITS, first_word};

/// In a filter's identifier. The same bit in its mask asks for error frames in place of the others.
const INVERT_FLAG: u32 = ERROR_FLAG;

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

    /// Passes the data frames of an ID, classic or CAN FD.
    pub fn exact(id: Id) -> Filter {
        Filter { id: id.flagged(), mask: !ERROR_FLAG }
    }

    pub fn passes(self, frame: &Frame) -> bool {
        let is_for_standard = self.mask & !self.id & EXTENDED_FLAG != 0;
        let compared = if is_for_standard { STANDARD_BITS | EXTENDED_FLAG | REMOTE_FLAG } else { u32::MAX };
        let is_equal = (first_word(frame) ^ self.id) & self.mask & compared == 0;
        self.mask & ERROR_FLAG == 0 && is_equal == (self.id & INVERT_FLAG == 0)
    }

    pub(crate) fn any_passes(filters: &[Filter], frame: &Frame) -> bool {
        filters.iter().any(|filter| filter.passes(frame))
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
        let frames = ["123#", "12F#", "400#", "00000123#", "123#R", "123##0"];
        let frames = frames.map(|text| acnet_can::candump::parse_frame(text).unwrap());
        for (text, expected) in [
            ("0:0", "xxxxxx"),
            ("123:7FF", "x--xxx"),
            ("120:7f0", "xx-xxx"),
            ("400~7F0", "xx-xxx"),
            ("123:C00007FF", "x----x"),
            // Asked for standard frames, the kernel compares only their eleven bits.
            ("923:8000FFFF", "x---xx"),
            ("00000123:DFFFFFFF", "---x--"),
            ("40000000:40000000", "----x-"),
        ] {
            let filter: Filter = text.parse().unwrap();
            let passed = frames.map(|frame| if filter.passes(&frame) { 'x' } else { '-' });
            assert_eq!(String::from_iter(passed), expected, "{text}");
            assert_eq!(filter.to_string().parse(), Ok(filter));
        }
    }
}
