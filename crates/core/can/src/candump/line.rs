//! One line of a log, in either of candump's formats.

use std::str::SplitAsciiWhitespace;
use std::time::{Duration, UNIX_EPOCH};

use super::notation::{SyntaxError, data_frame, fd_frame, parse_any, parse_byte, parse_id, split_at_first};
use crate::{FdFlags, Frame, MAX_FD_BYTES};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    /// The screen format may have none.
    pub time: Option<Duration>,
    pub interface: &'a str,
    pub content: Content,
}

/// What was on the bus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Frame(Frame),
    ErrorFrame,
    CanXl,
}

/// `text` is trimmed and not empty.
#[inline]
pub fn parse_line(text: &str) -> Result<Line<'_>, SyntaxError> {
    let (time, rest) = match text.strip_prefix('(').and_then(|rest| split_at_first(b')', rest)) {
        Some((time, rest)) => (Some(parse_time(time.trim_ascii())?), rest),
        None => (None, text),
    };
    let mut words = rest.split_ascii_whitespace();
    let is_name = |name: &&str| !name.starts_with('(') && !name.contains(char::is_control);
    let (Some(interface), Some(first)) = (words.next().filter(is_name), words.next()) else {
        return Err(SyntaxError::expected("a line such as `(12.345678) vcan0 35D#A100`", text));
    };
    let frame = if split_at_first(b'#', first).is_some() {
        log_frame(first, words)
    } else {
        screen_frame(first, words)
    };
    let content = match frame {
        Err(_) if rest.split_ascii_whitespace().any(marks_can_xl) => Content::CanXl,
        frame => frame?.map_or(Content::ErrorFrame, Content::Frame),
    };
    Ok(Line { time, interface, content })
}

/// Digits, with any number of decimals after a point.
#[inline]
pub fn parse_seconds(text: &str) -> Option<Duration> {
    let (whole, decimals) = split_at_first(b'.', text).unwrap_or((text, ""));
    let (kept, finer) = decimals.as_bytes().split_at(decimals.len().min(9));
    finer.iter().all(u8::is_ascii_digit).then_some(())?;
    let fraction = kept.iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?))?;
    let nanos = fraction * 10u32.pow(9 - kept.len() as u32);
    Some(Duration::new(whole.parse().ok()?, nanos))
}

/// Seconds, or the date of `candump -t A`.
#[inline]
fn parse_time(text: &str) -> Result<Duration, SyntaxError> {
    let date = || humantime::parse_rfc3339_weak(text).ok()?.duration_since(UNIX_EPOCH).ok();
    parse_seconds(text)
        .or_else(date)
        .ok_or_else(|| SyntaxError::expected("a time in seconds, such as 12.345678", text))
}

/// Whether a word is a log's `00123#80:00:00000000#1122`, or the screen format's length of four digits.
fn marks_can_xl(word: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match word.as_bytes() {
        [b'[', length @ .., b']'] => length.len() == 4 && length.iter().all(u8::is_ascii_digit),
        _ => matches!(
            word.split(['#', ':']).collect::<Vec<_>>()[..],
            [priority, flags, kind, address, _] if [priority, flags, kind, address].into_iter().all(is_hex)
                && [flags, kind, address].map(str::len) == [2, 2, 8]
        ),
    }
}

/// `35D#A100`, then perhaps the direction.
#[inline(always)]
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
