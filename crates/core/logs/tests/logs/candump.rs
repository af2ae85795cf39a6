//! The sample lines are in the shapes that can-utils and python-can write.

use std::time::Duration;

use acnet_can::candump::{ScreenFormat, write_log};
use acnet_can::{FdFlags, Frame, Id};
use acnet_logs::{Format, Reader};
use proptest::prelude::*;

type Row = (Option<Duration>, String, Frame);

/// With the count of error frames.
fn read(log: impl AsRef<[u8]>) -> Result<(Vec<Row>, u64), String> {
    let mut reader = Reader::open(log.as_ref(), Format::Candump).unwrap();
    let mut rows = Vec::new();
    while let Some(record) = reader.next_record().map_err(|error| error.to_string())? {
        rows.push((record.time, record.interface.to_owned(), record.frame));
    }
    Ok((rows, reader.skipped().error_frames))
}

fn sample() -> Frame {
    Frame::new(Id::standard(0x35D).unwrap(), &[0xA1, 0x0F]).unwrap()
}

#[test]
fn every_way_of_saving_a_line_reads_the_same() {
    let time = Some(Duration::from_millis(12_500));
    for (log, time) in [
        ("(0000000012.500000) can3 35D#A10F\n", time),
        ("(12.5) can3 35d#a10f", time),
        ("(12.500000000000) can3 35D#A10F R\n", time),
        ("\u{FEFF}(12.50)\tcan3   35D#A10F T \r\n\r\n", time),
        ("# bench 2\n\n(12.5) can3 35D#A10F\n", time),
        ("(12) can3 35D#A10F\n", Some(Duration::from_secs(12))),
        ("  can3  35D   [2]  A1 0F\n", None),
        (" (012.500000)  can3       35D   [2]  A1 0F                     '. '\n", time),
        (" (1970-01-01 00:00:12.500000)  can3  RX - -  35D   [2]  A1 0F\n", time),
    ] {
        assert_eq!(read(log), Ok((vec![(time, "can3".into(), sample())], 0)), "{log}");
    }
}

#[test]
fn remote_and_fd_frames_are_read_in_every_form() {
    let id = sample().id();
    let fd = |switches_bit_rate, is_error_passive, data: &[u8]| {
        Frame::fd(id, FdFlags { switches_bit_rate, is_error_passive }, data)
    };
    for (line, frame) in [
        ("35D#R", Frame::remote(id, 0)),
        ("35D#r3 R", Frame::remote(id, 3)),
        ("35D#R8_E", Frame::remote(id, 8)),
        ("35D   [3]  remote request", Frame::remote(id, 3)),
        ("35D##0", fd(false, false, &[])),
        ("35D##1A1.0F", fd(true, false, &[0xA1, 0x0F])),
        // Since Linux 6.1, candump also shows the bit that marks a frame as CAN FD.
        ("35D##6A1", fd(false, true, &[0xA1])),
        // cansend pads it in the same way.
        ("35D##0010203040506070809", fd(false, false, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0])),
        ("35D  [02]  A1 0F", fd(false, false, &[0xA1, 0x0F])),
        ("TX B -  35D  [01]  A1", fd(true, false, &[0xA1])),
        ("RX - E  35D  [01]  A1   '.'", fd(false, true, &[0xA1])),
    ] {
        assert_eq!(
            read(format!("can3 {line}")),
            Ok((vec![(None, "can3".into(), frame.unwrap())], 0)),
            "{line}"
        );
    }
}

#[test]
fn error_frames_are_counted() {
    let log = "(1.9) vcan0 20000004#0004000000000000\n\
        vcan0  20000004   [8]  00 04 00 00 00 00 00 00   ERRORFRAME\n\tcontroller-problem{rx-error-warning}\n\
        \tvcan0 35D#A10F\n";
    assert_eq!(read(log), Ok((vec![(None, "vcan0".into(), sample())], 2)));
}

#[test]
fn a_broken_line_is_named_by_its_number() {
    for (line, cause) in [
        (&b"(1,5) vcan0 123#00"[..], "time in seconds"),
        (b"(1700000000000) vcan0 123#00", "before the year 2100"),
        (b"(4220-01-02 03:04:05.600000) vcan0 123 [0]", "before the year 2100"),
        (b"(1.5 vcan0 123#00", "a line such as"),
        (b"(1.5) vcan0", "a line such as"),
        (b"(1.5) vcan0 123#00 11", "end of the line"),
        (b"vcan0 123 [2] 00", "2 bytes in hex"),
        (b"vcan0 123 [1] 00 11", "after 1 bytes"),
        (b"vcan0 123 [9] 00", "a length"),
        (b"vcan0 123 [65] 00", "a length"),
        (b"vcan0 123 [02] remote request", "2 bytes in hex"),
        (b"vcan0 \x1b[2J#00", "\\u{1b}[2J"),
        (b"# bench 2\r(1.5) vcan0 123#00\r", "CR alone"),
        (b"  \x1b[1m\x1b[34mvcan0\x1b[0m  123   [0] ", "candump -c"),
        (b"\xFF\xFE(\0", "binary data"),
        (b"can\xB0 123#00", "not UTF-8"),
        (&[b'0'; 70_000], "longer than 64 KiB"),
    ] {
        let message = read([b"(1.0) vcan0 123#00\n\n", line].concat()).unwrap_err();
        assert!(message.starts_with("line 3: ") && message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_is_written_reads_back(raw in 0..0x1000u32, len in 0..=8usize, payload: u64, micros in 0..1u64 << 51) {
        let id = Id::standard(raw).or(Id::extended(raw << 17)).unwrap();
        let (frame, time) = (Frame::from_payload(id, len, payload), Duration::from_micros(micros));
        let mut log = Vec::new();
        write_log(&mut log, time, "vcan0", &frame).unwrap();
        ScreenFormat::default().write(&mut log, "vcan1", &frame).unwrap();
        prop_assert_eq!(read(log).unwrap().0, [(Some(time), "vcan0".into(), frame), (None, "vcan1".into(), frame)]);
    }

    #[test]
    fn no_line_panics(line in r"(\([0-9.é-]{0,12}\))? c [0-9A]{3}(#[#R_.0-9é]{0,20}| [\[{][0-9]{1,2}[\]}]( [^\x00]{2}){0,9})") {
        prop_assert!(read(line).map_or_else(|message| message.starts_with("line 1: "), |(rows, _)| rows.len() <= 1));
    }
}
