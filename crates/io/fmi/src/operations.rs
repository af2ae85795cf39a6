//! The CAN operations of FMI-LS-BUS. Each is a little-endian u32 code, a u32 length that counts both, and a body.

use acnet_can::{FdFlags, Frame, Id, Kind};

const FORMAT_ERROR: u32 = 0x01;
const TRANSMIT: u32 = 0x10;
const FD_TRANSMIT: u32 = 0x11;
const XL_TRANSMIT: u32 = 0x12;
const CONFIRM: u32 = 0x20;
const CONFIGURATION: u32 = 0x40;
const STATUS: u32 = 0x41;
const WAKEUP: u32 = 0x42;

const HEADER_BYTES: usize = 8;
/// Then come the data.
const TRANSMIT_BYTES: usize = 16;
const FD_TRANSMIT_BYTES: usize = 17;
pub(crate) const CONFIRM_BYTES: usize = 12;
/// Every terminal must have room for this.
pub(crate) const LONGEST_CLASSIC_BYTES: usize = TRANSMIT_BYTES + 8;

/// What an FMU has sent, that acnet cannot carry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadOperation {
    #[error("{0} bytes that are no whole operation")]
    Stub(usize),
    #[error("an operation that gives its length as {claimed}, where 8 to {left} bytes would fit")]
    Length { claimed: usize, left: usize },
    #[error("a Transmit operation that is too short for its data")]
    ShortTransmit,
    #[error("a frame of {0} bytes, where CAN has at most 8, and CAN FD 64")]
    LongFrame(usize),
    #[error("a frame whose ID {0:X} is too large for its format")]
    LargeId(u32),
    #[error("a CAN XL frame, which the buses do not carry")]
    XlFrame,
    #[error("a Format Error, so it did not understand what it was given")]
    FormatError,
    #[error("the operation {0:#04X}, which is not one that a CAN node sends")]
    Unknown(u32),
}

/// Hands `take` each frame of a buffer. What is meant for a bus simulator is passed over.
#[inline]
pub fn read_frames(mut buffer: &[u8], mut take: impl FnMut(Frame)) -> Result<(), BadOperation> {
    while !buffer.is_empty() {
        let (code, length) = header(buffer).ok_or(BadOperation::Stub(buffer.len()))?;
        let body = buffer.get(HEADER_BYTES..length);
        let body = body.ok_or(BadOperation::Length { claimed: length, left: buffer.len() })?;
        match code {
            TRANSMIT => take(transmitted(body)?),
            FD_TRANSMIT => take(fd_transmitted(body)?),
            CONFIGURATION | STATUS | WAKEUP => {}
            XL_TRANSMIT => return Err(BadOperation::XlFrame),
            FORMAT_ERROR => return Err(BadOperation::FormatError),
            _ => return Err(BadOperation::Unknown(code)),
        }
        buffer = &buffer[length..];
    }
    Ok(())
}

/// The code and the length.
#[inline]
fn header(buffer: &[u8]) -> Option<(u32, usize)> {
    let (code, rest) = buffer.split_first_chunk()?;
    Some((u32::from_le_bytes(*code), u32::from_le_bytes(*rest.first_chunk()?) as usize))
}

#[inline]
fn transmitted(body: &[u8]) -> Result<Frame, BadOperation> {
    let Fields { id, flags: [is_remote], len, rest } = fields(body)?;
    let frame = if is_remote == 0 {
        Frame::new(id, rest.get(..len).ok_or(BadOperation::ShortTransmit)?)
    } else {
        // Its length is the one that it asks for, whether or not as many bytes follow.
        u8::try_from(len).ok().and_then(|len| Frame::remote(id, len))
    };
    frame.ok_or(BadOperation::LongFrame(len))
}

fn fd_transmitted(body: &[u8]) -> Result<Frame, BadOperation> {
    let Fields { id, flags: [brs, esi], len, rest } = fields(body)?;
    let flags = FdFlags { switches_bit_rate: brs != 0, is_error_passive: esi != 0 };
    Frame::fd(id, flags, rest.get(..len).ok_or(BadOperation::ShortTransmit)?)
        .ok_or(BadOperation::LongFrame(len))
}

