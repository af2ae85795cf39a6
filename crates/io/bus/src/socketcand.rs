//! The socketcand protocol's records, without I/O.
//!
//! Our own clients add commands between `open` and `rawmode`; the real server hangs up on any unknown one
//! before `open`. `< acnet BUS >` asks where the bus really is, and is answered by `< acnet hub >` or
//! `< acnet bridge LINK NAMESPACE >`. Such a client then gets frames without delay, and only those that it asks
//! for, with one `< want ID:MASK >` for each filter. It alone is sent the records for remote and CAN FD frames,
//! which other clients do not know:
//!
//! | kind | to the server | from it |
//! |---|---|---|
//! | remote | `< rtrsend ID LENGTH >` | `< rtrframe ID LENGTH TIME >` |
//! | CAN FD | `< fdsend ID FLAGS LENGTH BYTES >` | `< fdframe ID FLAGS TIME DATA >` |
//!
//! Those for CAN FD are the ones that have been proposed for the real server.
//!
//! With `< lossy >`, such a client asks to lose frames when it falls behind, and not its connection. It is told
//! of them by one `< skipped FRAME COUNT >` for each identifier and kind, with an empty frame such as `123#R`.

use std::io::Write;
use std::str::SplitAsciiWhitespace;
use std::time::Duration;

use acnet_can::{FdFlags, Frame, Id, Kind, MAX_FD_BYTES, candump};

use crate::raw_frame::{ERROR_FLAG, EXTENDED_FLAG, REMOTE_FLAG};
use crate::{Filter, Received};

pub(crate) const MAX_RECORD_BYTES: usize = 256;
/// SavvyCAN writes this before each byte of 0x80 or more, and a CAN FD frame has up to 64 of them.
const SIGN_EXTENSION: &[u8] = b"ffffffffffffff";
const MAX_SIGN_EXTENDED_BYTES: usize = MAX_RECORD_BYTES + MAX_FD_BYTES * SIGN_EXTENSION.len();
const BUFFER_BYTES: usize = 16 * 1024;

/// The peer does not speak the protocol, and no later record can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Garbage {
    #[error("it sent bytes that are not a socketcand record")]
    NotARecord,
    #[error("it sent a record of over {MAX_RECORD_BYTES} bytes")]
    TooLong,
}

/// Cuts a byte stream into records, however it was split on the way.
#[derive(Debug)]
pub struct Records {
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
}

impl Default for Records {
    fn default() -> Self {
        Records { buffer: vec![0; BUFFER_BYTES].into(), start: 0, end: 0 }
    }
}

impl Records {
    /// Room to read into. There always is some once [`Records::pop`] has returned `None`.
    pub fn space(&mut self) -> &mut [u8] {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        &mut self.buffer[self.end..]
    }

    /// Notes that `count` bytes were read into [`Records::space`].
    pub fn filled(&mut self, count: usize) {
        self.end += count;
    }

