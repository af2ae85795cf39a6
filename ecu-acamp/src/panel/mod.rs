//! The driver's selections, and the memory that keeps them.

mod memory;
mod selections;

pub(crate) use memory::{Memory, Settings};
pub(crate) use selections::{Action, Dial, Running, Selections};
