//! Time and the small building blocks of control logic.

mod blocks;
mod names;
mod time;

pub use blocks::{Held, OneShot, interpolate, lag, latch, rounded, slew, stage};
pub use names::{did_you_mean, excerpt, nearest};
pub use time::{Millis, Periodic};