    pub(crate) fn is_full(&self) -> bool {
        self.end == self.buffer.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// The text between the brackets of the next whole record.
    pub fn pop(&mut self) -> Result<Option<&str>, Garbage> {
        let unread = self.buffer[self.start..self.end].trim_ascii_start();
        self.start = self.end - unread.len();
        if unread.first().is_some_and(|&first| first != b'<') {
            return Err(Garbage::NotARecord);
        }
        let close = unread.iter().position(|&byte| byte == b'>');
        if is_too_long(&unread[..close.unwrap_or(unread.len())]) {
            return Err(Garbage::TooLong);
        }
        match close {
            Some(close) => {
                self.start += close + 1;
                str::from_utf8(unread[1..close].trim_ascii()).map(Some).map_err(|_| Garbage::NotARecord)
            }
            None => Ok(None),
        }
    }
}

/// `record` lacks its closing bracket, and may be only the beginning.
fn is_too_long(record: &[u8]) -> bool {
    let Some(beginning) = record.get(..MAX_RECORD_BYTES) else { return false };
    record.len() >= MAX_SIGN_EXTENDED_BYTES
        || !beginning.windows(SIGN_EXTENSION.len()).any(|it| it == SIGN_EXTENSION)
}

/// What a client may say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Locate(&'a str),
    Want(Filter),
    Lossy,
    Open(&'a str),
    RawMode,
    Echo,
    Send(Frame),
    SendErrorFrame,
}

impl<'a> Command<'a> {
    pub fn parse(record: &'a str) -> Option<Self> {
        let mut words = record.split_ascii_whitespace();
        let command = match words.next()? {
            "send" => return Command::parse_send(words),
            "fdsend" => return parse_fd_send(words).map(Command::Send),
            "rtrsend" => Command::Send(Frame::remote(parse_id(words.next()?)?, words.next()?.parse().ok()?)?),
            "acnet" => Command::Locate(words.next()?),
            "want" => Command::Want(words.next()?.parse().ok()?),
            "lossy" => Command::Lossy,
            "open" => Command::Open(words.next()?),
            "rawmode" => Command::RawMode,
            "echo" => Command::Echo,
            _ => return None,
        };
        words.next().is_none().then_some(command)
    }

    /// python-can and SavvyCAN use it for every kind of frame, which shows only in its shape.
    fn parse_send(mut words: SplitAsciiWhitespace) -> Option<Self> {
        let (id, length, mut room) = (words.next()?, words.next()?, [0; MAX_FD_BYTES]);
        let (word, data) = (scan_hex(id)? as u32, scan_bytes(words, &mut room)?);
        if word & ERROR_FLAG != 0 {
            return Some(Command::SendErrorFrame);
        }
        let (id, in_decimal) = (to_id(word & !REMOTE_FLAG, id)?, length.parse::<u8>().ok());
        // python-can writes the length in hex, and SavvyCAN in decimal.
        let is_whole = [in_decimal, u8::from_str_radix(length, 16).ok()].contains(&Some(data.len() as u8));
        let frame = match data.len() {
            _ if word & REMOTE_FLAG != 0 => Frame::remote(id, in_decimal?),
            0..=8 if is_whole => Frame::new(id, data),
            9.. if is_whole => Frame::fd(id, FdFlags::default(), data),
            // python-can gives the length that it asks for, and no data.
            0 => Frame::remote(id, in_decimal?),
            _ => None,
        };
        frame.map(Command::Send)
    }
}

fn parse_fd_send(mut words: SplitAsciiWhitespace) -> Option<Frame> {
    let (id, flags, length) = (parse_id(words.next()?)?, parse_flags(words.next()?)?, words.next()?);
    let mut room = [0; MAX_FD_BYTES];
    Frame::fd(id, flags, scan_bytes(words, &mut room).filter(|data| length.parse() == Ok(data.len()))?)
}

fn parse_flags(text: &str) -> Option<FdFlags> {
    u8::from_str_radix(text, 16).ok().map(FdFlags::from_bits)
}

fn scan_bytes<'a>(words: SplitAsciiWhitespace, room: &'a mut [u8; MAX_FD_BYTES]) -> Option<&'a [u8]> {
    let mut count = 0;
    for word in words {
        *room.get_mut(count)? = scan_hex(word)? as u8;
        count += 1;
    }
    Some(&room[..count])
}

/// As the real server's `scanf` reads a number, of which it keeps the low bits. SavvyCAN depends on that: it
/// prints its bytes and identifiers as signed numbers, so that A1 is `ffffffffffffffa1` or `-5f`.
fn scan_hex(text: &str) -> Option<u64> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let digits = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")).unwrap_or(unsigned);
    let size = u64::from_str_radix(digits, 16).ok()?;
    Some(if text.starts_with('-') { size.wrapping_neg() } else { size })
}

