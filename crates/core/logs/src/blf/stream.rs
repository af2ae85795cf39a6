//! Finds whole objects in bytes that come in pieces. A file is such a stream, and so are its containers.

use memchr::memmem;

use super::{BASE_HEADER_BYTES, MAX_BLOCK_BYTES, OBJECT_SIGNATURE, u32_at};

/// Programs differ in how they pad an object, but none takes more.
const MAX_PADDING_BYTES: usize = 7;

pub(super) enum Found<'a> {
    /// With its header.
    Object(&'a [u8]),
    TooLarge,
    /// Bytes that are no object. The stream goes on at the next one.
    Damage,
    /// Nothing, until more bytes come.
    Nothing,
}

pub(super) fn type_of(object: &[u8]) -> Option<u32> {
    u32_at(object, 12)
}

#[derive(Default)]
pub(super) struct ObjectStream {
    bytes: Vec<u8>,
    used: usize,
    /// After damage, whatever comes before the next object is part of it.
    is_lost: bool,
}

impl ObjectStream {
    /// Where to append more bytes.
    pub(super) fn end(&mut self) -> &mut Vec<u8> {
        self.bytes.drain(..self.used);
        self.used = 0;
        &mut self.bytes
    }

    /// Forgets its bytes, because those that would have followed are missing.
    pub(super) fn break_off(&mut self) {
        (self.used, self.is_lost) = (self.bytes.len(), true);
    }

    /// The start of an object whose end has not come.
    pub(super) fn unfinished(&self) -> Option<&[u8]> {
        let rest = &self.bytes[self.used..];
        let start = rest.iter().position(|&byte| byte == OBJECT_SIGNATURE[0])?;
        let signature = &rest[start..rest.len().min(start + OBJECT_SIGNATURE.len())];
        (!self.is_lost && OBJECT_SIGNATURE.starts_with(signature)).then_some(&rest[start..])
    }

    pub(super) fn next(&mut self) -> Found<'_> {
        let rest = &self.bytes[self.used..];
        let start =
            if rest.starts_with(OBJECT_SIGNATURE) { Some(0) } else { memmem::find(rest, OBJECT_SIGNATURE) };
        // The last bytes may be the start of a signature.
        let gap = start.unwrap_or(rest.len().saturating_sub(OBJECT_SIGNATURE.len() - 1));
        self.used += gap;
        if gap > MAX_PADDING_BYTES && !self.is_lost {
            self.is_lost = true;
            return Found::Damage;
        }
        self.is_lost &= start.is_none();
        let Some(size) = u32_at(&rest[gap..], 8).map(|size| size as usize) else { return Found::Nothing };
        if !(BASE_HEADER_BYTES..=MAX_BLOCK_BYTES).contains(&size) {
            (self.used, self.is_lost) = (self.used + OBJECT_SIGNATURE.len(), true);
            return if size > MAX_BLOCK_BYTES { Found::TooLarge } else { Found::Damage };
        }
        let Some(object) = rest[gap..].get(..size) else { return Found::Nothing };
        self.used += size;
        Found::Object(object)
    }
}
