//! The CAN operations of FMI-LS-BUS. Each is a little-endian u32 code, a u32 length that counts both, and a body.

use acnet_can::{Frame, Id};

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
pub(crate) const CONFIRM_BYTES: usize = 12;
/// Of what acnet writes.
pub(crate) const LONGEST_BYTES: usize = TRANSMIT_BYTES + 8;

/// What an FMU has sent, that acnet cannot carry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadOperation {
    #[error("{0} bytes that are no whole operation")]
    Stub(usize),
    #[error("an operation that gives its length as {claimed}, where 8 to {left} bytes would fit")]
    Length { claimed: usize, left: usize },
    #[error("a Transmit operation that is too short for its data")]
    ShortTransmit,
    #[error("a frame of {0} bytes, where CAN has at most 8")]
    LongFrame(usize),
    #[error("a frame whose ID {0:X} is too large for its format")]
    LargeId(u32),
    #[error("{0} frame, and acnet carries only classic data frames")]
    NotClassic(&'static str),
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
            CONFIGURATION | STATUS | WAKEUP => {}
            FD_TRANSMIT => return Err(BadOperation::NotClassic("a CAN FD")),
            XL_TRANSMIT => return Err(BadOperation::NotClassic("a CAN XL")),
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
    let (id, rest) = body.split_first_chunk().ok_or(BadOperation::ShortTransmit)?;
    let (&[is_extended, is_remote, low, high], data) =
        rest.split_first_chunk().ok_or(BadOperation::ShortTransmit)?;
    if is_remote != 0 {
        return Err(BadOperation::NotClassic("a remote"));
    }
    let raw = u32::from_le_bytes(*id);
    let id = if is_extended == 0 { Id::standard(raw) } else { Id::extended(raw) };
    let data = data.get(..u16::from_le_bytes([low, high]).into()).ok_or(BadOperation::ShortTransmit)?;
    Frame::new(id.ok_or(BadOperation::LargeId(raw))?, data).ok_or(BadOperation::LongFrame(data.len()))
}

#[inline]
pub fn write_transmit(buffer: &mut Vec<u8>, frame: &Frame) {
    let (length, mut bytes) = (TRANSMIT_BYTES + frame.len(), [0; LONGEST_BYTES]);
    bytes[..4].copy_from_slice(&TRANSMIT.to_le_bytes());
    bytes[4..8].copy_from_slice(&(length as u32).to_le_bytes());
    bytes[8..12].copy_from_slice(&frame.id().raw().to_le_bytes());
    bytes[12..16].copy_from_slice(&[frame.id().is_extended().into(), 0, frame.len() as u8, 0]);
    bytes[16..].copy_from_slice(&frame.payload().to_be_bytes());
    // A copy of a fixed size is several times faster.
    let end = buffer.len() + length;
    buffer.extend_from_slice(&bytes);
    buffer.truncate(end);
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
