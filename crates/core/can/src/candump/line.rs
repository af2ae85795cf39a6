//! One line of a log, in either of candump's formats.

use std::str::SplitAsciiWhitespace;
use std::time::{Duration, UNIX_EPOCH};

use super::notation::{SyntaxError, data_frame, fd_frame, parse_any, parse_byte, parse_id};
use crate::{FdFlags, Frame, MAX_FD_BYTES};

/// A later time is a mistake, such as milliseconds in the place of seconds.
const YEAR_2100: Duration = Duration::from_secs(4_102_444_800);

pub(crate) struct Line<'a> {
    pub(crate) time: Option<Duration>,
    pub(crate) interface: &'a str,
    /// `None` for an error frame.
    pub(crate) frame: Option<Frame>,
}

/// `text` is trimmed and not empty.
pub(crate) fn parse_line(text: &str) -> Result<Line<'_>, SyntaxError> {
    let (time, rest) = match text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((time, rest)) => (Some(parse_time(time.trim())?), rest),
        None => (None, text),
    };
    let mut words = rest.split_ascii_whitespace();
    let is_name = |name: &&str| !name.starts_with('(') && !name.contains(char::is_control);
    let (Some(interface), Some(first)) = (words.next().filter(is_name), words.next()) else {
        return Err(SyntaxError::expected("a line such as `(12.345678) vcan0 35D#A100`", text));
    };
    let frame = if first.contains('#') { log_frame(first, words)? } else { screen_frame(first, words)? };
    Ok(Line { time, interface, frame })
}

/// Seconds with any number of decimals, or the date of `candump -t A`.
fn parse_time(text: &str) -> Result<Duration, SyntaxError> {
    let seconds = || {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        decimals.bytes().all(|digit| digit.is_ascii_digit()).then_some(())?;
        let nine_digits = decimals.bytes().chain([b'0'; 9]).take(9);
        let nanos = nine_digits.fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        Some(Duration::new(whole.parse().ok()?, nanos))
    };
    let date = || humantime::parse_rfc3339_weak(text).ok()?.duration_since(UNIX_EPOCH).ok();
    match seconds().or_else(date) {
        Some(time) if time < YEAR_2100 => Ok(time),
        Some(_) => Err(SyntaxError::expected("a time in seconds, and before the year 2100", text)),
        None => Err(SyntaxError::expected("a time in seconds, such as 12.345678", text)),
    }
}

/// `35D#A100`, then perhaps the direction.
fn log_frame(frame: &str, mut rest: SplitAsciiWhitespace) -> Result<Option<Frame>, SyntaxError> {
    let frame = parse_any(frame)?;
    match rest.find(|word| !matches!(*word, "R" | "T" | "r" | "t")) {
        Some(word) => Err(SyntaxError::expected("R, T or the end of the line", word)),
        None => Ok(frame),
    }
}

/// `35D   [2]  A1 00`, with what `candump -x` puts before it and `candump -a` after it.
fn screen_frame<'a>(
    first: &'a str,
    mut words: SplitAsciiWhitespace<'a>,
) -> Result<Option<Frame>, SyntaxError> {
    let (flags, id) = if matches!(first, "RX" | "TX") {
        let [brs, esi, id] = [(); 3].map(|()| words.next().unwrap_or_default());
        (FdFlags { switches_bit_rate: brs == "B", is_error_passive: esi == "E" }, id)
    } else {
        (FdFlags::default(), first)
    };
    let Some(id) = parse_id(id)? else { return Ok(None) };
    let length = words.next().unwrap_or_default();
    let (len, is_fd) = screen_length(length)
        .ok_or_else(|| SyntaxError::expected("a length from [0] to [8], or from [00] to [64]", length))?;
    if !is_fd && words.clone().next() == Some("remote") {
        return Ok(Frame::remote(id, len));
    }
    let mut bytes = [0; MAX_FD_BYTES];
    let data = &mut bytes[..len.into()];
    for byte in &mut *data {
        let word = words.next().unwrap_or_default();
        *byte = parse_byte(word.as_bytes())
            .ok_or_else(|| SyntaxError::expected(&format!("{len} bytes in hex"), word))?;
    }
    match words.next() {
        Some(word) if !word.starts_with('\'') => {
            Err(SyntaxError::expected(&format!("the end of the line after {len} bytes"), word))
        }
        _ if is_fd => fd_frame(id, flags, data).map(Some),
        _ => data_frame(id, data).map(Some),
    }
}

/// The number of bytes, and whether it has the two digits that mark a CAN FD frame.
fn screen_length(word: &str) -> Option<(u8, bool)> {
    match *word.as_bytes() {
        [b'[', len @ b'0'..=b'8', b']'] => Some((len - b'0', false)),
        [b'{', code, b'}'] => Some((parse_byte(&[b'0', code])?.min(8), false)),
        [b'[', tens @ b'0'..=b'9', ones @ b'0'..=b'9', b']'] => {
            let len = (tens - b'0') * 10 + (ones - b'0');
            (usize::from(len) <= MAX_FD_BYTES).then_some((len, true))
        }
        _ => None,
    }
}
