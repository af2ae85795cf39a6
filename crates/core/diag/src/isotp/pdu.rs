//! The four kinds of frame.

use acnet_can::{Frame, Id};

use super::MAX_LEN;

/// The standard's default, which needs few stuff bits.
const PADDING: u8 = 0xCC;

#[derive(Debug, Clone, Copy)]
pub(super) enum Pdu<'a> {
    Single(&'a [u8]),
    First {
        len: usize,
        start: &'a [u8],
    },
    /// A received one still has its padding.
    Consecutive {
        sequence: u8,
        data: &'a [u8],
    },
    Flow(Flow),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Flow {
    Continue {
        block_size: u8,
        st_min: u8,
    },
    Wait,
    /// Overflow, or a status that the standard reserves.
    Refuse,
}

impl Pdu<'_> {
    /// The bytes of a message that each kind can carry.
    pub(super) const SINGLE_LEN: usize = 7;
    pub(super) const FIRST_LEN: usize = 6;
    pub(super) const CONSECUTIVE_LEN: usize = 7;

    /// `None` for a frame that the standard says to ignore.
    pub(super) fn parse(data: &[u8]) -> Option<Pdu<'_>> {
        let (head, rest) = data.split_first()?;
        match (head >> 4, head & 0xF, rest) {
            (0, len @ 1..=7, _) => rest.get(..usize::from(len)).map(Pdu::Single),
            (1, 0, &[0, a, b, c, d, _, _]) => {
                let len = u32::from_be_bytes([a, b, c, d]) as usize;
                (len > MAX_LEN).then_some(Pdu::First { len, start: &rest[5..] })
            }
            (1, high, [low, start @ ..]) if start.len() == Pdu::FIRST_LEN => {
                let len = usize::from(u16::from_be_bytes([high, *low]));
                (len > Pdu::SINGLE_LEN).then_some(Pdu::First { len, start })
            }
            (2, sequence, data) => Some(Pdu::Consecutive { sequence, data }),
            (3, 0, &[block_size, st_min, ..]) => Some(Pdu::Flow(Flow::Continue { block_size, st_min })),
            (3, 1, [_, _, ..]) => Some(Pdu::Flow(Flow::Wait)),
            (3, _, [_, _, ..]) => Some(Pdu::Flow(Flow::Refuse)),
            _ => None,
        }
    }

    pub(super) fn frame(self, id: Id) -> Frame {
        let (head, data): (&[u8], &[u8]) = match self {
            Pdu::Single(message) => (&[message.len() as u8], message),
            Pdu::First { len, start } => (&(0x1000 | len as u16).to_be_bytes(), start),
            Pdu::Consecutive { sequence, data } => (&[0x20 | sequence], data),
            Pdu::Flow(Flow::Continue { block_size, st_min }) => (&[0x30, block_size, st_min], &[]),
            Pdu::Flow(Flow::Wait) => (&[0x31, 0, 0], &[]),
            Pdu::Flow(Flow::Refuse) => (&[0x32, 0, 0], &[]),
        };
        let mut bytes = [PADDING; 8];
        bytes.iter_mut().zip(head.iter().chain(data)).for_each(|(slot, byte)| *slot = *byte);
        Frame::from_payload(id, bytes.len(), u64::from_be_bytes(bytes))
    }
}
