//! What acnet writes.

use std::io::Cursor;
use std::time::Duration;

use acnet_can::candump::parse_frame;
use acnet_can::{Bus, FdFlags, Frame, Id};
use acnet_logs::{Format, OutputFormat, Writer};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{frames, read_skipping_bad};

/// With the second from which each counts its times.
const FORMATS: [(OutputFormat, Format, u64); 3] = [
    (OutputFormat::Candump, Format::Candump, 1_704_067_200),
    (OutputFormat::Asc, Format::Asc, 0),
    (OutputFormat::Blf, Format::Blf, 1_704_067_200),
];

/// Its time in microseconds.
type Sent = (u64, Bus, Frame);

fn written(format: OutputFormat, sent: &[Sent]) -> Vec<u8> {
    let mut writer = Writer::begin(format, Cursor::new(Vec::new())).unwrap();
    for (micros, bus, frame) in sent {
        writer.write(Duration::from_micros(*micros), *bus, frame).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn any_sent() -> impl Strategy<Value = Sent> {
    let id = (0..0x1000u32)
        .prop_map(|raw| Id::standard(raw).or(Id::extended((raw - 0x800.min(raw)).pow(2))).unwrap());
    let frame = (id, 0..6u8, vec(any::<u8>(), 0..=64)).prop_map(|(id, kind, data)| match kind {
        4 => Frame::new(id, &data[..data.len() % 9]),
        5 => Frame::remote(id, data.len() as u8 % 9),
        flags => Frame::fd(id, FdFlags::from_bits(flags), &data),
    });
    (0..1u64 << 40, 0..2usize, frame).prop_map(|(micros, bus, frame)| (micros, Bus::ALL[bus], frame.unwrap()))
}

#[test]
fn the_header_of_a_blf_log_has_its_totals() {
    let frame = parse_frame("35D#A1").unwrap();
    let sent: Vec<_> = (1..=3000).map(|count| (count * 30_001_000, Bus::Vehicle, frame)).collect();
    let log = written(OutputFormat::Blf, &sent);
    let number = |offset: usize, len: usize| {
        log[offset..][..len].iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    };
    // Objects of 48 bytes, in two containers.
    assert_eq!([number(16, 8), number(24, 8), number(32, 4)], [log.len(), 144 + 2 * 32 + 3000 * 48, 3000]);
    let date = |offset: usize| (0..8).map(|field| number(offset + 2 * field, 2)).collect::<Vec<_>>();
    assert_eq!([date(40), date(56)], [[2024, 1, 1, 1, 0, 0, 0, 0], [2024, 1, 2, 2, 1, 0, 3, 0]]);
    assert_eq!(frames(log, Format::Blf).len(), 3000);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn every_frame_reads_back_with_its_time_and_its_bus(sent in vec(any_sent(), 0..20)) {
        for (output, format, start_s) in FORMATS {
            let line = |(us, bus, frame): &Sent| format!("{}.{:06} {bus} {frame}", start_s + us / 1_000_000, us % 1_000_000);
            prop_assert_eq!(frames(written(output, &sent), format), sent.iter().map(line).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_changed_byte_never_panics(sent in vec(any_sent(), 1..4), place: usize, byte: u8) {
        for (output, format, _) in FORMATS {
            let mut log = written(output, &sent);
            let place = place % log.len();
            log[place] = byte;
            prop_assert!(read_skipping_bad(log, format).frames.len() <= sent.len());
        }
    }
}