/// Eight digits mark an extended identifier. SavvyCAN pads nothing, and sets bit 31 instead.
fn to_id(word: u32, text: &str) -> Option<Id> {
    Id::standard(word).filter(|_| text.len() != 8).or(Id::extended(word & !EXTENDED_FLAG))
}

fn parse_id(text: &str) -> Option<Id> {
    to_id(u32::from_str_radix(text, 16).ok()?, text)
}

/// Reads our server's `skipped 123# 4000`.
pub(crate) fn parse_skipped(record: &str) -> Option<(Frame, u32)> {
    let (frame, count) = record.strip_prefix("skipped ")?.split_once(' ')?;
    Some((candump::parse_frame(frame).ok()?, count.parse().ok()?))
}

/// Reads a server's `frame 123 23.424242 1A22`, or its record of another kind of frame.
pub fn parse_frame(record: &str) -> Option<Received> {
    let mut words = record.split_ascii_whitespace();
    let (name, id) = (words.next()?, parse_id(words.next()?)?);
    let kind = match name {
        "frame" => Kind::Data,
        "rtrframe" => Kind::Remote { len: words.next()?.parse().ok()? },
        "fdframe" => Kind::Fd(parse_flags(words.next()?)?),
        _ => return None,
    };
    let (seconds, micros) = words.next()?.split_once('.').filter(|(_, micros)| micros.len() == 6)?;
    let time = Duration::new(seconds.parse().ok()?, micros.parse::<u32>().ok()? * 1000);
    let mut room = [0; MAX_FD_BYTES];
    let data = parse_pairs(words.next().unwrap_or_default(), &mut room)?;
    let frame = match kind {
        Kind::Data => Frame::new(id, data)?,
        Kind::Remote { len } => Frame::remote(id, len).filter(|_| data.is_empty())?,
        Kind::Fd(flags) => Frame::fd(id, flags, data)?,
    };
    words.next().is_none().then_some(Received { frame, time })
}

fn parse_pairs<'a>(hex: &str, room: &'a mut [u8; MAX_FD_BYTES]) -> Option<&'a [u8]> {
    let (pairs, []) = hex.as_bytes().as_chunks() else { return None };
    let (data, value) = (room.get_mut(..pairs.len())?, |digit| char::from(digit).to_digit(16));
    for (byte, &[high, low]) in data.iter_mut().zip(pairs) {
        *byte = (value(high)? << 4 | value(low)?) as u8;
    }
    Some(data)
}

/// Appends `< frame 123 23.424242 1A22 >`. With no data, python-can needs both spaces.
pub fn write_frame(out: &mut Vec<u8>, Received { frame, time }: &Received) {
    // Writing to a Vec cannot fail.
    let _ = match frame.kind() {
        Kind::Data => write!(out, "< frame {}", frame.id()),
        Kind::Remote { len } => write!(out, "< rtrframe {} {len}", frame.id()),
        Kind::Fd(flags) => write!(out, "< fdframe {} {:02X}", frame.id(), flags.bits()),
    };
    let _ = write!(out, " {}.{:06} ", time.as_secs(), time.subsec_micros());
    frame.data().iter().for_each(|&byte| out.extend_from_slice(&hex(byte)));
    out.extend_from_slice(b" >");
}

/// Appends `< send 123 2 1A 22 >`.
pub fn write_send(out: &mut Vec<u8>, frame: &Frame) {
    let _ = match frame.kind() {
        Kind::Data => write!(out, "< send {} {} ", frame.id(), frame.len()),
        Kind::Remote { len } => write!(out, "< rtrsend {} {len} ", frame.id()),
        Kind::Fd(flags) => write!(out, "< fdsend {} {:02X} {} ", frame.id(), flags.bits(), frame.len()),
    };
    for &byte in frame.data() {
        out.extend_from_slice(&hex(byte));
        out.push(b' ');
    }
    out.push(b'>');
}

fn hex(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 0xF].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}
