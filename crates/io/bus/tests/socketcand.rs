//! The records, in the shapes that socketcand, python-can and SavvyCAN write them.

use std::time::Duration;

use acnet_bus::Received;
use acnet_bus::socketcand::{Command, Garbage, Records, parse_frame, write_frame, write_send};
use acnet_can::{Frame, Id, candump};
use proptest::prelude::*;

fn split(stream: &[u8], read_size: usize) -> Result<Vec<String>, Garbage> {
    let (mut records, mut found) = (Records::default(), Vec::new());
    for read in stream.chunks(read_size) {
        records.space()[..read.len()].copy_from_slice(read);
        records.filled(read.len());
        while let Some(record) = records.pop()? {
            found.push(record.to_owned());
        }
    }
    Ok(found)
}

fn sent(record: &str) -> Option<String> {
    match Command::parse(record)? {
        Command::Send(frame) => Some(frame.to_string()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_client_s_way_of_sending_is_read() {
    for (record, frame) in [
        ("send 123 2 1a 2", "123#1A02"),
        ("send 123 0 ", "123#"),
        ("send 5 1 FF", "005#FF"),
        ("send 00000123 0", "00000123#"),
        ("send 80000123 0", "00000123#"),
        ("send 1abcd 0", "0001ABCD#"),
        // SavvyCAN, as built with Qt 5 and with Qt 6.
        ("send 35d 3 ffffffffffffffa1 7f ffffffffffffff80", "35D#A17F80"),
        ("send 35d 3 -5f 7f -80", "35D#A17F80"),
        ("send ffffffff80000123 1 ffffffffffffffff", "00000123#FF"),
        ("send -7ffffedd 1 -1", "00000123#FF"),
        // What else scanf's %hhx takes.
        ("send 0x123 2 0xA1 1FF", "123#A1FF"),
    ] {
        assert_eq!(sent(record).as_deref(), Some(frame));
    }
    for record in ["send", "send 123", "send 123 2 1", "send 123 1 1 2", "send 123 1 g", "send 123 9"] {
        assert_eq!(sent(record), None, "{record}");
    }
}

#[test]
fn remote_and_fd_frames_are_told_by_their_shape() {
    let (a1, savvycan_a1) = ("a1 ", "ffffffffffffffa1 ");
    for (record, frame) in [
        ("< send 123 4  >".to_owned(), "123#R4".to_owned()),
        ("< send 40000123 0 >".to_owned(), "00000123#R".to_owned()),
        (format!("< send 123 C {}>", a1.repeat(12)), format!("123##0{}", "A1".repeat(12))),
        (format!("< send 123 20 {}>", a1.repeat(32)), format!("123##0{}", "A1".repeat(32))),
        (format!("< send 123 20 {}>", a1.repeat(20)), format!("123##0{}", "A1".repeat(20))),
        (format!("< send 123 64 {}>", savvycan_a1.repeat(64)), format!("123##0{}", "A1".repeat(64))),
    ] {
        assert_eq!(sent(&split(record.as_bytes(), 7).unwrap()[0]), Some(frame), "{record}");
    }
    assert_eq!(Command::parse("send 20000004 0"), Some(Command::SendErrorFrame));
    for record in [&format!("send 123 12 {}", a1.repeat(13)), "fdsend 123 00 2 1", "rtrsend 123 9"] {
        assert_eq!(sent(record), None, "{record}");
    }
}

/// Those for CAN FD are in the format of socketcand's `state_raw.c`.
#[test]
fn remote_and_fd_frames_have_records_of_their_own() {
    for (frame, expected) in [
        ("023##1A102", "< fdsend 023 01 2 A1 02 >< fdframe 023 01 23.004242 A102 >"),
        ("00000023##2", "< fdsend 00000023 02 0 >< fdframe 00000023 02 23.004242  >"),
        ("023#R3", "< rtrsend 023 3 >< rtrframe 023 3 23.004242  >"),
    ] {
        let frame = candump::parse_frame(frame).unwrap();
        let (received, mut out) = (Received { frame, time: Duration::from_micros(23_004_242) }, Vec::new());
        write_send(&mut out, &frame);
        write_frame(&mut out, &received);
        assert_eq!(String::from_utf8(out).unwrap(), expected);
        let records = split(expected.as_bytes(), 7).unwrap();
        assert_eq!(Command::parse(&records[0]), Some(Command::Send(frame)));
        assert_eq!(parse_frame(&records[1]), Some(received));
    }
}

#[test]
fn frames_are_written_as_python_can_needs_them() {
    let mut out = Vec::new();
    for (id, data) in [(Id::standard(0x23), &[0x1A, 0x02][..]), (Id::extended(0x23), &[])] {
        let frame = Frame::new(id.unwrap(), data).unwrap();
        write_frame(&mut out, &Received { frame, time: Duration::from_micros(23_004_242) });
    }
    assert_eq!(out, b"< frame 023 23.004242 1A02 >< frame 00000023 23.004242  >");
}

#[test]
fn garbage_is_told_from_records() {
    assert_eq!(split(b"\r\n< echo >\n<rawmode>< op", 3), Ok(vec!["echo".into(), "rawmode".into()]));
    assert_eq!(split(b"POST / HTTP/1.1", 99), Err(Garbage::NotARecord));
    assert_eq!(split(&[b'<'; 256], 1), Err(Garbage::TooLong));
    assert_eq!(split(format!("<{}", "f".repeat(2000)).as_bytes(), 99), Err(Garbage::TooLong));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn frames_survive_any_split(raw in 0..0x1000u32, len in 0..=8usize, payload: u64, read_size in 1..99usize) {
        let frame = Frame::from_payload(Id::standard(raw).or(Id::extended(raw - raw.min(0x800))).unwrap(), len, payload);
        let received = Received { frame, time: Duration::from_micros(payload >> 8) };
        let mut stream = Vec::new();
        write_send(&mut stream, &frame);
        write_frame(&mut stream, &received);
        let records = split(&stream, read_size).unwrap();
        prop_assert_eq!(Command::parse(&records[0]), Some(Command::Send(frame)));
        prop_assert_eq!(parse_frame(&records[1]), Some(received));
    }
}
