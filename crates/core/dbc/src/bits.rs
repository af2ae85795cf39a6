//! Where a signal lies in a frame.

use acnet_can::MAX_FD_BYTES;

/// A signal of 64 bits can touch nine bytes, so each is read through a window of sixteen.
const WINDOW_BYTES: usize = size_of::<u128>();

/// A frame's bytes, with zeros after them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Data([u8; MAX_FD_BYTES + WINDOW_BYTES]);

impl Data {
    /// Of the bytes of a frame.
    #[inline]
    pub fn of(bytes: &[u8]) -> Data {
        let mut data = Data([0; _]);
        data.0[..bytes.len()].copy_from_slice(bytes);
        data
    }

    pub(crate) fn first(&self, len: usize) -> &[u8] {
        &self.0[..len]
    }

    pub(crate) fn shares_a_bit_with(&self, other: &Data) -> bool {
        self.0.iter().zip(&other.0).fold(0, |shared, (one, other)| shared | one & other) != 0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Field {
    first_byte: usize,
    /// Of its lowest bit, in the window that begins at that byte.
    shift: u32,
    pub(crate) bits: u32,
    is_big_endian: bool,
}

impl Field {
    /// A DBC's `start` is the lowest bit of a little-endian signal, and the highest of a big-endian one. `None` unless
    /// it has 1 to 64 bits, all within `len` bytes.
    pub(crate) fn new(start: u64, bits: u64, is_big_endian: bool, len: usize) -> Option<Field> {
        let bits_before = if is_big_endian { 7 - start % 8 } else { start % 8 };
        let first_byte = usize::try_from(start / 8).ok().filter(|&byte| byte < len)?;
        let room = 8 * (len - first_byte) as u64 - bits_before;
        (1..=room.min(64)).contains(&bits).then(|| {
            let shift = if is_big_endian { u64::from(u128::BITS) - bits_before - bits } else { bits_before };
            Field { first_byte, shift: shift as u32, bits: bits as u32, is_big_endian }
        })
    }

    #[inline]
    pub(crate) fn largest(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    #[inline]
    fn window(self, data: &Data) -> u128 {
        let bytes = data.0[self.first_byte..].first_chunk().copied().unwrap_or_default();
        if self.is_big_endian { u128::from_be_bytes(bytes) } else { u128::from_le_bytes(bytes) }
    }

    #[inline]
    pub(crate) fn read(self, data: &Data) -> u64 {
        (self.window(data) >> self.shift) as u64 & self.largest()
    }

    /// It takes the low bits of `raw`.
    pub(crate) fn write(self, data: &mut Data, raw: u64) {
        let placed = |bits: u64| u128::from(bits & self.largest()) << self.shift;
        let window = self.window(data) & !placed(u64::MAX) | placed(raw);
        let bytes = if self.is_big_endian { window.to_be_bytes() } else { window.to_le_bytes() };
        data.0[self.first_byte..][..WINDOW_BYTES].copy_from_slice(&bytes);
    }

    /// With just its own bits set.
    pub(crate) fn mask(self) -> Data {
        let mut data = Data::of(&[]);
        self.write(&mut data, u64::MAX);
        data
    }
}
