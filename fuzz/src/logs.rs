//! The readers of logs.

use std::io::{self, Cursor, Read};
use std::time::Duration;

use acnet_can::candump::{ScreenFormat, parse_frame, write_log};
use acnet_can::{Bus, FdFlags, Frame, Kind};
use acnet_logs::{Format, OutputFormat, ReadError, Reader, Writer};

type Row = (Option<Duration>, String, Frame);

/// Its frames also read back from the screen format.
pub fn candump(log: &[u8]) -> usize {
    let _ = str::from_utf8(log).map(parse_frame);
    let rows = checked(log, Format::Candump);
    for (.., frame) in &rows {
        let mut text = Vec::new();
        ScreenFormat::default().write(&mut text, "vcan0", frame).unwrap();
        assert_eq!(read(&text[..], Format::Candump)[0].2, without_fd_flags(*frame));
    }
    rows.len()
}

pub fn asc(log: &[u8]) -> usize {
    reads_back(&checked(log, Format::Asc), OutputFormat::Asc, Format::Asc)
}

pub fn blf(log: &[u8]) -> usize {
    reads_back(&checked(log, Format::Blf), OutputFormat::Blf, Format::Blf)
}

pub fn csv(log: &[u8]) -> usize {
    checked(log, Format::Csv).len()
}

pub fn trc(log: &[u8]) -> usize {
    checked(log, Format::Trc).len()
}

/// The rows of a log, each of which must read back as the candump line that `decode` prints.
fn checked(log: &[u8], format: Format) -> Vec<Row> {
    let rows = read(log, format);
    let mut text = Vec::new();
    for (time, interface, frame) in &rows {
        write_log(&mut text, time.unwrap_or_default(), interface, frame).unwrap();
    }
    let in_micros =
        |(time, interface, frame): &Row| (time.unwrap_or_default().as_micros(), interface.clone(), *frame);
    assert!(read(&text[..], Format::Candump).iter().map(in_micros).eq(rows.iter().map(in_micros)));
    rows
}

fn reads_back(rows: &[Row], output: OutputFormat, format: Format) -> usize {
    let frames = rows.iter().map(|row| row.2);
    let write = || -> io::Result<_> {
        let mut writer = Writer::begin(output, Cursor::new(Vec::new()))?;
        frames.clone().try_for_each(|frame| writer.write(Duration::ZERO, Bus::Vehicle, &frame))?;
        Ok(writer.finish()?.into_inner())
    };
    assert!(read(&write().unwrap()[..], format).into_iter().map(|row| row.2).eq(frames));
    rows.len()
}

/// It goes on past bad lines. No message may upset a terminal.
fn read(log: impl Read, format: Format) -> Vec<Row> {
    let Ok(mut reader) = Reader::open(log, format) else { return Vec::new() };
    let mut rows = Vec::new();
    while let Some(record) = reader.next_record().transpose() {
        match record {
            Ok(record) => rows.push((record.time, record.interface.to_owned(), record.frame)),
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                if !matches!(error, ReadError::Bad { .. }) {
                    break;
                }
            }
        }
    }
    rows
}

/// The screen format does not show them.
fn without_fd_flags(frame: Frame) -> Frame {
    match frame.kind() {
        Kind::Fd(_) => Frame::fd(frame.id(), FdFlags::default(), frame.data()).unwrap(),
        _ => frame,
    }
}
