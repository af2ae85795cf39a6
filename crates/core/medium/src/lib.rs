//! What lies between the seats: the [`Network`] of both buses, and the port by which a node is [`Plugged`] into it.
//!
//! The network faults, `power-loss` and the attacks are carried out here, so they reach whatever sits in a seat.

mod attack;
mod clock;
mod ideal;
mod line;
mod network;
mod plugged;
mod port;
mod real;

pub use attack::{Attack, Forgery, Method, Victims};
pub use ideal::LATENCY;
pub use network::Network;
pub use plugged::Plugged;
pub use port::Link;
pub use real::{BUS_MEASURES, RealBus, bus_values};
