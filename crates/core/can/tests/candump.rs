//! The sample lines are in the shapes that can-utils and python-can write.

use std::time::Duration;

use acnet_can::candump::{ScreenFormat, parse_frame, write_log};
use acnet_can::{Frame, Id};

fn sample() -> Frame {
    Frame::new(Id::standard(0x35D).unwrap(), &[0xA1, 0x0F]).unwrap()
}

#[test]
fn cansend_notation() {
    for text in ["35D#A10F", "35d#a10f", "35D#A1.0F", " 35D#A10F "] {
        assert_eq!(parse_frame(text), Ok(sample()), "{text}");
    }
    assert_eq!(parse_frame("0000035D#").ok(), Frame::new(Id::extended(0x35D).unwrap(), &[]));
    assert_eq!(parse_frame("123#1122334455667788_E"), parse_frame("123#1122334455667788"));
    for (text, cause) in [
        ("35D", "ID#DATA"),
        ("5D#00", "3 hex digits"),
        ("800#00", "up to 7FF"),
        ("+5D#00", "3 hex digits"),
        ("35D#A", "pairs of hex digits"),
        ("35D#é", "pairs of hex digits"),
        ("35D#112233445566778899", "not 9"),
        ("35D#R9", "R0 to R8"),
        ("35D#R00", "R0 to R8"),
        ("35D##", "a digit of CAN FD flags"),
        ("35D##é", "a digit of CAN FD flags"),
        ("35D##A1", "pairs of hex digits"),
        (&format!("35D##0{}", "00".repeat(65)), "over 64 bytes"),
        ("20000004#0004000000000000", "error frame"),
    ] {
        let message = parse_frame(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn lines_are_written_as_candump_writes_them() {
    let empty = parse_frame("12345678#").unwrap();
    let (mut out, mut screen) = (Vec::new(), ScreenFormat::default());
    write_log(&mut out, Duration::new(12, 345_678_999), "vcan0", &sample()).unwrap();
    write_log(&mut out, Duration::from_secs(1_700_000_000), "vcan1", &empty).unwrap();
    for frame in [sample(), empty, sample()] {
        screen.write(&mut out, "vcan0", &frame).unwrap();
    }
    let expected = [
        "(0000000012.345678) vcan0 35D#A10F\n",
        "(1700000000.000000) vcan1 12345678#\n",
        "  vcan0  35D   [2]  A1 0F\n",
        "  vcan0  12345678   [0] \n",
        "  vcan0       35D   [2]  A1 0F\n",
    ];
    assert_eq!(String::from_utf8(out).unwrap(), expected.concat());
}
