//! Why a bus cannot be had, or cannot carry a frame: each cause with its cure.

use std::io;
use std::net::{IpAddr, SocketAddr};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "this kernel has no CAN support; on Linux, run `sudo modprobe -a can_raw vcan` (Ubuntu has them in \
         linux-modules-extra-$(uname -r)); macOS and Docker Desktop have none"
    )]
    NoKernelCan,
    #[error(
        "the kernel has CAN but no vcan module; run `sudo modprobe vcan` (Ubuntu has it in \
         linux-modules-extra-$(uname -r))"
    )]
    NoVcanModule,
    #[error(
        "no permission to create {0}; run `sudo ip link add {0} up type vcan` once, or give the container \
         NET_ADMIN"
    )]
    NoPermission(String),
    #[error("the link {0} is down; run `sudo ip link set {0} up`")]
    LinkDown(String),
    #[error(
        "there is no link {0}; start `acnet up` or `acnet bus`, or run `sudo ip link add {0} up type vcan`"
    )]
    NoLink(String),
    #[error("{0} is not a CAN interface")]
    NotCan(String),
    #[error(
        "{0} is not a virtual link, and these frames carry real Nissan IDs; pass --allow-hardware only if it \
         is wired to a bench, never to a vehicle"
    )]
    Hardware(String),
    #[error("cannot use the link {link}: {cause}")]
    Link { link: String, cause: io::Error },
    #[error("no bus answers at {address}: {cause}; is `acnet up` or `acnet bus` running?")]
    NoServer { address: String, cause: io::Error },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error(
        "socketcand's beacon is for IPv4, and the bus listens on {0}; leave out --beacon, or change --listen"
    )]
    BeaconOverIpv6(IpAddr),
}

/// A bus that works, but not for this kind of frame.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Uncarried {
    #[error(
        "the link {0} carries no CAN FD frames; if it is virtual, take it down, run `sudo ip link set {0} mtu 72`, \
         and bring it up"
    )]
    ClassicLink(String),
    /// It cannot be asked which records it knows, and would drop the others unseen.
    #[error("no remote or CAN FD frames go to another socketcand server than `acnet bus`")]
    OtherServer,
}

impl Error {
    /// Whether the settings are at fault, so that neither waiting nor falling back would be right.
    pub fn is_bad_setting(&self) -> bool {
        matches!(self, Error::NotCan(_) | Error::Hardware(_) | Error::BeaconOverIpv6(_))
    }
}
