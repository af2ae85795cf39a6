//! Each format, on examples in the shapes that its makers' programs write. `tests/test_log_formats.py`
//! compares the readers and writers with python-can and can-utils.

mod asc;
mod blf;
mod candump;
mod csv;
mod files;
mod trc;
mod written;

use acnet_logs::{Format, Reader, Skipped};

/// What a log held.
#[derive(Debug, Default)]
struct Outcome {
    /// Each as `SECONDS INTERFACE FRAME`.
    frames: Vec<String>,
    skipped: Skipped,
    /// Empty if it was read to its end.
    error: String,
}

fn read(log: impl AsRef<[u8]>, format: Format) -> Outcome {
    read_with(log.as_ref(), format, |_| {})
}

fn read_skipping_bad(log: impl AsRef<[u8]>, format: Format) -> Outcome {
    read_with(log.as_ref(), format, |reader| reader.skip_bad())
}

fn read_with(log: &[u8], format: Format, set_up: fn(&mut Reader)) -> Outcome {
    let mut outcome = Outcome::default();
    let end = Reader::open(log, format).and_then(|mut reader| {
        set_up(&mut reader);
        while let Some(it) = reader.next_record()? {
            let time = it.time.unwrap_or_default();
            let (seconds, micros) = (time.as_secs(), time.subsec_micros());
            outcome.frames.push(format!("{seconds}.{micros:06} {} {}", it.interface, it.frame));
        }
        Ok(reader.skipped().clone())
    });
    match end {
        Ok(skipped) => outcome.skipped = skipped,
        Err(error) => outcome.error = error.to_string(),
    }
    outcome
}

/// The frames of a log that must read to its end.
#[track_caller]
fn frames(log: impl AsRef<[u8]>, format: Format) -> Vec<String> {
    let outcome = read(log, format);
    assert_eq!(outcome.error, "");
    outcome.frames
}

/// Each line is put between two that are `good`. It must stop the reader, unless that skips it.
#[track_caller]
fn assert_bad_lines(format: Format, header: &str, good: &str, lines_and_causes: &[(&str, &str)]) {
    let place = format!("line {}: ", header.lines().count() + 2);
    for (line, cause) in lines_and_causes {
        let log = format!("{header}{good}\n{line}\n{good}\n");
        let Outcome { frames, error, .. } = read(&log, format);
        assert!(frames.len() == 1 && error.starts_with(&place) && error.contains(cause), "{line}: {error}");
        let Outcome { frames, skipped, .. } = read_skipping_bad(&log, format);
        assert_eq!((frames.len(), skipped.bad), (2, 1), "{line}");
    }
}
