//! What one object of a BLF log says.

use std::time::Duration;

use acnet_can::candump::Content;
use acnet_can::{FdFlags, Frame, Id};

use super::stream::type_of;
use super::{
    EXTENDED_ID_FLAG, REMOTE_FLAG, TENS_OF_MICROSECONDS, TIMED_HEADER_BYTES, field, object_type, u16_at,
    u32_at, u64_at, wide_flags,
};
use crate::fields::{self, CLASSIC_BYTES, Data};

pub(super) struct Event {
    pub(super) since_start: Duration,
    /// Only a frame's is read.
    pub(super) channel: u32,
    pub(super) content: Content,
}

/// `Ok(None)` if the object is not about a CAN frame.
#[inline]
pub(super) fn parse(object: &[u8]) -> Result<Option<Event>, &'static str> {
    use object_type::*;
    let header_bytes = usize::from(u16_at(object, 4).unwrap_or(0));
    let body = object.get(header_bytes..).filter(|_| header_bytes >= TIMED_HEADER_BYTES).unwrap_or_default();
    let on_channel = |(channel, frame)| (channel, Content::Frame(frame));
    let found = match type_of(object) {
        Some(FRAME | DETAILED_FRAME) => classic_frame(body).map(on_channel),
        Some(FD_FRAME) => fd_frame(body).map(on_channel),
        Some(WIDE_FD_FRAME) => wide_fd_frame(body, header_bytes).map(on_channel),
        Some(ERROR | DETAILED_ERROR | FD_ERROR | XL_ERROR) => Some((0, Content::ErrorFrame)),
        Some(XL_FRAME) => Some((0, Content::CanXl)),
        _ => return Ok(None),
    };
    let ((channel, content), since_start) =
        found.zip(time(object)).ok_or("its lengths do not suit a CAN frame")?;
    Ok(Some(Event { since_start, channel, content }))
}

/// Every version of the header has its unit and its time in the same place.
fn time(object: &[u8]) -> Option<Duration> {
    let ticks = u64_at(object, 24)?;
    Some(match u32_at(object, 16)? {
        TENS_OF_MICROSECONDS => Duration::from_micros(ticks.saturating_mul(10)),
        _ => Duration::from_nanos(ticks),
    })
}

/// Every kind of frame has it in the same place.
fn id(body: &[u8]) -> Option<Id> {
    let bits = u32_at(body, 4)?;
    fields::id(bits & 0x1FFF_FFFF, bits & EXTENDED_ID_FLAG != 0)
}

fn classic_frame(body: &[u8]) -> Option<(u32, Frame)> {
    let ([flags, length_code], data) = (field(body, 2)?, field::<CLASSIC_BYTES>(body, 8)?);
    let len = CLASSIC_BYTES.min(length_code.into());
    let frame = match flags & REMOTE_FLAG {
        0 => Frame::new(id(body)?, &data[..len])?,
        _ => fields::remote_frame(id(body)?, len),
    };
    Some((u16_at(body, 0)?.into(), frame))
}

fn fd_frame(body: &[u8]) -> Option<(u32, Frame)> {
    let ([flags, length_code], [fd_bits, len]) = (field(body, 2)?, field(body, 13)?);
    // The lowest bit marks CAN FD. BRS and ESI follow it.
    let fd_flags = (fd_bits & 1 != 0).then(|| FdFlags::from_bits(fd_bits >> 1));
    let frame = match flags & REMOTE_FLAG {
        0 => Data::filled(body.get(20..20 + usize::from(len))?, len.into())?.frame(id(body)?, fd_flags),
        _ => fields::remote_frame(id(body)?, length_code.into()),
    };
    Some((u16_at(body, 0)?.into(), frame))
}

fn wide_fd_frame(body: &[u8], header_bytes: usize) -> Option<(u32, Frame)> {
    let ([channel, length_code, len], flags) = (field(body, 0)?, u32_at(body, 12)?);
    if wide_flags::is_remote(flags) {
        return Some((channel.into(), fields::remote_frame(id(body)?, length_code.into())));
    }
    // Bit timings may follow the data. If they start early, Vector's tools take the missing bytes for zeros.
    let data_end = match field(body, 35)? {
        [0] => body.len(),
        [timings_offset] => usize::from(timings_offset).checked_sub(header_bytes)?.min(body.len()),
    };
    let data = Data::filled(body.get(40..data_end)?, len.into())?;
    let fd_flags = wide_flags::is_fd(flags).then(|| wide_flags::to_fd(flags));
    Some((channel.into(), data.frame(id(body)?, fd_flags)))
}
