//! The lines of text in which a program takes turns with acnet. `docs/own-ecu.md` describes them.

use std::io::Write;

use acnet_can::candump::parse_frame;
use acnet_can::{Bus, Frame, Id};
use acnet_control::Millis;
use acnet_text::printable;

pub const VERSION: u32 = 1;
/// Set to the seat's name for a program that is to speak this protocol.
pub const SEAT_VARIABLE: &str = "ACNET_SEAT";

const US_PER_MS: u64 = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ToEcu<'a> {
    Hello { seat: &'a str, vehicle: &'a str },
    Frame(Bus, Frame),
    Step(Millis),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FromEcu {
    Frame(Bus, Frame),
    /// `None` is every frame.
    Hear(Bus, Option<Vec<Id>>),
    /// The time is rounded up to the clock's step.
    Wake {
        at: Millis,
        or_frame: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{line}`: {cause}")]
pub struct BadLine {
    line: String,
    cause: String,
}

impl BadLine {
    fn new(line: &str, cause: impl ToString) -> BadLine {
        BadLine {
            line: printable(&line[..line.floor_char_boundary(80)]),
            cause: printable(&cause.to_string()),
        }
    }
}

impl<'a> ToEcu<'a> {
    /// `None` for a line that this version does not know.
    pub fn parse(line: &'a str) -> Result<Option<ToEcu<'a>>, BadLine> {
        let line = line.trim();
        let (word, rest) = first_word(line);
        Ok(Some(match word {
            "acnet" => {
                let (seat, vehicle) = first_word(first_word(rest).1);
                ToEcu::Hello { seat, vehicle }
            }
            "frame" => frame(line, rest).map(|(bus, frame)| ToEcu::Frame(bus, frame))?,
            "step" => ToEcu::Step(time(line, rest)?),
            _ => return Ok(None),
        }))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            ToEcu::Hello { seat, vehicle } => {
                put(out, format_args!("acnet {VERSION} {seat} {}\n", printable(vehicle)));
            }
            ToEcu::Frame(bus, frame) => write_frame(out, *bus, frame),
            ToEcu::Step(at) => put(out, format_args!("step {}\n", micros(*at))),
        }
    }
}

impl FromEcu {
    /// `None` for an empty line.
    pub fn parse(line: &str) -> Result<Option<FromEcu>, BadLine> {
        let line = line.trim();
        let (word, rest) = first_word(line);
        Ok(Some(match word {
            "" => return Ok(None),
            "frame" => frame(line, rest).map(|(bus, frame)| FromEcu::Frame(bus, frame))?,
            "hear" => {
                let (bus, list) = bus_and_rest(line, rest)?;
                FromEcu::Hear(bus, (list != "all").then(|| ids(line, list)).transpose()?)
            }
            "wake" => match first_word(rest) {
                (at, tail @ ("" | "or-frame")) => {
                    FromEcu::Wake { at: time(line, at)?, or_frame: !tail.is_empty() }
                }
                _ => return Err(BadLine::new(line, "only `or-frame` may follow the time")),
            },
            _ => {
                let cause = "a line begins with frame, hear or wake; a log belongs on standard error";
                return Err(BadLine::new(line, cause));
            }
        }))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            FromEcu::Frame(bus, frame) => write_frame(out, *bus, frame),
            FromEcu::Hear(bus, None) => put(out, format_args!("hear {bus} all\n")),
            FromEcu::Hear(bus, Some(ids)) => {
                let ids: Vec<_> = ids.iter().map(Id::to_string).collect();
                put(out, format_args!("hear {bus} {}\n", ids.join(",")));
            }
            FromEcu::Wake { at, or_frame } => {
                put(out, format_args!("wake {}{}\n", micros(*at), if *or_frame { " or-frame" } else { "" }));
            }
        }
    }
}

pub fn micros(time: Millis) -> u64 {
    time.0.saturating_mul(US_PER_MS)
}

fn put(out: &mut Vec<u8>, text: std::fmt::Arguments) {
    out.write_fmt(text).expect("a Vec takes any text");
}

fn write_frame(out: &mut Vec<u8>, bus: Bus, frame: &Frame) {
    put(out, format_args!("frame {bus} {frame}\n"));
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn bus_and_rest<'a>(line: &str, text: &'a str) -> Result<(Bus, &'a str), BadLine> {
    let (bus, rest) = first_word(text);
    Ok((bus.parse().map_err(|cause| BadLine::new(line, cause))?, rest))
}

fn frame(line: &str, text: &str) -> Result<(Bus, Frame), BadLine> {
    let (bus, frame) = bus_and_rest(line, text)?;
    Ok((bus, parse_frame(frame).map_err(|cause| BadLine::new(line, cause))?))
}

fn ids(line: &str, list: &str) -> Result<Vec<Id>, BadLine> {
    let id = |text: &str| parse_frame(&format!("{text}#")).map(|frame| frame.id());
    let texts = list.split(',').map(str::trim).filter(|text| !text.is_empty());
    texts.map(id).collect::<Result<_, _>>().map_err(|cause| BadLine::new(line, cause))
}

fn time(line: &str, text: &str) -> Result<Millis, BadLine> {
    let micros: u64 =
        text.parse().map_err(|_| BadLine::new(line, "a time is a whole number of microseconds"))?;
    Ok(Millis(micros.div_ceil(US_PER_MS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_ecu(line: &str) -> FromEcu {
        FromEcu::parse(line).unwrap().unwrap()
    }

    #[test]
    fn the_documented_lines_read_and_are_written_the_same() {
        for line in ["acnet 1 ipdm my car.toml", "frame vcan0 1F9#4800154000000000", "step 20000"] {
            let mut written = Vec::new();
            ToEcu::parse(line).unwrap().unwrap().write(&mut written);
            assert_eq!(String::from_utf8(written).unwrap(), format!("{line}\n"));
        }
        for line in
            ["frame vcan1 380#00C880", "hear vcan0 all", "hear vcan1 010,18FF0001", "wake 120000 or-frame"]
        {
            let mut written = Vec::new();
            from_ecu(line).write(&mut written);
            assert_eq!(String::from_utf8(written).unwrap(), format!("{line}\n"));
        }
        assert_eq!(ToEcu::parse("weather 35"), Ok(None));
    }

    #[test]
    fn spaces_and_line_ends_do_not_matter_and_a_time_is_rounded_up() {
        assert_eq!(from_ecu(" wake \t30001 \r"), FromEcu::Wake { at: Millis(31), or_frame: false });
        assert_eq!(from_ecu("hear vcan0 1f9, 552,"), from_ecu("hear vcan0 1F9,552"));
        assert_eq!(FromEcu::parse("\r"), Ok(None));
    }

    #[test]
    fn nonsense_is_quoted_with_what_would_do() {
        for (line, cause) in [
            ("Hello, \x1b[2Jworld", "a log belongs on standard error"),
            ("wake 1.5e4", "whole number of microseconds"),
            ("wake -1", "whole number of microseconds"),
            ("wake 5 soon", "only `or-frame`"),
            ("frame can0 123#00", "the buses are vcan0 and vcan1"),
            ("frame vcan0 123#0", "pairs of hex digits"),
            ("hear vcan0 12", "3 hex digits"),
        ] {
            let text = FromEcu::parse(line).unwrap_err().to_string();
            assert!(text.contains(cause) && !text.contains(char::is_control), "{text}");
        }
    }
}
