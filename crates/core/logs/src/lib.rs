//! Reads and writes logs of CAN frames, as streams of any length.

mod asc;
mod blf;
mod candump;
mod csv;
mod entry;
mod error;
mod fields;
mod format;
mod lines;
mod reader;
mod recognise;
mod text;
mod trc;
mod unpack;
mod words;
mod writer;

pub use blf::MAX_BLOCK_BYTES;
pub use error::{Place, ReadError};
pub use format::{Format, UnknownFormat};
pub use reader::{Reader, Record, Skipped};
pub use writer::{OutputFormat, START_SINCE_1970, Writer};
