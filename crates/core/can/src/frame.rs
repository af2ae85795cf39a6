//! CAN frames, and the two buses that carry them.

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
    /// It wins every arbitration.
    pub const FIRST: Id = Id(0);

    /// An 11-bit identifier, or `None` above 0x7FF.
    pub const fn standard(raw: u32) -> Option<Id> {
        if raw <= 0x7FF { Some(Id(raw)) } else { None }
    }

    /// A 29-bit identifier, or `None` above 0x1FFFFFFF.
    pub const fn extended(raw: u32) -> Option<Id> {
        if raw <= 0x1FFF_FFFF { Some(Id(raw | Self::EXTENDED_FLAG)) } else { None }
    }

    /// As SocketCAN, BLF and DBC files have it: bit 31 marks an extended one.
    pub const fn flagged(self) -> u32 {
        self.0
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

/// The most data bytes of a CAN FD frame.
pub const MAX_FD_BYTES: usize = 64;
/// The data bytes that each length code of CAN FD stands for.
const FD_LENGTHS: [usize; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, MAX_FD_BYTES];

/// The data bytes of a CAN FD frame with this length code, or `None` above 15.
pub fn fd_length(code: usize) -> Option<usize> {
    FD_LENGTHS.get(code).copied()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A classic data frame.
    Data,
    /// It asks for `len` bytes, and has none itself.
    Remote {
        len: u8,
    },
    Fd(FdFlags),
}

/// The two flags of a CAN FD frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FdFlags {
    /// BRS: its data go at the faster bit rate.
    pub switches_bit_rate: bool,
    /// ESI: its sender is error-passive.
    pub is_error_passive: bool,
}

impl FdFlags {
    /// From Linux's flags, which are also the digit after `##`. Its other bits say nothing of the frame.
    pub const fn from_bits(bits: u8) -> FdFlags {
        FdFlags { switches_bit_rate: bits & 1 != 0, is_error_passive: bits & 2 != 0 }
    }

    pub const fn bits(self) -> u8 {
        self.switches_bit_rate as u8 | (self.is_error_passive as u8) << 1
    }
}

/// A data, remote or CAN FD frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Frame {
    id: Id,
    /// Wide enough to leave no padding, as copying a byte that was just written with its padding stalls a processor.
    len: u16,
    kind: Kind,
    /// Zero past `len`, so that equal frames compare equal.
    bytes: [u8; MAX_FD_BYTES],
}

impl Frame {
    /// A classic data frame, or `None` if `data` is longer than eight bytes.
    #[inline]
    pub fn new(id: Id, data: &[u8]) -> Option<Frame> {
        (data.len() <= 8).then(|| Frame::holding(id, Kind::Data, data.len(), data))
    }

    /// `None` if it asks for more than eight bytes.
    pub fn remote(id: Id, len: u8) -> Option<Frame> {
        (len <= 8).then(|| Frame::holding(id, Kind::Remote { len }, 0, &[]))
    }

    /// `None` if `data` is longer than 64 bytes. As on a wire, zeros fill it up to a length that CAN FD has.
    pub fn fd(id: Id, flags: FdFlags, data: &[u8]) -> Option<Frame> {
        let len = FD_LENGTHS.into_iter().find(|&len| len >= data.len())?;
        Some(Frame::holding(id, Kind::Fd(flags), len, data))
    }

    /// A classic data frame: the first `len` bytes (eight at most) of a payload whose byte 0 is the most significant.
    #[inline]
    pub fn from_payload(id: Id, len: usize, payload: u64) -> Frame {
        let len = len.min(8);
        let unused = u64::MAX.checked_shr(8 * len as u32).unwrap_or(0);
        Frame::holding(id, Kind::Data, len, &(payload & !unused).to_be_bytes())
    }

    #[inline]
    fn holding(id: Id, kind: Kind, len: usize, data: &[u8]) -> Frame {
        let mut bytes = [0; MAX_FD_BYTES];
        bytes[..data.len()].copy_from_slice(data);
        Frame { id, len: len as u16, kind, bytes }
    }

    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Only such a frame can be one of the car's messages.
    #[inline]
    pub fn is_classic_data(&self) -> bool {
        matches!(self.kind, Kind::Data)
    }

    #[inline]
    pub fn data(&self) -> &[u8] {
        &self.bytes[..self.len().min(MAX_FD_BYTES)]
    }

    /// The number of data bytes.
    #[inline]
    #[allow(
        clippy::len_without_is_empty,
        reason = "it is a field of the frame, not the size of a collection"
    )]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    /// The DLC, which stands for its length on the wire.
    #[inline]
    pub fn length_code(&self) -> u8 {
        match self.kind {
            Kind::Data => self.len as u8,
            Kind::Remote { len } => len,
            Kind::Fd(_) => FD_LENGTHS.partition_point(|&len| len < self.len()) as u8,
        }
    }

    /// The first eight bytes, padded with zeros, byte 0 the most significant.
    #[inline]
    pub fn payload(&self) -> u64 {
        self.bytes.first_chunk().map_or(0, |&first| u64::from_be_bytes(first))
    }
}

/// `cansend`'s notation, such as `35D#A100`, `123#R2` or `123##1AABB`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#", self.id)?;
        match self.kind {
            Kind::Data => {}
            Kind::Remote { len: 0 } => f.write_str("R")?,
            Kind::Remote { len } => write!(f, "R{len}")?,
            Kind::Fd(flags) => write!(f, "#{}", flags.bits())?,
        }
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
