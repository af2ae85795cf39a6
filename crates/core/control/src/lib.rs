//! Time and the small building blocks of control logic.

mod blocks;
mod dice;
mod time;

pub use blocks::{Held, Memo, OneShot, interpolate, lag, latch, rounded, slew, stage, whole};
pub use dice::Dice;
pub use time::{InvalidTime, Micros, Millis, Periodic};
