//! The logs here are put together by hand, from the layouts of Vector's objects.

use std::io::Write;

use acnet_logs::Format::Blf;
use acnet_logs::MAX_BLOCK_BYTES;
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::{frames, read, read_skipping_bad};

const NANOSECONDS: u32 = 2;

fn base_header(header_bytes: u16, version: u16, size: usize, kind: u32) -> Vec<u8> {
    let sizes = [header_bytes.to_le_bytes(), version.to_le_bytes()].concat();
    [&b"LOBJ"[..], &sizes, &(size as u32).to_le_bytes(), &kind.to_le_bytes()].concat()
}

fn object(kind: u32, unit: u32, ticks: u64, body: &[u8]) -> Vec<u8> {
    let (header, padding) = (base_header(32, 1, 32 + body.len(), kind), vec![0; body.len() % 4]);
    [&header[..], &unit.to_le_bytes(), &[0; 4], &ticks.to_le_bytes(), body, &padding].concat()
}

/// `35D#NN` on channel 1, at NN milliseconds.
fn numbered(number: u8) -> Vec<u8> {
    object(1, 1, u64::from(number) * 100, &[1, 0, 0, 1, 0x5D, 3, 0, 0, number, 0, 0, 0, 0, 0, 0, 0])
}

fn numbered_lines(numbers: impl IntoIterator<Item = u8>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("0.{number:03}000 can0 35D#{number:02X}")).collect()
}

