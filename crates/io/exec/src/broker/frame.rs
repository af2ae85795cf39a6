//! The kernel's `can_frame`: an identifier with flags, a length, three spare bytes, and eight of data.

use acnet_bus::id_word;
use acnet_bus::socketcand::Uncarried;
use acnet_can::{Frame, Id};
use acnet_preload::protocol::{CLASSIC_FRAME_BYTES, FD_FRAME_BYTES};
use nix::libc::{CAN_EFF_FLAG, CAN_EFF_MASK, CAN_ERR_FLAG, CAN_RTR_FLAG, CAN_SFF_MASK};
use rustix::io::Errno;

use super::socket::Refusal;

pub(super) fn decode(bytes: &[u8]) -> Result<Frame, Refusal> {
    if bytes.len() == FD_FRAME_BYTES {
        return Err(Refusal::Uncarried(Uncarried::Fd));
    }
    let [a, b, c, d, len, _, _, _, data @ ..] =
        <[u8; CLASSIC_FRAME_BYTES]>::try_from(bytes).map_err(|_| Errno::INVAL)?;
    let id = match u32::from_ne_bytes([a, b, c, d]) {
        word if word & CAN_ERR_FLAG != 0 => return Err(Refusal::Uncarried(Uncarried::Error)),
        word if word & CAN_RTR_FLAG != 0 => return Err(Refusal::Uncarried(Uncarried::Remote)),
        word if word & CAN_EFF_FLAG != 0 => Id::extended(word & CAN_EFF_MASK),
        // A CAN controller would send these bits, too.
        word => Id::standard(word & CAN_SFF_MASK),
    };
    id.zip(data.get(..len.into())).and_then(|(id, data)| Frame::new(id, data)).ok_or(Errno::INVAL.into())
}

pub(super) fn encode(frame: &Frame) -> Vec<u8> {
    let word = id_word(frame.id());
    [&word.to_ne_bytes()[..], &[frame.len() as u8, 0, 0, 0], &frame.payload().to_be_bytes()].concat()
}
