//! Why a log cannot be read, and where.

use std::{fmt, io};

use crate::{Format, MAX_BLOCK_BYTES};

/// Where in a log something is, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Line(u64),
    /// BLF has objects in the place of lines.
    Object(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Line(number) => write!(f, "line {number}"),
            Place::Object(number) => write!(f, "object {number}"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(io::Error),
    /// The reader can go on after this one.
    #[error("{place}: {problem}")]
    Bad { place: Place, problem: String },
    /// Bad lines were skipped, and nothing else was found.
    #[error("nothing in it reads as {format}, starting with {place}: {problem}")]
    NothingGood { format: Format, place: Place, problem: String },
    #[error("this is {found}, and not {expected}")]
    OtherFormat { found: Format, expected: Format },
    #[error("this is {what}, which acnet does not read as a log; {advice}")]
    Foreign { what: &'static str, advice: &'static str },
    #[error("the file is cut off: it ends in the middle of its data")]
    CutOff,
    #[error("a block is over the limit of {} MiB, packed or unpacked", MAX_BLOCK_BYTES >> 20)]
    BlockTooLarge,
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> ReadError {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => ReadError::CutOff,
            _ => ReadError::Io(cause),
        }
    }
}
