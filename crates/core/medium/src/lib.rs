//! What lies between the seats: a [`Medium`] for each bus, and the port by which a node is [`Plugged`] into them.
//!
//! The network faults and `power-loss` are carried out here, so they reach whatever sits in a seat.

mod ideal;
mod line;
mod plugged;
mod port;

pub use ideal::{LATENCY, Medium};
pub use plugged::Plugged;
