//! Classic CAN data frames, and the two buses that carry them.

use std::fmt;
use std::str::FromStr;

/// One of the network's two buses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bus {
    /// `vcan0`: what a car's CAN bus would carry.
    Vehicle,
    /// `vcan1`: wires, sensor voltages and door-motor lines.
    Harness,
}

impl Bus {
    pub const ALL: [Bus; 2] = [Bus::Vehicle, Bus::Harness];

    /// The name that users and hub clients know the bus by.
    pub const fn name(self) -> &'static str {
        match self {
            Bus::Vehicle => "vcan0",
            Bus::Harness => "vcan1",
        }
    }
}

impl fmt::Display for Bus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no bus `{0}`; the buses are vcan0 and vcan1")]
pub struct UnknownBus(String);

impl FromStr for Bus {
    type Err = UnknownBus;

    fn from_str(name: &str) -> Result<Self, UnknownBus> {
        Bus::ALL.into_iter().find(|bus| bus.name() == name).ok_or_else(|| UnknownBus(name.to_owned()))
    }
}

/// An 11-bit or a 29-bit identifier. They sort by number, every 11-bit one first, which is the order of the
/// frames of one moment in a log. It is not the order of arbitration, which compares the first 11 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    const EXTENDED_FLAG: u32 = 1 << 31;

    /// An 11-bit identifier, or `None` above 0x7FF.
    pub const fn standard(raw: u32) -> Option<Id> {
        if raw <= 0x7FF { Some(Id(raw)) } else { None }
    }

    /// A 29-bit identifier, or `None` above 0x1FFFFFFF.
    pub const fn extended(raw: u32) -> Option<Id> {
        if raw <= 0x1FFF_FFFF { Some(Id(raw | Self::EXTENDED_FLAG)) } else { None }
    }

    pub const fn raw(self) -> u32 {
        self.0 & !Self::EXTENDED_FLAG
    }

    pub const fn is_extended(self) -> bool {
        self.0 & Self::EXTENDED_FLAG != 0
    }
}

/// Three hex digits, or eight for an extended identifier, as can-utils writes them.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0digits$X}", self.raw(), digits = if self.is_extended() { 8 } else { 3 })
    }
}

/// A classic CAN data frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    id: Id,
    /// Wide enough to leave no padding, as copying a byte that was just written with its padding stalls a processor.
    len: u32,
    /// Zero past `len`, so that equal frames compare equal.
    bytes: [u8; 8],
}

impl Frame {
    /// `None` if `data` is longer than eight bytes.
    #[inline]
    pub fn new(id: Id, data: &[u8]) -> Option<Frame> {
        let mut bytes = [0; 8];
        bytes.get_mut(..data.len())?.copy_from_slice(data);
        Some(Frame { id, len: data.len() as u32, bytes })
    }

    /// The first `len` bytes (eight at most) of a payload whose byte 0 is the most significant.
    #[inline]
    pub fn from_payload(id: Id, len: usize, payload: u64) -> Frame {
        let len = len.min(8);
        let unused = u64::MAX.checked_shr(8 * len as u32).unwrap_or(0);
        Frame { id, len: len as u32, bytes: (payload & !unused).to_be_bytes() }
    }

    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    #[inline]
    pub fn data(&self) -> &[u8] {
        &self.bytes[..self.len().min(8)]
    }

    /// The number of data bytes.
    #[inline]
    #[allow(
        clippy::len_without_is_empty,
        reason = "it is a field of the frame, not the size of a collection"
    )]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// The data padded with zeros, byte 0 the most significant.
    #[inline]
    pub fn payload(&self) -> u64 {
        u64::from_be_bytes(self.bytes)
    }
}

/// `cansend`'s notation, such as `35D#A100`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#", self.id)?;
        self.data().iter().try_for_each(|byte| write!(f, "{byte:02X}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standard_identifiers_sort_before_extended_ones() {
        let ids = [Id::standard(0), Id::standard(0x7FF), Id::extended(0), Id::extended(0x1FFF_FFFF)];
        assert!(ids.map(Option::unwrap).is_sorted_by(|one, next| one < next));
    }
}
