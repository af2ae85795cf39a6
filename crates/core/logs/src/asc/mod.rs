//! Vector's text format, ASC.

mod read;
mod write;

pub(crate) use read::{Parser, is_header};
pub(crate) use write::{write_footer, write_frame, write_header};

/// The comment by which acnet knows a log of its own.
const OWN_MARK: &str = "// written by acnet: channel 1 is vcan0, channel 2 is vcan1";
