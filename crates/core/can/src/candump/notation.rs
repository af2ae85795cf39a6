//! `cansend`'s notation: `35D#A100`, `123#R`, `123##1AABB`.

use crate::{FdFlags, Frame, Id, MAX_FD_BYTES};

/// Set in the identifier of an error frame.
const ERROR_FLAG: u32 = 0x2000_0000;

/// What is wrong with a frame or a line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(pub(crate) String);

impl SyntaxError {
    /// Quotes `found` with its control characters escaped, since it ends up on a terminal.
    #[cold]
    pub fn expected(what: &str, found: &str) -> SyntaxError {
        let shown: String = found.chars().take(40).flat_map(char::escape_debug).collect();
        SyntaxError(match shown.as_str() {
            "" => format!("expected {what}, but found nothing"),
            _ => format!("expected {what}, but found `{shown}`"),
        })
    }
}

/// Reads a frame as `cansend` takes it, such as `35D#A100`, `1F334455#11.22`, `123#R2` or `123##1AABB`.
pub fn parse_frame(text: &str) -> Result<Frame, SyntaxError> {
    parse_any(text.trim())?
        .ok_or_else(|| SyntaxError("this is an error frame, which no node can send".into()))
}

/// `None` for an error frame.
#[inline(always)]
pub(crate) fn parse_any(text: &str) -> Result<Option<Frame>, SyntaxError> {
    let (id, data) =
        split_at_first(b'#', text).ok_or_else(|| SyntaxError::expected("ID#DATA, such as 35D#A100", text))?;
    let Some(id) = parse_id(id)? else { return Ok(None) };
    let mut bytes = [0; MAX_FD_BYTES];
    let frame = match data.as_bytes() {
        [b'R' | b'r', length @ ..] => {
            let len = match length {
                [] => Some(0),
                [digit] => digit.checked_sub(b'0'),
                [b'8', b'_', code] if code.is_ascii_hexdigit() => Some(8),
                _ => None,
            };
            len.and_then(|len| Frame::remote(id, len))
                .ok_or_else(|| SyntaxError::expected("a remote frame from R or R0 to R8", data))?
        }
        [b'#', rest @ ..] => {
            let bits = rest.get(..1).and_then(parse_hex).ok_or_else(|| {
                SyntaxError::expected("a digit of CAN FD flags after ##, as in 123##1AABB", text)
            })?;
            fd_frame(id, FdFlags::from_bits(bits as u8), parse_data(&data[2..], &mut bytes)?)?
        }
        // Eight bytes may be followed by a length code above 8, which adds no data.
        [.., b'_', code] if code.is_ascii_hexdigit() => {
            data_frame(id, parse_data(&data[..data.len() - 2], &mut bytes)?)?
        }
        _ => data_frame(id, parse_data(data, &mut bytes)?)?,
    };
    Ok(Some(frame))
}

/// As `split_once`, which is slower on so few bytes.
#[inline]
pub(crate) fn split_at_first(mark: u8, text: &str) -> Option<(&str, &str)> {
    let place = text.bytes().position(|byte| byte == mark)?;
    Some((&text[..place], &text[place + 1..]))
}

#[inline]
pub(crate) fn data_frame(id: Id, data: &[u8]) -> Result<Frame, SyntaxError> {
    Frame::new(id, data).ok_or_else(|| {
        let len = data.len();
        SyntaxError(format!(
            "a classic frame holds 8 bytes at most, not {len}; a CAN FD frame is {id}##0DATA"
        ))
    })
}

pub(crate) fn fd_frame(id: Id, flags: FdFlags, data: &[u8]) -> Result<Frame, SyntaxError> {
    Frame::fd(id, flags, data).ok_or_else(too_long)
}

fn too_long() -> SyntaxError {
    SyntaxError(format!("no frame holds over {MAX_FD_BYTES} bytes"))
}

/// `None` for the identifier of an error frame.
#[inline]
pub(crate) fn parse_id(text: &str) -> Result<Option<Id>, SyntaxError> {
    let id = match (text.len(), parse_hex(text.as_bytes())) {
        (3, Some(raw)) => Id::standard(raw),
        (8, Some(raw)) if raw >> 29 == ERROR_FLAG >> 29 => return Ok(None),
        (8, Some(raw)) => Id::extended(raw),
        _ => None,
    };
    id.map(Some).ok_or_else(|| {
        SyntaxError::expected("an identifier of 3 hex digits up to 7FF, or of 8 up to 1FFFFFFF", text)
    })
}

/// Two hex digits.
#[inline]
pub fn parse_byte(pair: &[u8]) -> Option<u8> {
    let &[high, low] = pair else { return None };
    Some(hex_digit(high)? << 4 | hex_digit(low)?)
}

/// From a table, since a processor cannot foresee whether a digit of data will be a letter.
#[inline]
fn hex_digit(letter: u8) -> Option<u8> {
    const VALUES: [u8; 256] = {
        let (mut values, mut value) = ([u8::MAX; 256], 0);
        while value < 16 {
            values[b"0123456789ABCDEF"[value] as usize] = value as u8;
            values[b"0123456789abcdef"[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    Some(VALUES[usize::from(letter)]).filter(|&value| value < 16)
}

fn parse_hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &digit| Some(sum << 4 | u32::from(hex_digit(digit)?)))
}

#[inline]
fn parse_data<'a>(text: &str, bytes: &'a mut [u8; MAX_FD_BYTES]) -> Result<&'a [u8], SyntaxError> {
    let (mut rest, mut len) = (text.as_bytes(), 0);
    while let [first, after_first @ ..] = rest {
        if *first == b'.' {
            rest = after_first;
            continue;
        }
        let (slot, byte) = (bytes.get_mut(len).ok_or_else(too_long)?, rest.get(..2).and_then(parse_byte));
        *slot = byte.ok_or_else(|| SyntaxError::expected("pairs of hex digits", text))?;
        (rest, len) = (&rest[2..], len + 1);
    }
    Ok(&bytes[..len])
}
