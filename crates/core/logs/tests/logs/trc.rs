use acnet_logs::Format::Trc;

use crate::{assert_bad_lines, frames, read};

/// 45000.5 days after 1899-12-30 is 2023-03-15 12:00:00, or second 1678881600.
const START: &str = ";$STARTTIME=45000.5\n";

#[test]
fn every_version_has_its_own_columns() {
    for (version, line, interface) in [
        ("1.1", "1) 1500.2 Rx 035D 2 A1 00", "can0"),
        ("1.2", "1) 1500.200 2 Tx 035D 2 A1 00", "can1"),
        ("1.3", "1) 1500.200 3 Rx 035D - 2 A1 00", "can2"),
        ("2.0\n;$COLUMNS=N,O,T,I,d,l,D", "1 1500.200 DT 035D Rx 2 A1 00", "can0"),
        ("2.1\n;$COLUMNS=O,T,B,I,d,R,L,D", "1500.200 DT 2 035D Rx - 2 A1 00", "can1"),
        ("3.0\n;$COLUMNS=N,O,T,B,I,d,R,V,S,A,r,s,L,D", "1 1500.200 DT 1 35D Rx - - - - - - 2 A1 00", "can0"),
    ] {
        let log = format!(";$FILEVERSION={version}\n{START}{line}");
        assert_eq!(frames(log, Trc), [format!("1678881601.500200 {interface} 35D#A100")], "{version}");
    }
}

#[test]
fn version_1_0_has_no_date_and_no_types() {
    let log = ";#####\n1) 15 0000035D 1 A1\n2) 16 FFFFFFFF 4 00 00 00 08 BUSHEAVY\n3) 17 0004 4 ERROR 00 19 08 08\n\
        4) 18 07DF 3 RTR";
    let outcome = read(log, Trc);
    assert_eq!(outcome.frames, ["0.015000 can0 0000035D#A1", "0.018000 can0 7DF#R3"]);
    assert_eq!((outcome.skipped.error_frames, outcome.skipped.other_events), (1, 1));
}

#[test]
fn the_type_tells_the_kind_of_frame() {
    let log = ";$FILEVERSION=2.1\n;$STARTTIME=0\n;$COLUMNS=N,O,T,B,I,d,R,L,D
        1 1 FD 1 0123 Rx - 9 01 02 03 04 05 06 07 08 09 0A 0B 0C
        2 2 FB 1 0123 Rx - 0
        3 3 FE 1 0123 Rx - 1 01
        4 4 BI 1 0123 Rx - 1 01
        5 5 RR 1 0123 Rx - 8
        6 6 DT 1 0123 Rx - 15 01 02 03 04 05 06 07 08
        7 7 ER 1 - Rx - 5 04 00 02 00 00
        8 8 ST 1 - Rx - 4 00 00 00 08
        9 9 EV 1 door opened
        10 10 XL 1 123 Rx - 00 03 00000456 0 0 0 11";
    let outcome = read(log, Trc);
    let expected = [
        "0.001000 can0 123##00102030405060708090A0B0C",
        "0.002000 can0 123##1",
        "0.003000 can0 123##201",
        "0.004000 can0 123##301",
        "0.005000 can0 123#R8",
        "0.006000 can0 123#0102030405060708",
    ];
    assert_eq!(outcome.frames, expected);
    let skipped = outcome.skipped;
    assert_eq!((skipped.error_frames, skipped.can_xl_frames, skipped.other_events), (1, 1, 2));
}

#[test]
fn a_broken_line_is_named() {
    assert_bad_lines(
        Trc,
        ";$FILEVERSION=1.1\n",
        "1) 1.0 Rx 035D 1 A1",
        &[
            ("1) 1.0 Rx 035D 2 A1", "2 bytes in hex"),
            ("1) 1.0 Rx 035D 9 01 02 03 04 05 06 07 08 09", "after 8 bytes"),
            ("1) 1.0 Rx 035D", "length"),
            ("1) 1.0 Rx 03G5 0", "an identifier"),
            ("1) 1.0 Pub 035D 0", "a type of message"),
            ("1) 1.0", "an identifier"),
            ("1) 1,0 Rx 035D 0", "milliseconds"),
            (";$FILEVERSION=4.0", "a version"),
            (";$STARTTIME=noon", "a start time"),
        ],
    );
}
