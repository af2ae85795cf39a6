//! The library that `acnet exec` preloads into a program, and the protocol that it speaks.
//!
//! `socket(PF_CAN)` gives the program a local packet socket that is connected to a broker, so `poll`, `epoll`,
//! `dup`, `fork` and `close` need no help. The calls that concern CAN are passed to the broker, which decides
//! everything. The library knows its sockets by their peer's name, so it keeps no list of them. It takes no lock
//! and allocates nothing, as it runs inside every `read` and `write`, those of signal handlers too.

#![no_std]

#[cfg(hooks)]
#[allow(unsafe_code)]
// The hooks are exported by the shared library alone. Elsewhere they are compiled only to be checked.
#[cfg_attr(not(shared_library), allow(dead_code))]
mod hooks;
pub mod protocol;

/// The shared library. It is empty on a system for which there is none.
#[cfg(not(shared_library))]
pub static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.so"));
