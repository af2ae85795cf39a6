//! Reads and writes logs of CAN frames, as streams of any length.

mod asc;
mod blf;
mod writer;

pub use writer::{OutputFormat, START_SINCE_1970, Writer};
