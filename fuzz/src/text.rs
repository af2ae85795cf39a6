//! The parsers of text.

use acnet_bus::socketcand::{Command, Garbage, Records, parse_frame, write_frame, write_send};
use acnet_model::Value;
use acnet_scenario::Condition;

/// A stream gives the same records however it is split, and each frame reads back as it is written.
pub fn socketcand(stream: &[u8]) -> usize {
    let found = records(stream, 4096);
    assert_eq!(records(stream, 1 + stream.len() % 13), found);
    let mut frames = 0;
    for record in found.iter().flatten() {
        let mut text = Vec::new();
        if let Some(command @ Command::Send(frame)) = Command::parse(record) {
            write_send(&mut text, &frame);
            assert_eq!(Command::parse(records(&text, 4096)[0].as_ref().unwrap()), Some(command));
        } else if let Some(received) = parse_frame(record) {
            write_frame(&mut text, &received);
            assert_eq!(parse_frame(records(&text, 4096)[0].as_ref().unwrap()), Some(received));
        }
        frames += usize::from(!text.is_empty());
    }
    frames
}

fn records(stream: &[u8], read_size: usize) -> Vec<Result<String, Garbage>> {
    let (mut records, mut found) = (Records::default(), Vec::new());
    for read in stream.chunks(read_size) {
        records.space()[..read.len()].copy_from_slice(read);
        records.filled(read.len());
        while let Some(record) = records.pop().transpose() {
            found.push(record.map(str::to_owned));
            if record.is_err() {
                return found;
            }
        }
    }
    found
}

/// Any text gives a condition or a message, and only one that asks for it holds on unknown values.
///
/// `$N$` stands for the name of the Nth value, so that the fuzzer need not guess names.
pub fn expectation(text: &[u8]) -> usize {
    let catalog = acnet_catalog::values();
    let name = |part: &str| Some(catalog.get(part.parse::<usize>().ok()?)?.name.to_string());
    let text = String::from_utf8_lossy(text);
    let text: String = text.split('$').map(|part| name(part).unwrap_or_else(|| part.to_owned())).collect();
    let Ok(condition) = Condition::parse(&text, acnet_catalog::Dbcs::none()) else { return 0 };
    assert!(!condition.holds(|_| Value::Unknown) || text.to_lowercase().contains("unknown"), "{text}");
    condition.holds(|id| Value::Number(id.place as f64));
    1
}
