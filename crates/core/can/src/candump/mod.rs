//! The text formats of can-utils: `cansend`'s notation, and `candump`'s log and screen formats.

mod line;
mod notation;
mod writer;

pub use line::{Content, Line, parse_line, parse_seconds};
pub use notation::{SyntaxError, parse_byte, parse_frame};
pub use writer::{ScreenFormat, write_log};