fn container(method: u8, stated_bytes: usize, packed: &[u8]) -> Vec<u8> {
    let (header, padding) = (base_header(16, 1, 32 + packed.len(), 10), vec![0; packed.len() % 4]);
    [&header[..], &[method], &[0; 7], &(stated_bytes as u32).to_le_bytes(), &[0; 4], packed, &padding]
        .concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn plain(objects: &[u8]) -> Vec<u8> {
    container(0, objects.len(), objects)
}

fn packed(objects: &[u8]) -> Vec<u8> {
    container(2, objects.len(), &zlib(objects))
}

fn file(objects: u32, containers: &[u8]) -> Vec<u8> {
    let mut header = [&b"LOGG\x90"[..], &[0; 139]].concat();
    header[16..24].copy_from_slice(&(144 + containers.len() as u64).to_le_bytes());
    header[32..36].copy_from_slice(&objects.to_le_bytes());
    [&header, containers].concat()
}

fn wide_fd(flags: u16, len: u8, timings_offset: u8, rest: &[u8]) -> Vec<u8> {
    let start = [3, len, len, 0, 0x23, 1, 0, 0, 0, 0, 0, 0];
    object(
        101,
        NANOSECONDS,
        0,
        &[&start[..], &flags.to_le_bytes(), &[0; 21], &[timings_offset], &[0; 4], rest].concat(),
    )
}

#[test]
fn every_kind_of_object_is_read_or_counted() {
    let remote = [2, 0, 0x80, 5, 0x5D, 3, 0, 0x80, 0, 0, 0, 0, 0, 0, 0, 0];
    let fd = [&[1, 0, 0, 2, 0x23, 1, 0, 0, 0, 0, 0, 0, 0, 0b101, 2, 0, 0, 0, 0, 0, 0xA1, 0x0F][..], &[0; 62]]
        .concat();
    let second_header =
        [&base_header(40, 2, 56, 1)[..], &[1, 0, 0, 0], &[0; 4], &[7], &[0; 15], &remote].concat();
    let objects = [
        object(86, NANOSECONDS, 99_999_904, &[&remote[..], &[0; 8]].concat()),
        second_header,
        object(65, NANOSECONDS, 0, b"a comment"),
        object(100, NANOSECONDS, 0, &fd),
        wide_fd(0x3000, 2, 0, &[0xA1, 0x0F]),
        wide_fd(0x1000, 3, 73, &[0xA1, 9, 9, 9, 9, 9, 9, 9, 9]),
        wide_fd(0, 1, 0, &[0xA1]),
        wide_fd(0x10, 4, 0, &[]),
        [2, 73, 104, 139].map(|kind| object(kind, NANOSECONDS, 0, &[0; 8])).concat(),
    ];
    let outcome = read(file(0, &packed(&objects.concat())), Blf);
    let expected = [
        "0.100000 can1 0000035D#R5",
        "0.000070 can1 0000035D#R5",
        "0.000000 can0 123##2A10F",
        "0.000000 can2 123##1A10F",
        "0.000000 can2 123##0A10000",
        "0.000000 can2 123#A1",
        "0.000000 can2 123#R4",
    ];
    assert_eq!(outcome.frames, expected);
    let skipped = outcome.skipped;
    assert_eq!((skipped.error_frames, skipped.can_xl_frames, skipped.other_events), (3, 1, 1));
}

#[test]
fn objects_may_span_containers_anywhere_or_lie_outside_them() {
    let objects = [numbered(1), object(65, NANOSECONDS, 0, b"odd"), numbered(2), numbered(3)].concat();
    for len in 1..=objects.len() {
        let kinds = [plain, packed].into_iter().cycle();
        let containers: Vec<_> = objects.chunks(len).zip(kinds).flat_map(|(part, kind)| kind(part)).collect();
        assert_eq!(frames(file(4, &containers), Blf), numbered_lines(1..=3), "{len}");
    }
    assert_eq!(frames(file(4, &objects), Blf), numbered_lines(1..=3));
}

#[test]
fn a_cut_anywhere_gives_the_frames_before_it_and_then_an_error() {
    let containers = [plain(&[1, 2].map(numbered).concat()), plain(&[3, 4].map(numbered).concat())];
    let (whole, frame_ends) = (file(4, &containers.concat()), [224, 272, 352, 400]);
    for len in 0..whole.len() {
        let (outcome, count) =
            (read_skipping_bad(&whole[..len], Blf), frame_ends.partition_point(|&end| end <= len));
        assert_eq!(outcome.frames, numbered_lines(1..=count as u8), "{len}");
        assert!(outcome.error.contains("cut off"), "{len}: {}", outcome.error);
    }
    let whole = file(0, &packed(&(0..200).flat_map(numbered).collect::<Vec<_>>()));
    let outcome = read(&whole[..whole.len() - 100], Blf);
    assert!(outcome.frames.len() > 100 && outcome.error.contains("cut off"), "{outcome:?}");
}

#[test]
fn damage_is_named_and_can_be_skipped() {
    let mut bad_checksum = zlib(&numbered(9));
    *bad_checksum.last_mut().unwrap() ^= 1;
    for (damage, cause) in [
        (container(2, 48, &bad_checksum), "compressed data are damaged"),
        (container(7, 48, &numbered(9)), "unknown kind of compression"),
        (vec![0xFF; 40], "no object starts here"),
        (plain(&[0xFF; 40]), "no object starts here"),
        (plain(&base_header(32, 1, 0, 1)), "no object starts here"),
        (plain(&object(1, NANOSECONDS, 0, &[1, 0, 0, 8])), "lengths do not suit"),
        (plain(&wide_fd(0x1000, 65, 0, &[0; 68])), "lengths do not suit"),
    ] {
        let log = file(0, &[packed(&numbered(1)), damage, packed(&numbered(2))].concat());
        let outcome = read(&log, Blf);
        assert_eq!(outcome.frames, numbered_lines([1]));
        assert!(
            outcome.error.starts_with("object 2: ") && outcome.error.contains(cause),
            "{}",
            outcome.error
        );
        let outcome = read_skipping_bad(&log, Blf);
        assert_eq!((outcome.frames, outcome.skipped.bad), (numbered_lines([1, 2]), 1), "{cause}");
    }
}

#[test]
fn a_block_over_the_limit_is_refused_whatever_it_claims() {
    for block in [
        container(2, 48, &zlib(&vec![0; MAX_BLOCK_BYTES + 1])),
        container(2, MAX_BLOCK_BYTES + 1, &zlib(&numbered(1))),
        base_header(16, 1, u32::MAX as usize, 10),
        plain(&base_header(32, 1, u32::MAX as usize, 1)),
    ] {
        let error = read_skipping_bad(file(0, &block), Blf).error;
        assert!(error.contains("over the limit of 16 MiB"), "{error}");
    }
}

#[test]
fn a_zlib_stream_may_lack_its_checksum() {
    let stream = zlib(&numbered(1));
    assert_eq!(frames(file(1, &container(2, 48, &stream[..stream.len() - 4])), Blf), numbered_lines([1]));
}
