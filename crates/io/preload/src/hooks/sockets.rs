//! Making a socket, binding it, and its options.

use core::mem;

use super::abi::*;
use super::{Outcome, broker, copy_out, count_or_error, items, real, receive, say, zero_or_error};
use crate::protocol::{Call, MAX_BODY_BYTES};

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn socket(domain: i32, kind: i32, protocol: i32) -> i32 {
    let flags = kind & (SOCK_NONBLOCK | SOCK_CLOEXEC);
    let Some(connected) = (domain == AF_CAN).then(|| broker::connect(flags)).flatten() else {
        return unsafe { real::socket(domain, kind, protocol) };
    };
    let raw = connected.and_then(|socket| {
        if (kind & !flags, protocol) != (SOCK_RAW, CAN_RAW) {
            say(way_round(protocol).as_bytes());
            return Err(EPROTONOSUPPORT);
        }
        receive::forget_time(socket.0);
        Ok(mem::ManuallyDrop::new(socket).0 as usize)
    });
    count_or_error(raw) as i32
}

fn way_round(protocol: i32) -> &'static str {
    match protocol {
        CAN_ISOTP => {
            "an ISO-TP socket needs the network on the kernel's vcan0 and vcan1. Here, run ISO-TP over a raw \
             socket, as can-isotp's isotp.CanStack does in Python; or use `acnet dtc` and `acnet test`"
        }
        CAN_BCM => {
            "a BCM (broadcast manager) socket needs the network on the kernel's vcan0 and vcan1. Here, send on a \
             raw socket from a timer of your own, as `cangen -g` does, and python-can's send_periodic if it is \
             given a modifier_callback"
        }
        CAN_J1939 => {
            "a J1939 socket needs the network on the kernel's vcan0 and vcan1. Here, run J1939 over a raw socket"
        }
        _ => "the only CAN socket here is socket(PF_CAN, SOCK_RAW, CAN_RAW)",
    }
}

/// The index of the link that a `sockaddr_can` names.
pub(super) unsafe fn link_index(address: *const u8, len: u32) -> Outcome<i32> {
    if address.is_null() || (len as usize) < size_of::<CanAddress>() {
        return Err(EINVAL);
    }
    let address = unsafe { address.cast::<CanAddress>().read_unaligned() };
    if address.family == AF_CAN as u16 { Ok(address.link_index) } else { Err(EINVAL) }
}

/// Fills a `sockaddr_can`, and tells its length.
pub(super) unsafe fn write_address(link_index: i32, to: *mut u8, room: u32) -> u32 {
    unsafe { copy_out(&CanAddress::of(link_index), to, room as usize) };
    size_of::<CanAddress>() as u32
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn bind(fd: i32, address: *const u8, len: u32) -> i32 {
    if !broker::is_behind(fd) {
        return unsafe { real::bind(fd, address, len) };
    }
    let index = unsafe { link_index(address, len) };
    zero_or_error(index.and_then(|index| broker::tell(fd, Call::Bind(index), &[])))
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn getsockname(fd: i32, address: *mut u8, len: *mut u32) -> i32 {
    if len.is_null() || !broker::is_behind(fd) {
        return unsafe { real::getsockname(fd, address, len) };
    }
    let mut index = [0; 4];
    let asked = broker::ask(fd, Call::Name, &[], &mut index);
    zero_or_error(asked.map(|_| unsafe { *len = write_address(i32::from_ne_bytes(index), address, *len) }))
}

/// An option of SOL_SOCKET, which the local socket keeps for us.
pub(super) fn option(fd: i32, name: i32) -> i32 {
    let (mut value, mut len) = (0i32, 4);
    // SAFETY: the value is as long as is said.
    unsafe { real::getsockopt(fd, SOL_SOCKET, name, (&raw mut value).cast(), &mut len) };
    value
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn setsockopt(fd: i32, level: i32, name: i32, value: *const u8, len: u32) -> i32 {
    if level == SOL_CAN_RAW && broker::is_behind(fd) {
        return zero_or_error(match len as usize {
            len if len > MAX_BODY_BYTES => Err(EINVAL),
            1.. if value.is_null() => Err(EFAULT),
            len => broker::tell(fd, Call::SetOption(name), unsafe { items(value, len) }),
        });
    }
    match unsafe { real::setsockopt(fd, level, name, value, len) } {
        // Between local sockets, it is the sender's buffer that limits the queue.
        0 if level == SOL_SOCKET && matches!(name, SO_RCVBUF | SO_RCVBUFFORCE) && broker::is_behind(fd) => {
            zero_or_error(broker::tell(fd, Call::SetReceiveBuffer(option(fd, SO_RCVBUF)), &[]))
        }
        result => result,
    }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn getsockopt(fd: i32, level: i32, name: i32, value: *mut u8, len: *mut u32) -> i32 {
    let identity = match (level, name) {
        (SOL_SOCKET, SO_DOMAIN) => Some(AF_CAN),
        (SOL_SOCKET, SO_TYPE) => Some(SOCK_RAW),
        _ => None,
    };
    if (identity.is_none() && level != SOL_CAN_RAW) || len.is_null() || !broker::is_behind(fd) {
        return unsafe { real::getsockopt(fd, level, name, value, len) };
    }
    let len = unsafe { &mut *len };
    zero_or_error(match identity {
        Some(number) => unsafe { give_option(&number.to_ne_bytes(), false, value, len) },
        None => unsafe { get_can_option(fd, name, value, len) },
    })
}

/// Not inlined, so that its buffer is on the stack only when it is needed.
#[inline(never)]
unsafe fn get_can_option(fd: i32, name: i32, value: *mut u8, len: &mut u32) -> Outcome {
    let mut answer = [0; MAX_BODY_BYTES];
    let size = broker::ask(fd, Call::GetOption(name), &[], &mut answer)?;
    unsafe { give_option(&answer[..size], name == CAN_RAW_FILTER, value, len) }
}

unsafe fn give_option(answer: &[u8], must_be_whole: bool, value: *mut u8, len: &mut u32) -> Outcome {
    if must_be_whole && answer.len() > *len as usize {
        *len = answer.len() as u32;
        return Err(ERANGE);
    }
    *len = unsafe { copy_out(answer, value, *len as usize) } as u32;
    Ok(())
}
