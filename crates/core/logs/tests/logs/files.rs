//! What all formats share: names, packing, and files that are something else.

use std::io::Write;
use std::path::Path;

use acnet_logs::Format::{self, Asc, Blf, Candump, Csv, Trc};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{assert_bad_lines, frames, read, read_skipping_bad, read_with};

const FORMATS: [Format; 5] = [Candump, Asc, Blf, Trc, Csv];
const LINE: &str = "(1.0) can0 35D#A1\n";
const FRAME: &str = "1.000000 can0 35D#A1";

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_extension_names_the_format() {
    let names = ["a.b.ASC", "a.Blf.GZ", "a.trc", "a.csv.gz", "a.gz", "a.txt", "asc", "a.asc/b", "-"];
    let formats = [Asc, Blf, Trc, Csv, Candump, Candump, Candump, Candump, Candump];
    assert_eq!(names.map(|name| Format::of_path(Path::new(name))), formats);
}

#[test]
fn gzip_of_several_members_and_utf_16_are_unpacked() {
    assert_eq!(frames([gzip(&LINE[..3]), gzip(&LINE[3..]), gzip(LINE)].concat(), Candump), [FRAME; 2]);
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let text: Vec<_> = format!("\u{FEFF}{LINE}").encode_utf16().flat_map(to_bytes).collect();
        assert_eq!(frames(&text, Candump), [FRAME]);
        assert_eq!(frames(gzip(&text), Candump), [FRAME]);
        assert!(read(&text[2..], Candump).error.contains("UTF-16"));
    }
}

#[test]
fn a_cut_gzip_file_gives_its_whole_lines_and_then_an_error() {
    // Stored as it is, the text starts at byte 15.
    let whole = gzip(LINE.repeat(3));
    for len in 2..whole.len() {
        let outcome = read_skipping_bad(&whole[..len], Candump);
        assert_eq!(outcome.frames, vec![FRAME; (len.saturating_sub(15) / LINE.len()).min(3)], "{len}");
        assert!(outcome.error.contains("cut off"), "{len}: {}", outcome.error);
    }
    let mut damaged = whole;
    damaged[16] = b'2';
    assert!(read(damaged, Candump).error.contains("gzip data are damaged"));
}

#[test]
fn a_foreign_file_is_named_under_any_extension_even_when_bad_lines_are_skipped() {
    for (start, name) in [
        (&b"MDF     4.10    "[..], "MF4"),
        (b"SQLite format 3\0", "SQLite"),
        (b"\xD4\xC3\xB2\xA1\x02\0\x04\0", "pcap"),
        (b"\n\r\r\n\x1C\0\0\0", "pcapng"),
        (b"PK\x03\x04\x14\0", "zip"),
        (b"\xFD7zXZ\0", "xz"),
        (b"BZh91AY&SY", "bzip2"),
        (b"\x28\xB5\x2F\xFD\x04\x58", "zstd"),
        (&gzip(b"MDF     4.10    "), "MF4"),
        (b"***BUSMASTER Ver 3.2.2***\r\n***PROTOCOL CAN***\r\n", "BusMaster"),
        (b"\n      Kvaser Memorator Log\n      ====\n", "Kvaser"),
        (b"\x7FELF\x02\0\0\r\x03\n{\"\n", "binary file"),
        (b"time_s,plant.cabin_c\n0.0,35\n", "--csv"),
        (b"time_s,id,frame,sender,label,faults,attack\n", "--labels"),
        (b"VERSION \"\"\n\nNS_ :\n", "DBC"),
    ] {
        for format in FORMATS {
            for error in [read(start, format).error, read_skipping_bad(start, format).error] {
                assert!(
                    error.contains(name) && error.contains("does not read"),
                    "{name} as {format}: {error}"
                );
            }
        }
    }
}

#[test]
fn a_known_format_under_another_name_is_named() {
    for (log, found) in [
        (LINE, Candump),
        ("date Mon Jan 1 10:00:00.000 am 2024\n", Asc),
        ("LOGG\u{0}\0\0\0", Blf),
        (";$FILEVERSION=1.1\n", Trc),
        ("timestamp,arbitration_id,extended,remote,error,dlc,data\n", Csv),
    ] {
        for expected in FORMATS.into_iter().filter(|&format| format != found) {
            for error in [read(log, expected).error, read_skipping_bad(log, expected).error] {
                assert_eq!(error, format!("this is {found}, and not {expected}"));
            }
        }
    }
}

#[test]
fn skipping_every_line_is_an_error_but_an_empty_log_is_none() {
    for format in [Candump, Asc, Trc, Csv] {
        assert!(read_skipping_bad("dear diary\n", format).error.starts_with("nothing in it reads as"));
        assert_eq!(frames("\n", format), [""; 0]);
    }
    let outcome = read_skipping_bad(format!("date is 12:00\n{LINE}"), Candump);
    assert_eq!((outcome.frames.len(), outcome.skipped.bad), (1, 1));
}

#[test]
fn half_a_byte_at_the_end_of_a_file_is_not_taken_for_a_whole_one() {
    for (log, format) in [("1.0 1 35D Rx d 2 A1 0", Asc), ("1) 1000 035D 2 A1 0", Trc)] {
        assert_eq!(read(log, format).error, "line 1: the file ends in the middle of a byte");
        assert_eq!(frames(format!("{log}F"), format), ["1.000000 can0 35D#A10F"]);
        assert_eq!(frames(format!("{log}\n"), format), ["1.000000 can0 35D#A100"]);
    }
}

#[test]
fn a_line_that_is_too_long_counts_once() {
    assert_bad_lines(Candump, "", LINE.trim(), &[(&"x".repeat(200_000), "longer than 64 KiB")]);
}

#[test]
fn can_xl_frames_are_counted_and_their_relative_times_too() {
    let log = format!(
        "{LINE}(0.1) can0 00123#80:00:00000000#{}\n(0.2) can0 123 [0002] (00|80:00:00000000) 11 22\n\
        (0.3) can0 20000004#0004000000000000\n{LINE}",
        "AB".repeat(2048)
    );
    let outcome = read_with(log.as_bytes(), Candump, |reader| reader.take_times_as_relative());
    assert_eq!(outcome.frames, [FRAME, "2.600000 can0 35D#A1"]);
    assert_eq!((outcome.skipped.can_xl_frames, outcome.skipped.error_frames), (2, 1));
}
