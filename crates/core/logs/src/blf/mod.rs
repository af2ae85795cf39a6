//! Vector's binary format, BLF: a header, and then containers, mostly compressed, whose contents join up to
//! one stream of objects. All numbers are little-endian.

mod events;
mod read;
mod stream;
mod write;

pub(crate) use read::Decoder;
pub(crate) use write::Encoder;

/// The most bytes of a container, packed or unpacked, and of any other object. Vector's own hold 128 KiB.
pub const MAX_BLOCK_BYTES: usize = 16 << 20;

pub(crate) const FILE_SIGNATURE: &[u8; 4] = b"LOGG";
const OBJECT_SIGNATURE: &[u8; 4] = b"LOBJ";
/// The build number of the writing program, by which acnet knows a log of its own.
const OWN_MARK: &[u8; 4] = b"acnt";

/// What every object starts with: signature, header size, header version, size and type.
const BASE_HEADER_BYTES: usize = 16;
/// With it, the unit of its time, and its time.
const TIMED_HEADER_BYTES: usize = 32;
/// With it, a container's compression and its unpacked size.
const CONTAINER_HEADER_BYTES: usize = 32;

const UNCOMPRESSED: u16 = 0;
const ZLIB: u16 = 2;
const TENS_OF_MICROSECONDS: u32 = 1;
const NANOSECONDS: u32 = 2;
const EXTENDED_ID_FLAG: u32 = 1 << 31;
/// In the flags of every kind of frame object but the wide one.
const REMOTE_FLAG: u8 = 0x80;

mod object_type {
    pub(super) const FRAME: u32 = 1;
    pub(super) const ERROR: u32 = 2;
    pub(super) const CONTAINER: u32 = 10;
    pub(super) const DETAILED_ERROR: u32 = 73;
    pub(super) const DETAILED_FRAME: u32 = 86;
    pub(super) const FD_FRAME: u32 = 100;
    pub(super) const WIDE_FD_FRAME: u32 = 101;
    pub(super) const FD_ERROR: u32 = 104;
    /// An index, which is no event.
    pub(super) const RESTORE_POINTS: u32 = 115;
    pub(super) const XL_FRAME: u32 = 139;
    pub(super) const XL_ERROR: u32 = 140;
}

/// The flags of the object that Vector calls `CAN_FD_MESSAGE_64`. ASC's `CANFD` lines have the same.
pub(crate) mod wide_flags {
    use acnet_can::FdFlags;

    const REMOTE: u32 = 0x10;
    const FD: u32 = 0x1000;
    const BRS: u32 = 0x2000;
    const ESI: u32 = 0x4000;

    pub(crate) fn is_remote(flags: u32) -> bool {
        flags & REMOTE != 0
    }

    pub(crate) fn is_fd(flags: u32) -> bool {
        flags & FD != 0
    }

    pub(crate) fn to_fd(flags: u32) -> FdFlags {
        FdFlags { switches_bit_rate: flags & BRS != 0, is_error_passive: flags & ESI != 0 }
    }

    pub(crate) fn of_fd(flags: FdFlags) -> u32 {
        FD | if flags.switches_bit_rate { BRS } else { 0 } | if flags.is_error_passive { ESI } else { 0 }
    }
}

/// The field at `offset`, or `None` if the bytes end before it does.
fn field<const BYTES: usize>(bytes: &[u8], offset: usize) -> Option<[u8; BYTES]> {
    bytes.get(offset..)?.first_chunk().copied()
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    field(bytes, offset).map(u16::from_le_bytes)
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    field(bytes, offset).map(u32::from_le_bytes)
}

fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    field(bytes, offset).map(u64::from_le_bytes)
}
