//! Finds the broker, and asks it.

use core::ffi::CStr;
use core::fmt::{self, Write};

use super::abi::*;
use super::{Outcome, checked, errno, real, say, set_errno};
use crate::protocol::{BROKER_PREFIX, BROKER_VARIABLE, Call, OFFSET_VARIABLE};

/// A descriptor that is closed with it.
pub(super) struct Descriptor(pub(super) i32);

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { real::close(self.0) };
    }
}

/// An address in the abstract namespace, whose path begins with a zero byte.
struct Name {
    address: LocalAddress,
    len: usize,
}

impl Name {
    fn empty() -> Name {
        Name { address: LocalAddress { family: AF_UNIX as u16, path: [0; _] }, len: 1 }
    }
}

impl Write for Name {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.address.path.get_mut(self.len..self.len + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

fn variable(name: &CStr) -> Option<&'static str> {
    // SAFETY: the C library never frees a variable's text.
    unsafe { real::getenv(name.as_ptr()).as_ref().and_then(|text| CStr::from_ptr(text).to_str().ok()) }
}

/// A new socket. `None` means that the program is to have the kernel's CAN.
pub(super) fn connect(flags: i32) -> Option<Outcome<Descriptor>> {
    let (own, mut name) = (variable(BROKER_VARIABLE), Name::empty());
    let offset: u16 = variable(OFFSET_VARIABLE).and_then(|text| text.trim().parse().ok()).unwrap_or(0);
    match own {
        Some(own) => write!(name, "{BROKER_PREFIX}{own}").ok()?,
        None => write!(name, "{BROKER_PREFIX}{offset}").ok()?,
    }
    // SAFETY: the address is at least as long as is said.
    let connected = unsafe {
        checked(real::socket(AF_UNIX, SOCK_SEQPACKET | flags, 0) as isize).and_then(|fd| {
            let (socket, len) = (Descriptor(fd as i32), size_of::<u16>() + name.len);
            checked(real::connect(socket.0, &name.address, len as u32) as isize).map(|_| socket)
        })
    };
    match connected {
        Err(ECONNREFUSED) => own.map(|_| Err(ENETDOWN)),
        other => Some(other),
    }
}

/// Whether `vcan0` and `vcan1` are a broker's.
pub(super) fn has_links() -> bool {
    variable(BROKER_VARIABLE).is_some() || connect(SOCK_CLOEXEC).is_some()
}

pub(super) fn is_behind(fd: i32) -> bool {
    let (mut peer, mut len, before) = (Name::empty().address, size_of::<LocalAddress>() as u32, errno());
    // SAFETY: the address is as long as is said. A failure leaves it empty.
    unsafe { real::getpeername(fd, &mut peer, &mut len) };
    set_errno(before);
    peer.family == AF_UNIX as u16 && peer.path[0] == 0 && peer.path[1..].starts_with(BROKER_PREFIX.as_bytes())
}

/// A broker that has gone is a network that is down.
pub(super) fn unless_gone(received: isize) -> Outcome<usize> {
    match checked(received) {
        Ok(0) | Err(EPIPE | ECONNRESET) => Err(ENETDOWN),
        other => other,
    }
}

/// Waits for the reply, as a system call would for the kernel, and tells the answer's length. `answer` must
/// also have room for any words that come with an error.
pub(super) fn ask(fd: i32, call: Call, body: &[u8], answer: &mut [u8]) -> Outcome<usize> {
    // A thread that was cancelled halfway would leave the pipe open.
    let mut before = 0;
    real::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut before);
    let outcome = exchange(fd, call, body, answer);
    real::pthread_setcancelstate(before, &mut 0);
    outcome
}

fn exchange(fd: i32, call: Call, body: &[u8], answer: &mut [u8]) -> Outcome<usize> {
    let (mut ends, head, mut errno) = ([0; 2], call.encode(), 0i32);
    // SAFETY: each pointer is to a local or an argument, with its own length.
    let len = unsafe {
        checked(real::pipe2(&mut ends, O_CLOEXEC) as isize)?;
        let [ours, theirs] = ends.map(Descriptor);
        let parts = [IoVec::new(head.as_ptr(), head.len()), IoVec::new(body.as_ptr(), body.len())];
        let mut rights = Control::new(SCM_RIGHTS, theirs.0);
        let (control, control_len) = ((&raw mut rights).cast(), rights.len);
        unless_gone(real::sendmsg(
            fd,
            &Message { control, control_len, ..Message::of(&parts) },
            MSG_NOSIGNAL,
        ))?;
        drop(theirs);

        let parts = [IoVec::new((&raw mut errno).cast(), 4), IoVec::new(answer.as_mut_ptr(), answer.len())];
        loop {
            match unless_gone(real::readv(ours.0, parts.as_ptr(), 2)) {
                Err(EINTR) => {}
                replied => break replied?.saturating_sub(4),
            }
        }
    };
    if errno != 0 && len > 0 {
        say(&answer[..len]);
    }
    if errno == 0 { Ok(len) } else { Err(errno) }
}

/// For a call that has no answer.
pub(super) fn tell(fd: i32, call: Call, body: &[u8]) -> Outcome {
    ask(fd, call, body, &mut [0; 256]).map(drop)
}
