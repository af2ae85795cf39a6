//! The two transports: kernel SocketCAN, and the socketcand protocol over TCP.
//!
//! A [`Connection`] is one bus over either. The [`Server`] bridges TCP clients to the kernel's links, or is
//! the hub that stands in for them.

mod client;
mod config;
mod connection;
mod deadline;
mod error;
mod filter;
#[cfg_attr(not(target_os = "linux"), path = "no_kernel.rs")]
mod kernel;
pub mod raw_frame;
mod server;
pub mod socketcand;
mod wire;

pub use config::{BusConfig, InvalidTransport, Transport};
pub use connection::{Connection, Losses, Received};
pub use deadline::until;
pub use error::{Error, Uncarried};
pub use filter::{Filter, InvalidFilter};
pub use server::{Beacon, Server};
