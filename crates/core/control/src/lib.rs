//! Time and the small building blocks of control logic.

mod blocks;
mod time;

pub use blocks::{Held, OneShot, interpolate, lag, latch, rounded, slew, stage};
pub use time::{InvalidTime, Millis, Periodic};
