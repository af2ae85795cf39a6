//! Names a file that is not in the format that was expected.

use acnet_can::candump::parse_line;

use crate::{Format, ReadError, asc, blf, csv};

const UNPACK: &str = "unpack it first";
const CONVERT: &str = "convert it to candump, ASC, BLF, TRC or CSV";
const BY_PYTHON_CAN: &str = "`python -m can.logconvert` can convert its frames to a .log";
const BY_SAVVYCAN: &str = "SavvyCAN can convert it to its own CSV";
const RUN_AGAIN: &str = "`acnet run --frames` writes one";

/// How a file starts, what it then is, and what to do with it.
const BINARY_SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"MDF   ", "an MDF file (MF4)", BY_PYTHON_CAN),
    (b"UnFinM", "an MDF file (MF4) that is not finalised", BY_PYTHON_CAN),
    (b"SQLite", "an SQLite database", BY_PYTHON_CAN),
    (b"\xD4\xC3\xB2\xA1", "a pcap capture", CONVERT),
    (b"\xA1\xB2\xC3\xD4", "a pcap capture", CONVERT),
    (b"\x4D\x3C\xB2\xA1", "a pcap capture", CONVERT),
    (b"\xA1\xB2\x3C\x4D", "a pcap capture", CONVERT),
    (b"\x0A\x0D\x0D\x0A", "a pcapng capture", CONVERT),
    (b"PK\x03\x04", "a zip archive or a spreadsheet", UNPACK),
    (b"PK\x05\x06", "a zip archive", UNPACK),
    (b"7z\xBC\xAF", "a 7z archive", UNPACK),
    (b"Rar!\x1A", "a RAR archive", UNPACK),
    (b"\xFD7zXZ", "an xz file", UNPACK),
    (b"BZh", "a bzip2 file", UNPACK),
    (b"\x28\xB5\x2F\xFD", "a zstd file", UNPACK),
    (b"\x04\x22\x4D\x18", "an LZ4 file", UNPACK),
    (b"\x1F\x8B", "gzip inside gzip", UNPACK),
];
const TAR_SIGNATURE: (usize, &[u8]) = (257, b"ustar");

/// As above, for how a line starts, in lower case.
const TEXT_SIGNATURES: &[(&str, &str, &str)] = &[
    ("***busmaster", "a BusMaster log", BY_SAVVYCAN),
    ("kvaser memorator", "a Kvaser log", CONVERT),
    ("chn identifier", "a Kvaser log", BY_SAVVYCAN),
    ("ascii trace ixxat", "an IXXAT log", BY_SAVVYCAN),
    (";  can logger trace", "a CAN Logger trace", BY_SAVVYCAN),
    (";  savvycan can logger trace", "a CAN Logger trace", BY_SAVVYCAN),
    ("timestampepoch;", "a CANedge table", CONVERT),
    ("timestamp;type;id", "a CSS Electronics log", CONVERT),
    ("time,addr,bus,data", "a cabana table", BY_SAVVYCAN),
    ("time_s,id,frame,", "a table of labels from `acnet run --labels`", RUN_AGAIN),
    ("time_s,", "a table of values, as from `acnet run --csv`", RUN_AGAIN),
    ("version \"", "a DBC file", "give it to --dbc"),
    ("ns_ :", "a DBC file", "give it to --dbc"),
    ("bu_:", "a DBC file", "give it to --dbc"),
    ("bo_ ", "a DBC file", "give it to --dbc"),
    ("{\"", "JSON", CONVERT),
    ("<?xml", "XML", CONVERT),
    ("<!doctype html", "a web page", "download the raw file"),
    ("version https://git-lfs", "a pointer of Git LFS", "fetch the file with `git lfs pull`"),
];

/// By the first bytes of a file.
pub(crate) fn by_start(start: &[u8], expected: Format) -> Option<ReadError> {
    if start.starts_with(blf::FILE_SIGNATURE) {
        return other_format(Format::Blf, expected);
    }
    if start.get(TAR_SIGNATURE.0..).is_some_and(|rest| rest.starts_with(TAR_SIGNATURE.1)) {
        return Some(ReadError::Foreign { what: "a tar archive", advice: UNPACK });
    }
    if let [1..=127, 0, 1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, 0, 1..=127, ..] = start {
        return Some(ReadError::Foreign {
            what: "UTF-16 without a byte order mark",
            advice: "save it as UTF-8",
        });
    }
    match BINARY_SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature)) {
        Some(&(_, what, advice)) => Some(ReadError::Foreign { what, advice }),
        None if expected != Format::Blf || blf::FILE_SIGNATURE.starts_with(start) => None,
        None => {
            let text = String::from_utf8_lossy(start);
            let named =
                text.lines().find_map(|line| by_line(line.trim_start_matches('\u{FEFF}').trim(), expected));
            named.or(Some(ReadError::Foreign { what: "a file without BLF's signature", advice: CONVERT }))
        }
    }
}

/// By a trimmed line that could not be read, before the first that could.
pub(crate) fn by_line(line: &str, expected: Format) -> Option<ReadError> {
    // A log that was emptied while it was being written starts with zeros, and goes on as text.
    if line.trim_matches('\0').contains('\0') {
        return Some(ReadError::Foreign { what: "a binary file of an unknown format", advice: CONVERT });
    }
    let lower = line.to_ascii_lowercase();
    if let Some(&(_, what, advice)) = TEXT_SIGNATURES.iter().find(|(start, ..)| lower.starts_with(start)) {
        return Some(ReadError::Foreign { what, advice });
    }
    let found = if lower.starts_with(";$fileversion") || line.starts_with(";####") {
        Format::Trc
    } else if asc::is_header(&lower) {
        Format::Asc
    } else if csv::is_header(line) {
        Format::Csv
    } else if parse_line(line).is_ok() {
        Format::Candump
    } else {
        return None;
    };
    other_format(found, expected)
}

fn other_format(found: Format, expected: Format) -> Option<ReadError> {
    (found != expected).then_some(ReadError::OtherFormat { found, expected })
}
