//! What a DBC file says of a message, and the codec that follows from it.

use crate::{Bus, Frame, Id};

const CRC8: crc::Crc<u8> = crc::Crc::<u8>::new(&crc::CRC_8_SAE_J1850);

/// An unsigned big-endian signal.
#[derive(Debug, PartialEq)]
pub struct Signal {
    pub name: &'static str,
    pub comment: &'static str,
    pub unit: &'static str,
    /// The place of the lowest bit in [`Frame::payload`].
    pub shift: u32,
    pub bits: u32,
    pub factor: f64,
    pub offset: f64,
    pub min: f64,
    pub max: f64,
    /// The value table: `names[raw]`. Empty for a plain number or a flag.
    pub names: &'static [&'static str],
    pub receivers: &'static [&'static str],
}

impl Signal {
    #[inline]
    const fn largest_raw(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// A single bit with no value table.
    pub const fn is_flag(&self) -> bool {
        self.bits == 1 && self.names.is_empty()
    }

    #[inline]
    pub const fn raw(&self, payload: u64) -> u64 {
        (payload >> self.shift) & self.largest_raw()
    }

    /// `payload` with this signal replaced by the low bits of `raw`.
    #[inline]
    pub const fn with_raw(&self, payload: u64, raw: u64) -> u64 {
        payload & !(self.largest_raw() << self.shift) | (raw & self.largest_raw()) << self.shift
    }

    /// The physical value.
    #[inline]
    pub fn decode(&self, payload: u64) -> f64 {
        // Dividing by the whole number of steps per unit gives the double nearest to the decimal
        // value, so a threshold compares equal after its trip: 158 × 0.01 is not 1.58, 158 / 100 is.
        let steps_per_unit = 1.0 / self.factor;
        (self.raw(payload) as f64 + self.offset * steps_per_unit) / steps_per_unit
    }

    /// `payload` with this signal set to the step nearest to `value`, held within the signal's range.
    #[inline]
    pub fn encode(&self, payload: u64, value: f64) -> u64 {
        let steps = (value.clamp(self.min, self.max) - self.offset) * (1.0 / self.factor);
        // Converting to 32 bits takes a third of the instructions.
        let raw = if self.bits <= u32::BITS { u64::from((steps + 0.5) as u32) } else { (steps + 0.5) as u64 };
        self.with_raw(payload, raw.min(self.largest_raw()))
    }

    /// The value table's name for the signal in `payload`.
    pub fn value_name(&self, payload: u64) -> Option<&'static str> {
        self.names.get(self.raw(payload) as usize).copied()
    }

    /// The decimal places that show one step.
    pub fn decimals(&self) -> usize {
        let is_whole = |steps: f64| (steps - steps.round()).abs() < 1e-6;
        (0..=4).find(|&places| is_whole(self.factor * 10f64.powi(places))).unwrap_or(2) as usize
    }
}

/// A message of either bus.
#[derive(Debug)]
pub struct Message {
    /// Its place among the messages of both buses, for tables that hold something for each.
    pub index: usize,
    pub bus: Bus,
    pub id: Id,
    pub name: &'static str,
    pub comment: &'static str,
    pub len: usize,
    pub sender: &'static str,
    /// `None` for a message that is sent on demand.
    pub period_ms: Option<u64>,
    /// Where the layout comes from: `related` or `assumed`.
    pub origin: &'static str,
    pub signals: &'static [Signal],
    /// Whether the last two signals are a rolling counter and a CRC-8.
    pub protected: bool,
}

/// Why a receiver rejects a frame, whatever came before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    WrongLength,
    BadChecksum,
}

impl PartialEq for Message {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Message {
    #[inline]
    pub fn frame(&self, payload: u64) -> Frame {
        Frame::from_payload(self.id, self.len, payload)
    }

    #[inline]
    pub fn flaw(&self, frame: &Frame) -> Option<Flaw> {
        if frame.len() != self.len {
            return Some(Flaw::WrongLength);
        }
        (self.seal(frame.payload()) != frame.payload()).then_some(Flaw::BadChecksum)
    }

    /// Its signals, without counter and checksum.
    pub fn content(&self) -> &'static [Signal] {
        &self.signals[..self.signals.len() - self.protection().map_or(0, |_| 2)]
    }

    /// The rolling counter and the checksum, in that order, if the message has them.
    #[inline]
    pub fn protection(&self) -> Option<(&'static Signal, &'static Signal)> {
        if self.protected {
            self.signals.last_chunk().map(|[counter, checksum]| (counter, checksum))
        } else {
            None
        }
    }

    /// `payload` with the right checksum: CRC-8 SAE J1850 of every byte before the last.
    #[inline]
    pub fn seal(&self, payload: u64) -> u64 {
        self.protection().map_or(payload, |(_, checksum)| {
            checksum.with_raw(payload, CRC8.checksum(&payload.to_be_bytes()[..self.len - 1]).into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRESSURE: Signal = Signal {
        name: "Pressure",
        comment: "",
        unit: "MPa",
        shift: 48,
        bits: 16,
        factor: 0.001,
        offset: -0.1,
        min: -0.1,
        max: 5.0,
        names: &[],
        receivers: &[],
    };

    #[test]
    fn every_decimal_step_survives_exactly() {
        for thousandths in -100..=5000 {
            let value = f64::from(thousandths) / 1000.0;
            assert_eq!(PRESSURE.decode(PRESSURE.encode(0, value)), value);
        }
    }

    #[test]
    fn values_round_to_nearest_and_saturate() {
        let trip = |value| PRESSURE.decode(PRESSURE.encode(0, value));
        assert_eq!([trip(1.5796), trip(9.0), trip(-9.0), trip(f64::NAN)], [1.58, 5.0, -0.1, -0.1]);
    }

    #[test]
    fn other_bits_are_left_alone() {
        assert_eq!(PRESSURE.encode(u64::MAX, -0.1), 0x0000_FFFF_FFFF_FFFF);
    }
}
