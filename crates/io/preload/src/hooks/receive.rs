//! Every way to receive a frame.

use core::ffi::{CStr, c_char};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicU64, Ordering};

use super::abi::*;
use super::sockets::{option, write_address};
use super::{Outcome, broker, copy_out, count_or_error, items, real, say, set_errno};
use crate::protocol::{FD_FRAME_BYTES, Trailer};

/// For SIOCGSTAMP: the time of the last frame that was read from each descriptor, modulo the table's size.
static LAST_TIMES_NS: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; _];

fn last_time_ns(fd: i32) -> &'static AtomicU64 {
    &LAST_TIMES_NS[fd as usize % LAST_TIMES_NS.len()]
}

pub(super) fn forget_time(fd: i32) {
    last_time_ns(fd).store(0, Ordering::Relaxed);
}

pub(super) fn last_time(fd: i32, is_in_ns: bool) -> Outcome<[i64; 2]> {
    match last_time_ns(fd).load(Ordering::Relaxed) {
        0 => Err(ENOENT),
        time_ns => Ok(split_time(time_ns, is_in_ns)),
    }
}

/// A `timespec`, or a `timeval`.
fn split_time(time_ns: u64, is_in_ns: bool) -> [i64; 2] {
    [time_ns / 1_000_000_000, time_ns % 1_000_000_000 / if is_in_ns { 1 } else { 1000 }].map(u64::cast_signed)
}

unsafe fn receive_message(fd: i32, message: &mut Message, flags: i32) -> Outcome<usize> {
    if flags & MSG_ERRQUEUE != 0 {
        return Err(EAGAIN);
    }
    let mut packet = [0; FD_FRAME_BYTES + Trailer::BYTES];
    let received = unsafe { real::recv(fd, packet.as_mut_ptr(), packet.len(), flags & !MSG_TRUNC) };
    let (frame, trailer) = packet[..broker::unless_gone(received)?].split_last_chunk().ok_or(EINVAL)?;
    let trailer = Trailer::decode(trailer);
    if trailer.errno != 0 {
        return Err(trailer.errno);
    }
    last_time_ns(fd).store(trailer.time_ns, Ordering::Relaxed);

    let mut len = 0;
    for part in unsafe { items(message.parts, message.part_count) } {
        len += unsafe { copy_out(&frame[len..], part.base, part.len) };
    }
    message.flags = trailer.flags | if len < frame.len() { MSG_TRUNC } else { 0 };
    if !message.name.is_null() {
        message.name_len = unsafe { write_address(trailer.link_index, message.name, message.name_len) };
    }
    let room = core::mem::take(&mut message.control_len);
    if !message.control.is_null() {
        unsafe { add_controls(fd, message, room, &trailer) };
    }
    Ok(len)
}

/// Those that the socket's options ask for, in the kernel's order.
unsafe fn add_controls(fd: i32, message: &mut Message, room: usize, trailer: &Trailer) {
    let time = |is_in_ns| split_time(trailer.time_ns, is_in_ns);
    unsafe {
        if option(fd, SO_TIMESTAMPNS) != 0 {
            add_control(message, room, Control::new(SO_TIMESTAMPNS, time(true)));
        } else if option(fd, SO_TIMESTAMP) != 0 {
            add_control(message, room, Control::new(SO_TIMESTAMP, time(false)));
        }
        if option(fd, SO_TIMESTAMPING) & SOF_TIMESTAMPING_SOFTWARE != 0 {
            // The other two are a hardware clock's.
            add_control(message, room, Control::new(SO_TIMESTAMPING, [time(true), [0; 2], [0; 2]]));
        }
        if trailer.drops != 0 && option(fd, SO_RXQ_OVFL) != 0 {
            add_control(message, room, Control::new(SO_RXQ_OVFL, trailer.drops));
        }
    }
}

unsafe fn add_control<T>(message: &mut Message, room: usize, control: Control<T>) {
    let left = room - message.control_len;
    if left < control.len {
        message.flags |= MSG_CTRUNC;
    } else {
        message.control_len += unsafe { copy_out(&control, message.control.add(message.control_len), left) };
    }
}

