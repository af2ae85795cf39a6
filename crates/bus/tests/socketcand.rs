//! The records, in the shapes that socketcand, python-can and SavvyCAN write them.

use std::time::Duration;

use acnet_bus::Received;
use acnet_bus::socketcand::{Command, Garbage, Records, parse_frame, write_frame, write_send};
use acnet_can::{Frame, Id};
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
    ] {
        assert_eq!(sent(record).as_deref(), Some(frame));
    }
    for record in ["send", "send 123", "send 123 2 1", "send 123 1 1 2", "send 123 1 100", "send 40000123 0"]
    {
        assert_eq!(sent(record), None, "{record}");
    }
    assert_eq!(sent("send 123 9 1 2 3 4 5 6 7 8 9"), None);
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
