//! The kernel's `can_frame` and `canfd_frame`: an identifier with flags, a length, CAN FD's flags, two spare bytes,
//! and room for 8 or 64 bytes of data.

use acnet_can::{FdFlags, Frame, Id, Kind, MAX_FD_BYTES};

pub(crate) const EXTENDED_FLAG: u32 = 1 << 31;
pub(crate) const REMOTE_FLAG: u32 = 1 << 30;
pub(crate) const ERROR_FLAG: u32 = 1 << 29;
pub(crate) const STANDARD_BITS: u32 = 0x7FF;
const EXTENDED_BITS: u32 = 0x1FFF_FFFF;
/// CANFD_FDF, which the kernel sets in every CAN FD frame since Linux 6.1.
const FD_MARK: u8 = 4;

const HEADER_BYTES: usize = 8;
const CLASSIC_BYTES: usize = HEADER_BYTES + 8;
/// Also the MTU of a link that carries CAN FD.
pub(crate) const FD_BYTES: usize = HEADER_BYTES + MAX_FD_BYTES;

/// Why some bytes give no frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoFrame {
    Malformed,
    ErrorFrame,
}

/// The same with the flag of a remote frame, which is what filters see.
pub(crate) fn first_word(frame: &Frame) -> u32 {
    frame.id().flagged() | if matches!(frame.kind(), Kind::Remote { .. }) { REMOTE_FLAG } else { 0 }
}

/// It keeps the bits that a CAN controller would send.
pub(crate) fn id_in(word: u32) -> Option<Id> {
    if word & EXTENDED_FLAG == 0 {
        Id::standard(word & STANDARD_BITS)
    } else {
        Id::extended(word & EXTENDED_BITS)
    }
}

pub fn decode(bytes: &[u8]) -> Result<Frame, NoFrame> {
    let parts = bytes.split_first_chunk().filter(|_| matches!(bytes.len(), CLASSIC_BYTES | FD_BYTES));
    let (&[a, b, c, d, len, flags, _, _], room) = parts.ok_or(NoFrame::Malformed)?;
    let word = u32::from_ne_bytes([a, b, c, d]);
    if word & ERROR_FLAG != 0 {
        return Err(NoFrame::ErrorFrame);
    }
    let frame = id_in(word).zip(room.get(..len.into())).and_then(|(id, data)| match bytes.len() {
        // CAN FD has no remote frames, and a controller ignores that flag.
        FD_BYTES => Frame::fd(id, FdFlags::from_bits(flags), data),
        _ if word & REMOTE_FLAG != 0 => Frame::remote(id, len),
        _ => Frame::new(id, data),
    });
    frame.ok_or(NoFrame::Malformed)
}

/// Writes into `room`, and returns the part that the frame takes.
pub fn encode<'a>(frame: &Frame, room: &'a mut [u8; FD_BYTES]) -> &'a [u8] {
    let (size, len, flags) = match frame.kind() {
        Kind::Data => (CLASSIC_BYTES, frame.len() as u8, 0),
        Kind::Remote { len } => (CLASSIC_BYTES, len, 0),
        Kind::Fd(flags) => (FD_BYTES, frame.len() as u8, flags.bits() | FD_MARK),
    };
    room.fill(0);
    room[..4].copy_from_slice(&first_word(frame).to_ne_bytes());
    (room[4], room[5]) = (len, flags);
    room[HEADER_BYTES..][..frame.len()].copy_from_slice(frame.data());
    &room[..size]
}