unsafe fn receive_buffer(
    fd: i32,
    buffer: *mut u8,
    len: usize,
    flags: i32,
    from: *mut u8,
    from_len: *mut u32,
) -> isize {
    let parts = [IoVec::new(buffer, len)];
    let (mut message, from_len) = (Message::of(&parts), unsafe { from_len.as_mut() });
    if let Some(&mut room) = from_len {
        (message.name, message.name_len) = (from, room);
    }
    let received = unsafe { receive_message(fd, &mut message, flags) };
    if let Some(from_len) = from_len {
        *from_len = message.name_len;
    }
    count_or_error(received)
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn read(fd: i32, buffer: *mut u8, len: usize) -> isize {
    if len == 0 || !broker::is_behind(fd) {
        return unsafe { real::read(fd, buffer, len) };
    }
    unsafe { receive_buffer(fd, buffer, len, 0, null_mut(), null_mut()) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn recv(fd: i32, buffer: *mut u8, len: usize, flags: i32) -> isize {
    if !broker::is_behind(fd) {
        return unsafe { real::recv(fd, buffer, len, flags) };
    }
    unsafe { receive_buffer(fd, buffer, len, flags, null_mut(), null_mut()) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn recvfrom(
    fd: i32,
    buffer: *mut u8,
    len: usize,
    flags: i32,
    from: *mut u8,
    from_len: *mut u32,
) -> isize {
    if !broker::is_behind(fd) {
        return unsafe { real::recvfrom(fd, buffer, len, flags, from, from_len) };
    }
    unsafe { receive_buffer(fd, buffer, len, flags, from, from_len) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn readv(fd: i32, parts: *const IoVec, count: i32) -> isize {
    if count <= 0 || !broker::is_behind(fd) {
        return unsafe { real::readv(fd, parts, count) };
    }
    count_or_error(unsafe { receive_message(fd, &mut Message::of(items(parts, count as usize)), 0) })
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn recvmsg(fd: i32, message: *mut Message, flags: i32) -> isize {
    if message.is_null() || !broker::is_behind(fd) {
        return unsafe { real::recvmsg(fd, message, flags) };
    }
    count_or_error(unsafe { receive_message(fd, &mut *message, flags) })
}

/// The kernel looks at the timeout only once a frame has come. Here it has always run out by then.
#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn recvmmsg(
    fd: i32,
    messages: *mut CountedMessage,
    count: u32,
    flags: i32,
    timeout: *mut u8,
) -> i32 {
    if messages.is_null() || !broker::is_behind(fd) {
        return unsafe { real::recvmmsg(fd, messages, count, flags, timeout) };
    }
    let waits_for_one = flags & MSG_WAITFORONE != 0 || !timeout.is_null();
    let flags = flags & !MSG_WAITFORONE;
    // A look before each later frame leaves an error for the next call.
    let look = flags | MSG_PEEK | if waits_for_one { MSG_DONTWAIT } else { 0 };
    for received in 0..count {
        if received > 0 && unsafe { receive_message(fd, &mut Message::default(), look) }.is_err() {
            return received as i32;
        }
        let next = unsafe { &mut *messages.add(received as usize) };
        match unsafe { receive_message(fd, &mut next.message, flags) } {
            Ok(len) => next.len = len as u32,
            error if received == 0 => return count_or_error(error) as i32,
            Err(_) => return received as i32,
        }
    }
    count as i32
}

/// stdio reads without calling `read`, and would take each trailer for more frames.
#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn fdopen(fd: i32, mode: *const c_char) -> *mut u8 {
    let reads = || unsafe { CStr::from_ptr(mode) }.to_bytes().iter().any(|letter| b"r+".contains(letter));
    if !broker::is_behind(fd) || !reads() {
        return unsafe { real::fdopen(fd, mode) };
    }
    say(b"stdio cannot read a CAN socket here; use read or recv");
    set_errno(EOPNOTSUPP);
    null_mut()
}

// A program built with _FORTIFY_SOURCE calls these three, with the true size of its buffer as `room`.

fn fitting(len: usize, room: usize) -> usize {
    if len > room {
        say(b"buffer overflow detected");
        real::abort()
    }
    len
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn __read_chk(fd: i32, buffer: *mut u8, len: usize, room: usize) -> isize {
    unsafe { read(fd, buffer, fitting(len, room)) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn __recv_chk(fd: i32, buffer: *mut u8, len: usize, room: usize, flags: i32) -> isize {
    unsafe { recv(fd, buffer, fitting(len, room), flags) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn __recvfrom_chk(
    fd: i32,
    buffer: *mut u8,
    len: usize,
    room: usize,
    flags: i32,
    from: *mut u8,
    from_len: *mut u32,
) -> isize {
    unsafe { recvfrom(fd, buffer, fitting(len, room), flags, from, from_len) }
}
