//! The text formats of can-utils: `cansend`'s notation, and `candump`'s log and screen formats.

mod line;
mod notation;
mod reader;
mod writer;

pub use notation::{SyntaxError, parse_frame};
pub use reader::{ReadError, Reader, Record};
pub use writer::{ScreenFormat, write_log};
