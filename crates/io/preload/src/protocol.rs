//! What passes between the library and the broker. Both are from one build on one machine.
//!
//! A request is one packet: a [`Call`], and its bytes. With it goes a pipe for the reply, which is an error
//! number or 0, and then the answer, or with an error any words for the user. A packet without that pipe is a
//! frame that was written behind the library's back, by stdio for one.
//!
//! The other way, each packet is a frame and its [`Trailer`]. Frames are the kernel's own `can_frame` and
//! `canfd_frame`, which the library does not look into.

use core::ffi::CStr;

/// How every broker's name begins, in the abstract namespace of local sockets.
pub const BROKER_PREFIX: &str = "acnet-can/";
/// Holds the rest of the name of the broker that the program must use.
pub const BROKER_VARIABLE: &CStr = c"ACNET_EXEC_BROKER";
/// Without [`BROKER_VARIABLE`], the rest of the name is this number, or 0. If no such broker is there, the
/// program gets the kernel's CAN.
pub const OFFSET_VARIABLE: &CStr = c"ACNET_PORT_OFFSET";

/// The links, and their indexes: far from any that a real link is likely to have, and within a `short`.
pub const LINKS: [(&str, i32); 2] = [("vcan0", 32_000), ("vcan1", 32_001)];
/// The size of a `canfd_frame`.
pub const FD_FRAME_BYTES: usize = 72;
/// The most that a request or a reply carries: 512 filters.
pub const MAX_BODY_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Call {
    /// To the link of this index, or with 0 to all.
    Bind(i32),
    /// Its answer is the index that the socket is bound to.
    Name,
    /// A frame, on the link of this index, or on the one that the socket is bound to.
    Send(Option<i32>),
    /// An option of SOL_CAN_RAW.
    SetOption(i32),
    GetOption(i32),
    /// In bytes, as the kernel granted it.
    SetReceiveBuffer(i32),
}

impl Call {
    pub const BYTES: usize = 5;

    pub fn encode(self) -> [u8; Call::BYTES] {
        let (kind, number) = match self {
            Call::Bind(index) => (0, index),
            Call::Name => (1, 0),
            Call::Send(None) => (2, 0),
            Call::Send(Some(index)) => (3, index),
            Call::SetOption(name) => (4, name),
            Call::GetOption(name) => (5, name),
            Call::SetReceiveBuffer(bytes) => (6, bytes),
        };
        let [a, b, c, d] = number.to_ne_bytes();
        [kind, a, b, c, d]
    }

    pub fn decode([kind, number @ ..]: [u8; Call::BYTES]) -> Option<Call> {
        let number = i32::from_ne_bytes(number);
        Some(match kind {
            0 => Call::Bind(number),
            1 => Call::Name,
            2 => Call::Send(None),
            3 => Call::Send(Some(number)),
            4 => Call::SetOption(number),
            5 => Call::GetOption(number),
            6 => Call::SetReceiveBuffer(number),
            _ => return None,
        })
    }
}

/// What the kernel would know of a frame that it delivers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Trailer {
    /// Since the Unix epoch.
    pub time_ns: u64,
    pub link_index: i32,
    /// How many frames this socket has lost so far.
    pub drops: u32,
    /// For `recvmsg` to report.
    pub flags: i32,
    /// If it is not 0, there is no frame, and the read fails with it.
    pub errno: i32,
}

impl Trailer {
    pub const BYTES: usize = 24;

    pub fn encode(self) -> [u8; Trailer::BYTES] {
        let mut bytes = [0; Trailer::BYTES];
        bytes[..8].copy_from_slice(&self.time_ns.to_ne_bytes());
        let numbers = [self.link_index, self.drops.cast_signed(), self.flags, self.errno];
        bytes[8..].copy_from_slice(numbers.map(i32::to_ne_bytes).as_flattened());
        bytes
    }

    pub fn decode(bytes: &[u8; Trailer::BYTES]) -> Trailer {
        let number = |at: usize| i32::from_ne_bytes(core::array::from_fn(|place| bytes[at + place]));
        Trailer {
            time_ns: u64::from_ne_bytes(core::array::from_fn(|place| bytes[place])),
            link_index: number(8),
            drops: number(12).cast_unsigned(),
            flags: number(16),
            errno: number(20),
        }
    }
}
