use acnet_logs::Format::Asc;

use crate::{assert_bad_lines, frames, read};

#[test]
fn frames_are_picked_from_among_the_other_events() {
    let log = b"date Die M\xE4r 5 09:00:00.000 2024\r
base hex  timestamps absolute\r
internal events logged\r
// Pr\xFCfstand\r
Begin TriggerBlock Die M\xE4r 5 09:00:00.000 2024\r
   0.000000 Start der Messung\r
   0.010000 CAN 1 Status:chip status error active\r
   0.500000 1  Statistic: D 0 R 0 XD 0 XR 0 E 0 O 0 B 0.00%\r
   1.000000 1  35D             TxRq d 2 A1 00\r
   1.000250 1  35D             Tx   d 2 A1 00  Length = 130000 BitCount = 68 ID = 861\r
     1.1000 2  35Dx            Rx   d 0\r
   1.200000 1  7DF             Rx   r\r
   1.300000 1  7DF             Rx   r 3 Length = 90000 BitCount = 47 ID = 2015\r
   1.400000 1  1               Rx   d F 01 02 03 04 05 06 07 08\r
   1.500000 1  18DAF110        Rx   d 1 0f\r
   1.600000 1  ErrorFrame ECC: 10100010\r
   1.700000 L1 2d              Rx     2 00 f0  checksum = 70\r
   1.800000 CANXL   1 Rx   XLFF   984438   4656  123 e0 0 1 1 00 00000000 11\r
End TriggerBlock\r
";
    let outcome = read(log, Asc);
    let expected = [
        "1.000250 can0 35D#A100",
        "1.100000 can1 0000035D#",
        "1.200000 can0 7DF#R",
        "1.300000 can0 7DF#R3",
        "1.400000 can0 001#0102030405060708",
        "1.500000 can0 18DAF110#0F",
    ];
    assert_eq!((outcome.frames, outcome.error.as_str()), (expected.map(String::from).into(), ""));
    let skipped = outcome.skipped;
    assert_eq!((skipped.error_frames, skipped.can_xl_frames, skipped.other_events), (1, 1, 5));
}

#[test]
fn other_programs_have_their_own_words() {
    let outcome = read("no internal event logging\n1.0 1 0x35D Rx d 1 A1\n1.1 1 35D TxErr d 1 A1\n", Asc);
    assert_eq!((outcome.frames, outcome.skipped.error_frames), (vec!["1.000000 can0 35D#A1".to_owned()], 1));
}

#[test]
fn a_name_stands_for_the_identifier_at_the_end_of_its_line() {
    for (name, id, frame) in [("BodyRequests", "861", "35D#A1"), ("ACC", "861x", "0000035D#A1")] {
        let line = format!("1.0 1 {name} Rx d 1 A1  Length = 0 BitCount = 0 ID = {id}");
        assert_eq!(frames(line, Asc), [format!("1.000000 can0 {frame}")]);
    }
}

#[test]
fn the_flags_of_a_canfd_line_tell_its_kind() {
    for (fields, frame) in [
        ("35D  1 0 2  2 A1 00  0 0 3000 0", "35D##1A100"),
        (
            "35Dx Body 0 1 9 12 01 02 03 04 05 06 07 08 09 0a 0b 0c 0 0 5000",
            "0000035D##20102030405060708090A0B0C",
        ),
        ("35D  0 0 0  0  0 0 1000 0", "35D##0"),
        ("35D  0 0 1  1 A1", "35D##0A1"),
        ("35D  0 0 1  1 A1  0 0 200000 0", "35D#A1"),
        ("35D  0 0 0  0  0 0 10 0", "35D#R"),
        ("35D  0 0 5  0  0 0 200050 0", "35D#R5"),
    ] {
        assert_eq!(frames(format!("2.5 CANFD 3 Rx {fields}"), Asc), [format!("2.500000 can2 {frame}")]);
    }
}

#[test]
fn the_header_sets_the_base_and_how_times_count() {
    let log = "base dec  timestamps relative
        0.5 1 861 Rx d 2 161 10
        0.25 1 ErrorFrame
        0.25 1 Statistic: D 1
        0.1 CANFD 1 Rx 640x 1 0 1 1 255 0 0 3000
        base hex  timestamps absolute
        0.1 1 640 Rx d 1 10";
    assert_eq!(
        frames(log, Asc),
        ["0.500000 can0 35D#A10A", "1.100000 can0 00000280##1FF", "0.100000 can0 640#10"]
    );
}

#[test]
fn a_damaged_frame_is_not_taken_for_another_event() {
    assert_bad_lines(
        Asc,
        "base hex  timestamps absolute\n",
        "1.0 1 35D Rx d 1 A1",
        &[
            ("1.0 1 35D Rx d 2 A1", "2 bytes in hex"),
            ("1.0 1 35D Rx d 2 A1 Length = 0", "2 bytes in hex"),
            ("1.0 1 35D Rx d 1 100", "1 bytes in hex"),
            ("1.0 1 35D Rx", "d for data"),
            ("1.0 1 35D", "Rx or Tx"),
            ("1.0", "an event"),
            ("1.0 1 Body Rx d 1 A1", "an identifier"),
            ("1.0 1 20000000x Rx d 1 A1", "an identifier"),
            ("1.0 CAN1 35D Rx d 1 A1", "a channel's number"),
            ("1,0 1 35D Rx d 1 A1", "a line such as"),
            ("1.0 CANFD 1 Rx 35D 0 0 f 65 00", "up to 64 bytes"),
            ("1.0 CANFD 1 Rx 35D 0 2 1 1 00", "0 or 1"),
            ("5000000000.0 1 35D Rx d 0", "the year 2100"),
            ("// note\r1.0 1 35D Rx d 0", "CR alone"),
        ],
    );
}
