//! Vector's binary format, BLF: a header, and then containers, mostly compressed, whose contents join up to
//! one stream of objects. All numbers are little-endian.

mod write;

pub(crate) use write::Encoder;

const FILE_SIGNATURE: &[u8; 4] = b"LOGG";
const OBJECT_SIGNATURE: &[u8; 4] = b"LOBJ";
/// The build number of the writing program, by which acnet knows a log of its own.
const OWN_MARK: &[u8; 4] = b"acnt";

/// What every object starts with: signature, header size, header version, size and type.
const BASE_HEADER_BYTES: usize = 16;
/// With it, the unit of its time, and its time.
const TIMED_HEADER_BYTES: usize = 32;
/// With it, a container's compression and its unpacked size.
const CONTAINER_HEADER_BYTES: usize = 32;

const ZLIB: u16 = 2;
const NANOSECONDS: u32 = 2;
const EXTENDED_ID_FLAG: u32 = 1 << 31;
/// In the flags of every kind of frame object but the wide one.
const REMOTE_FLAG: u8 = 0x80;

mod object_type {
    pub(super) const FRAME: u32 = 1;
    pub(super) const CONTAINER: u32 = 10;
    pub(super) const WIDE_FD_FRAME: u32 = 101;
}

/// The flags of the object that Vector calls `CAN_FD_MESSAGE_64`. ASC's `CANFD` lines have the same.
pub(crate) mod wide_flags {
    use acnet_can::FdFlags;

    pub(crate) const FD: u32 = 0x1000;
    pub(crate) const BRS: u32 = 0x2000;
    pub(crate) const ESI: u32 = 0x4000;

    pub(crate) fn of_fd(flags: FdFlags) -> u32 {
        FD | if flags.switches_bit_rate { BRS } else { 0 } | if flags.is_error_passive { ESI } else { 0 }
    }
}
