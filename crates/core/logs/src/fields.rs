//! The numbers, identifiers and bytes that several formats have.

use acnet_can::candump::{SyntaxError, parse_byte};
use acnet_can::{FdFlags, Frame, Id, MAX_FD_BYTES};

use crate::words::Words;

pub(crate) const HEX: u32 = 16;
pub(crate) const DECIMAL: u32 = 10;
/// The most data bytes of a classic frame. A length code above it also stands for it.
pub(crate) const CLASSIC_BYTES: usize = 8;

#[inline]
pub(crate) fn number(word: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(word, radix).ok()
}

#[inline]
fn byte(word: &str, radix: u32) -> Option<u8> {
    match (radix, word.len()) {
        (HEX, 2..) => parse_byte(word.as_bytes()),
        _ => u8::from_str_radix(word, radix).ok(),
    }
}

/// Some programs never mark an identifier as extended, but one above 7FF can be nothing else.
pub(crate) fn id(raw: u32, is_extended: bool) -> Option<Id> {
    Id::standard(raw).filter(|_| !is_extended).or(Id::extended(raw))
}

pub(crate) fn bad_id(word: &str) -> SyntaxError {
    SyntaxError::expected("an identifier of up to 29 bits", word)
}

pub(crate) fn remote_frame(id: Id, length_code: usize) -> Frame {
    Frame::remote(id, length_code.min(CLASSIC_BYTES) as u8).expect("it asks for eight bytes at most")
}

/// The data of a frame.
pub(crate) struct Data {
    bytes: [u8; MAX_FD_BYTES],
    len: usize,
}

impl Data {
    #[inline]
    pub(crate) fn from_words(words: &mut Words, len: usize, radix: u32) -> Result<Data, SyntaxError> {
        let mut bytes = [0; MAX_FD_BYTES];
        match bytes.get_mut(..len).filter(|_| radix == HEX).and_then(|data| words.take_hex_pairs(data)) {
            Some(()) => Ok(Data { bytes, len }),
            None => Data::read(words, len, radix),
        }
    }

    /// Takes `len` words, each a byte.
    pub(crate) fn read<'a>(
        words: &mut impl Iterator<Item = &'a str>,
        len: usize,
        radix: u32,
    ) -> Result<Data, SyntaxError> {
        let mut bytes = [0; MAX_FD_BYTES];
        let too_long = || SyntaxError::expected("a length of up to 64 bytes", &len.to_string());
        for slot in bytes.get_mut(..len).ok_or_else(too_long)? {
            let word = words.next().unwrap_or_default();
            *slot = byte(word, radix).ok_or_else(|| {
                let base = if radix == HEX { "hex" } else { "decimal" };
                SyntaxError::expected(&format!("{len} bytes in {base}"), word)
            })?;
        }
        Ok(Data { bytes, len })
    }

    /// Zeros fill `start` up to `len`. `None` if that is over 64 bytes.
    pub(crate) fn filled(start: &[u8], len: usize) -> Option<Data> {
        let (mut bytes, given) = ([0; MAX_FD_BYTES], start.len().min(len));
        bytes.get_mut(..len)?[..given].copy_from_slice(&start[..given]);
        Some(Data { bytes, len })
    }

    /// A classic frame, unless it has `fd_flags` or is too long for one.
    #[inline]
    pub(crate) fn frame(&self, id: Id, fd_flags: Option<FdFlags>) -> Frame {
        let data = &self.bytes[..self.len];
        match fd_flags {
            None if self.len <= CLASSIC_BYTES => Frame::new(id, data),
            _ => Frame::fd(id, fd_flags.unwrap_or_default(), data),
        }
        .expect("its length suits its kind")
    }
}
