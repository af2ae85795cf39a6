//! How long a frame is on the wire, after ISO 11898-1.

use acnet_can::{Frame, Kind};

/// After the CRC's delimiter: the acknowledgement's slot and delimiter, and the end of frame.
const TAIL_BITS: u32 = 2 + 7;
const CRC_15: u16 = 0x4599;
/// Of a CAN FD frame's header, ESI and the length code come after the switch of the bit rate.
const FAST_HEADER_BITS: u32 = 5;
/// CAN FD's stuff count and CRC with their fixed stuff bits: up to 16 bytes, and with more.
const FD_CRC_FIELD_BITS: [u32; 2] = [4 + 17 + 6, 4 + 21 + 7];

/// From the start of frame to the end of frame, with the stuff bits and without the intermission.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Bits {
    pub(super) all: u32,
    /// Those of them that go at CAN FD's faster rate.
    pub(super) fast: u32,
}

impl Bits {
    pub(super) fn of(frame: &Frame) -> Bits {
        let (header, data) = (Field::header(frame), frame.data());
        let stuffed = data.iter().fold(header.stuffed(), |it, &byte| it.and(byte));
        let unstuffed = header.len + 8 * data.len() as u32;
        let Kind::Fd(flags) = frame.kind() else {
            let crc = header.bytes(0).chain(data.iter().copied()).fold(0, crc_15);
            // The 16th bit differs from the 15th, so it is never followed by a stuff bit.
            let [high, low] = ((crc << 1) | (!crc & 1)).to_be_bytes();
            return Bits { all: unstuffed + 15 + stuffed.and(high).and(low).count + 1 + TAIL_BITS, fast: 0 };
        };
        // A stuff bit that would follow the data gives way to the CRC field's first fixed one.
        let last_bit = data.last().map_or(header.bits as u8, |&byte| byte) & 1;
        let stuff_bits = stuffed.count - u32::from(stuffed.run & 1 != last_bit);
        let to_delimiter = unstuffed + stuff_bits + FD_CRC_FIELD_BITS[usize::from(data.len() > 16)] + 1;
        let slow = Field { bits: header.bits >> FAST_HEADER_BITS, len: header.len - FAST_HEADER_BITS };
        let fast = if flags.switches_bit_rate { to_delimiter - slow.len - slow.stuffed().count } else { 0 };
        Bits { all: to_delimiter + TAIL_BITS, fast }
    }
}

/// The bits by which arbitration goes, the first the most significant: the lower number wins.
#[inline]
pub(super) fn rank(frame: &Frame) -> u32 {
    let (id, is_remote) = (frame.id(), u32::from(matches!(frame.kind(), Kind::Remote { .. })));
    if id.is_extended() {
        // SRR and IDE, both recessive, lie between the two parts of the identifier.
        (id.raw() >> 18 << 21) | (0b11 << 19) | ((id.raw() & 0x3FFFF) << 1) | is_remote
    } else {
        (id.raw() << 21) | (is_remote << 20)
    }
}

/// A frame's bits up to the end of its data, without stuff bits. True is recessive.
pub(super) fn leading(frame: &Frame) -> impl Iterator<Item = bool> {
    let bits_of = |Field { bits, len }| (0..len).rev().map(move |place| bits >> place & 1 == 1);
    let data = frame.data().iter().map(|&byte| Field { bits: byte.into(), len: 8 });
    [Field::header(frame)].into_iter().chain(data).flat_map(bits_of)
}

/// Up to 56 bits, the first the most significant.
#[derive(Clone, Copy)]
struct Field {
    bits: u64,
    len: u32,
}

impl Field {
    fn and(self, bits: impl Into<u64>, len: u32) -> Field {
        Field { bits: self.bits << len | bits.into(), len: self.len + len }
    }

    /// From the start of frame to the length code.
    fn header(frame: &Frame) -> Field {
        let (start, is_extended) = (Field { bits: 0, len: 1 }, frame.id().is_extended());
        // Of an 11-bit identifier, with RTR and the dominant IDE.
        let ranked = if is_extended { start.and(rank(frame), 32) } else { start.and(rank(frame) >> 19, 13) };
        let control = match frame.kind() {
            Kind::Fd(flags) => {
                ranked.and(0b10u8, 2).and(flags.switches_bit_rate, 1).and(flags.is_error_passive, 1)
            }
            _ => ranked.and(0u8, 1 + u32::from(is_extended)),
        };
        control.and(frame.length_code(), 4)
    }

