//! Runs unchanged SocketCAN programs on the network's buses, on any Linux kernel.
//!
//! A preloaded library turns each CAN socket into a connection to a [`Broker`], which does what the kernel would.
//! `acnet exec` is two processes: the one that the user started stands for the program ([`launch`]), and its
//! child runs the broker for as long as the program or any of its descendants lives ([`supervise`]).

#![cfg(target_os = "linux")]

mod broker;
mod error;
mod front;
mod preload;
mod program;
mod report;
mod supervisor;

pub use acnet_preload::LIBRARY;
pub use broker::Broker;
pub use error::Error;
pub use front::{is_on_own_links, launch, run_directly};
pub use preload::is_preloaded_everywhere;
pub use program::Program;
pub use supervisor::supervise;
