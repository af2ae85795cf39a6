//! DBC files that are read at run time, with every kind of signal that they can describe.
//!
//! The car's own logic does not use this. Its messages are typed when it is built, in `acnet-signals`.

mod bits;
mod draft;
mod library;
mod message;
mod number;
mod oddities;
mod read;
mod signal;
mod statements;

pub use bits::Data;
pub use library::Library;
pub use message::{Message, Page, Setting};
pub use number::Number;
pub use signal::Signal;
