//! CAN frames, the layout of messages with its codec, and can-utils' text formats.

pub mod candump;
mod frame;
mod layout;

pub use frame::{Bus, FdFlags, Frame, Id, Kind, MAX_FD_BYTES, UnknownBus, fd_length};
pub use layout::{Flaw, Message, Signal};
