//! CAN frames, the DBC model and the signal codec.

mod frame;
mod layout;

pub use frame::{Bus, Frame, Id, UnknownBus};
pub use layout::{Message, Signal};