/// What Transmit and CAN FD Transmit share.
struct Fields<'a, const FLAGS: usize> {
    id: Id,
    /// Those after IDE.
    flags: [u8; FLAGS],
    len: usize,
    rest: &'a [u8],
}

#[inline]
fn fields<const FLAGS: usize>(body: &[u8]) -> Result<Fields<'_, FLAGS>, BadOperation> {
    let (&[id @ .., is_extended], rest) = body.split_first_chunk::<5>().ok_or(BadOperation::ShortTransmit)?;
    let (&flags, rest) = rest.split_first_chunk().ok_or(BadOperation::ShortTransmit)?;
    let (&len, rest) = rest.split_first_chunk().ok_or(BadOperation::ShortTransmit)?;
    let raw = u32::from_le_bytes(id);
    let id = if is_extended == 0 { Id::standard(raw) } else { Id::extended(raw) };
    Ok(Fields { id: id.ok_or(BadOperation::LargeId(raw))?, flags, len: u16::from_le_bytes(len).into(), rest })
}

/// The size of the operation that [`write_transmit`] writes.
#[inline]
pub(crate) fn transmit_bytes(frame: &Frame) -> usize {
    match frame.kind() {
        Kind::Data => TRANSMIT_BYTES + frame.len(),
        // With zeros for data, since an FMU may read as many bytes as the length says.
        Kind::Remote { len } => TRANSMIT_BYTES + usize::from(len),
        Kind::Fd(_) => FD_TRANSMIT_BYTES + frame.len(),
    }
}

#[inline]
pub fn write_transmit(buffer: &mut Vec<u8>, frame: &Frame) {
    if let Kind::Fd(flags) = frame.kind() {
        return write_fd_transmit(buffer, frame, flags);
    }
    let (length, mut bytes) = (transmit_bytes(frame), [0; LONGEST_CLASSIC_BYTES]);
    let (is_remote, len) = (!frame.is_classic_data(), (length - TRANSMIT_BYTES) as u8);
    bytes[..4].copy_from_slice(&TRANSMIT.to_le_bytes());
    bytes[4..8].copy_from_slice(&(length as u32).to_le_bytes());
    bytes[8..12].copy_from_slice(&frame.id().raw().to_le_bytes());
    bytes[12..16].copy_from_slice(&[frame.id().is_extended().into(), is_remote.into(), len, 0]);
    bytes[16..].copy_from_slice(&frame.payload().to_be_bytes());
    // A copy of a fixed size is several times faster.
    let end = buffer.len() + length;
    buffer.extend_from_slice(&bytes);
    buffer.truncate(end);
}

fn write_fd_transmit(buffer: &mut Vec<u8>, frame: &Frame, flags: FdFlags) {
    let words = [FD_TRANSMIT, transmit_bytes(frame) as u32, frame.id().raw()];
    buffer.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
    buffer.extend([frame.id().is_extended(), flags.switches_bit_rate, flags.is_error_passive].map(u8::from));
    buffer.extend_from_slice(&(frame.len() as u16).to_le_bytes());
    buffer.extend_from_slice(frame.data());
}

pub(crate) fn write_confirm(buffer: &mut Vec<u8>, id: Id) {
    buffer.extend_from_slice([CONFIRM, CONFIRM_BYTES as u32, id.raw()].map(u32::to_le_bytes).as_flattened());
}

/// The size of as many whole operations as fit, from the start of a buffer that acnet has written.
#[inline]
pub(crate) fn fitting_bytes(buffer: &[u8], most_bytes: usize) -> usize {
    if buffer.len() <= most_bytes {
        return buffer.len();
    }
    let mut size = 0;
    while let Some((_, length)) = header(&buffer[size..]).filter(|(_, length)| size + length <= most_bytes) {
        size += length;
    }
    size
}