    /// The first byte is filled up from the low bits of `filler`.
    fn bytes(self, filler: u64) -> impl Iterator<Item = u8> {
        (filler << self.len | self.bits).to_be_bytes().into_iter().skip(8 - self.len.div_ceil(8) as usize)
    }

    fn stuffed(self) -> Stuffed {
        // Bits that alternate and end recessive need no stuffing, and leave the start of frame a run of its own.
        self.bytes(0x55).fold(Stuffed { run: 0, count: 0 }, Stuffed::and)
    }
}

/// How far the stuffing has come.
#[derive(Clone, Copy)]
struct Stuffed {
    /// The last bit on the wire, plus twice the number of equal bits that it has ended.
    run: u8,
    count: u32,
}

impl Stuffed {
    /// For each run and byte: the run after it, plus 16 for each stuff bit. A byte at a time is eight times as fast.
    const STEPS: [[u8; 256]; 10] = {
        let mut steps = [[0; 256]; 10];
        let mut place = 0;
        while place < 10 * 256 {
            let (mut run, mut stuff_bits, mut bits_left) = ((place / 256) as u8, 0, 8);
            while bits_left > 0 {
                bits_left -= 1;
                let bit = (place >> bits_left & 1) as u8;
                run = if run & 1 == bit { run + 2 } else { 2 + bit };
                if run / 2 == 5 {
                    (run, stuff_bits) = (2 + (bit ^ 1), stuff_bits + 1);
                }
            }
            steps[place / 256][place % 256] = run + 16 * stuff_bits;
            place += 1;
        }
        steps
    };

    fn and(self, byte: u8) -> Stuffed {
        let step = Stuffed::STEPS[usize::from(self.run)][usize::from(byte)];
        Stuffed { run: step % 16, count: self.count + u32::from(step / 16) }
    }
}

/// It starts at zero, so zeros before the first bit leave it as it is.
fn crc_15(crc: u16, byte: u8) -> u16 {
    const STEPS: [u16; 256] = {
        let mut steps = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            let (mut crc, mut bits_left) = ((byte as u16) << 7, 8);
            while bits_left > 0 {
                crc = (crc << 1 ^ if crc & 0x4000 == 0 { 0 } else { CRC_15 }) & 0x7FFF;
                bits_left -= 1;
            }
            steps[byte] = crc;
            byte += 1;
        }
        steps
    };
    (crc << 8 ^ STEPS[usize::from((crc >> 7) as u8 ^ byte)]) & 0x7FFF
}

#[cfg(test)]
mod tests {
    use acnet_can::{FdFlags, Id};
    use acnet_control::Dice;

    use super::*;

    /// Each frame is written out as the standard draws it, and stuffed one bit at a time.
    #[test]
    fn a_can_fd_frame_has_the_bits_of_the_standards_drawing() {
        let mut dice = Dice::new(0, []);
        for _ in 0..3000 {
            let (raw, flags) =
                (dice.between(0, 0x1FFF_FFFF) as u32, FdFlags::from_bits(dice.between(0, 3) as u8));
            let (id, arbitration) = match dice.chance(0.5) {
                true => (Id::extended(raw), format!("0{:011b}11{:018b}0", raw >> 18, raw & 0x3FFFF)),
                false => (Id::standard(raw >> 18), format!("0{:011b}00", raw >> 18)),
            };
            let data: Vec<u8> =
                (0..dice.between(0, 64)).map(|_| *dice.pick(&[0, 0xFF, 0x1F, 0x3C, 0xA5]).unwrap()).collect();
            let frame = Frame::fd(id.unwrap(), flags, &data).unwrap();
            let slow = format!("{arbitration}10{}", u8::from(flags.switches_bit_rate));
            let bytes: String = frame.data().iter().map(|byte| format!("{byte:08b}")).collect();
            let all = format!("{slow}{}{:04b}{bytes}", u8::from(flags.is_error_passive), frame.length_code());
            let stuffed_len = |bits: &str| {
                let mut wire = String::new();
                for bit in bits.chars() {
                    if let Some(run) = ["00000", "11111"].iter().position(|run| wire.ends_with(run)) {
                        wire.push(['1', '0'][run]);
                    }
                    wire.push(bit);
                }
                wire.len() as u32
            };
            let to_delimiter = stuffed_len(&all) + if frame.len() > 16 { 32 } else { 27 } + 1;
            let fast = if flags.switches_bit_rate { to_delimiter - stuffed_len(&slow) } else { 0 };
            assert_eq!(Bits::of(&frame), Bits { all: to_delimiter + 9, fast }, "{frame}");
        }
    }
}
