//! The Linux kernel's SocketCAN.

mod link;
mod socket;

pub(crate) use link::{are_up, namespace, prepare};
pub(crate) use socket::Socket;
