//! What `dump` and `decode` share: a frame's message and signals, as text or as JSON.
//!
//! A log has millions of frames, so all is appended as bytes, with no `write!`.

use std::io::{self, Write};
use std::time::Duration;

use acnet_can::{Bus, Flaw, Frame, Kind};
use acnet_catalog::Dbcs;
use acnet_dbc::Number;
use acnet_settings::Settings;
use anyhow::Result;
use tracing::warn;

/// Those of `--dbc`, once their oddities have been told.
pub(crate) fn dbcs(settings: &Settings) -> Result<&'static Dbcs> {
    let dbcs = acnet_runner::read_dbcs(&settings.dbcs)?;
    dbcs.library().warnings().iter().for_each(|warning| warn!("{warning}"));
    Ok(dbcs)
}

#[inline(always)]
fn append<const N: usize>(text: &mut Vec<u8>, parts: [&str; N]) {
    parts.into_iter().for_each(|part| text.extend_from_slice(part.as_bytes()));
}

/// Adds the message's name and signals to the line that ends `text`. A frame that is no message gets none.
pub(crate) fn append_signals(text: &mut Vec<u8>, dbcs: &Dbcs, bus: Bus, frame: &Frame) -> io::Result<()> {
    let Some(layout) = dbcs.layout_of(bus, frame) else { return Ok(()) };
    let (message, (data, flaw)) = (layout.message, layout.read(frame));
    text.pop();
    append(text, [" :: ", &message.name]);
    if let Some(data) = &data {
        for (_, signal) in message.signals_in(data) {
            append(text, [" ", &signal.name, "="]);
            let raw = signal.raw(data);
            if let Some(name) = signal.name_of(raw) {
                append(text, [name]);
            } else {
                signal.short_number(raw).append_to(text);
                if !signal.unit.is_empty() {
                    append(text, [" ", &signal.unit]);
                }
            }
            text.push(b',');
        }
        text.pop_if(|last| *last == b',');
    }
    match flaw {
        None => text.write_all(b"\n"),
        Some(Flaw::WrongLength) => writeln!(text, " (wrong length: expected {} bytes)", message.len),
        Some(Flaw::BadChecksum) => writeln!(text, " (bad checksum)"),
    }
}

/// A frame, with when and where it was logged.
pub(crate) struct Logged<'a> {
    pub(crate) time: Option<Duration>,
    pub(crate) interface: &'a str,
    pub(crate) bus: Bus,
    pub(crate) frame: &'a Frame,
}

/// Adds a whole line. The names in a DBC need no escaping.
pub(crate) fn append_json(text: &mut Vec<u8>, dbcs: &Dbcs, logged: &Logged) -> io::Result<()> {
    let &Logged { time, interface, bus, frame } = logged;
    append(text, [r#"{"time_s":"#]);
    append_number(text, time.map(seconds));
    append(text, [r#","bus":""#, bus.name(), r#"","interface":"#]);
    serde_json::to_writer(&mut *text, interface)?;
    append_frame(text, frame)?;
    let Some(layout) = dbcs.layout_of(bus, frame) else {
        return text.write_all(b",\"message\":null,\"signals\":{}}\n");
    };
    let (message, (data, flaw)) = (layout.message, layout.read(frame));
    append(text, [r#","message":""#, &message.name, r#"","signals":{"#]);
    if let Some(data) = &data {
        for (_, signal) in message.signals_in(data) {
            append(text, ["\"", &signal.name, "\":"]);
            append_number(text, Some(signal.number(signal.raw(data))));
            text.push(b',');
        }
        text.pop_if(|last| *last == b',');
    }
    let ending = match flaw {
        None => "}",
        Some(Flaw::WrongLength) => r#"},"flaw":"wrong length""#,
        Some(Flaw::BadChecksum) => r#"},"flaw":"bad checksum""#,
    };
    append(text, [ending, "}\n"]);
    Ok(())
}

fn append_frame(text: &mut Vec<u8>, frame: &Frame) -> io::Result<()> {
    append(text, [r#","id":"#]);
    Number::Decimal { digits: frame.id().raw().into(), places: 0 }.append_to(text);
    append(text, [if frame.id().is_extended() { r#","extended":true"# } else { r#","extended":false"# }]);
    match frame.kind() {
        Kind::Data => {}
        Kind::Remote { len } => write!(text, r#","remote":true,"length":{len}"#)?,
        Kind::Fd(flags) => {
            write!(text, r#","fd":true,"brs":{},"esi":{}"#, flags.switches_bit_rate, flags.is_error_passive)?
        }
    }
    append(text, [r#","data":""#]);
    let hex_digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    frame.data().iter().for_each(|byte| text.extend_from_slice(&[byte >> 4, byte & 0xF].map(hex_digit)));
    text.write_all(b"\"")
}

/// JSON has no NaN and no infinity.
#[inline]
fn append_number(text: &mut Vec<u8>, number: Option<Number>) {
    match number.filter(|number| number.is_finite()) {
        Some(number) => number.append_to(text),
        None => append(text, ["null"]),
    }
}

fn seconds(time: Duration) -> Number {
    match time.subsec_nanos() % 1000 {
        0 => Number::Decimal { digits: time.as_micros() as i128, places: 6 },
        _ => Number::Decimal { digits: time.as_nanos() as i128, places: 9 },
    }
}
