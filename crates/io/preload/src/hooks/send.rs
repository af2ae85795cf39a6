//! Every way to send a frame. Each returns once the broker has passed it on, so frames keep their order across
//! sockets, none is lost at exit, and a socket is always writable, as on vcan.

use super::abi::*;
use super::sockets::link_index;
use super::{Outcome, broker, copy_out, count_or_error, items, real};
use crate::protocol::{Call, FD_FRAME_BYTES};

unsafe fn send_message(fd: i32, message: &Message) -> Outcome<usize> {
    // Every call that sends is a point at which a thread can be cancelled.
    unsafe { real::pthread_testcancel() };
    let has_address = !message.name.is_null() && message.name_len > 0;
    let link = has_address.then(|| unsafe { link_index(message.name, message.name_len) }).transpose()?;
    // With a byte to spare, whatever is too long for a frame stays so.
    let (mut frame, mut len) = ([0; FD_FRAME_BYTES + 1], 0);
    for part in unsafe { items(message.parts, message.part_count) } {
        let room = &mut frame[len..];
        len += unsafe { copy_out(items(part.base, part.len.min(room.len())), room.as_mut_ptr(), room.len()) };
    }
    broker::tell(fd, Call::Send(link), &frame[..len]).map(|()| len)
}

unsafe fn send_buffer(fd: i32, buffer: *const u8, len: usize, to: *const u8, to_len: u32) -> isize {
    let parts = [IoVec::new(buffer, len)];
    let message = Message { name: to.cast_mut(), name_len: to_len, ..Message::of(&parts) };
    count_or_error(unsafe { send_message(fd, &message) })
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn write(fd: i32, buffer: *const u8, len: usize) -> isize {
    if !broker::is_behind(fd) {
        return unsafe { real::write(fd, buffer, len) };
    }
    unsafe { send_buffer(fd, buffer, len, core::ptr::null(), 0) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn send(fd: i32, buffer: *const u8, len: usize, flags: i32) -> isize {
    if !broker::is_behind(fd) {
        return unsafe { real::send(fd, buffer, len, flags) };
    }
    unsafe { send_buffer(fd, buffer, len, core::ptr::null(), 0) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn sendto(
    fd: i32,
    buffer: *const u8,
    len: usize,
    flags: i32,
    to: *const u8,
    to_len: u32,
) -> isize {
    if !broker::is_behind(fd) {
        return unsafe { real::sendto(fd, buffer, len, flags, to, to_len) };
    }
    unsafe { send_buffer(fd, buffer, len, to, to_len) }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn writev(fd: i32, parts: *const IoVec, count: i32) -> isize {
    if count < 0 || !broker::is_behind(fd) {
        return unsafe { real::writev(fd, parts, count) };
    }
    count_or_error(unsafe { send_message(fd, &Message::of(items(parts, count as usize))) })
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn sendmsg(fd: i32, message: *const Message, flags: i32) -> isize {
    if message.is_null() || !broker::is_behind(fd) {
        return unsafe { real::sendmsg(fd, message, flags) };
    }
    count_or_error(unsafe { send_message(fd, &*message) })
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn sendmmsg(fd: i32, messages: *mut CountedMessage, count: u32, flags: i32) -> i32 {
    if messages.is_null() || !broker::is_behind(fd) {
        return unsafe { real::sendmmsg(fd, messages, count, flags) };
    }
    for sent in 0..count {
        let next = unsafe { &mut *messages.add(sent as usize) };
        match unsafe { send_message(fd, &next.message) } {
            Ok(len) => next.len = len as u32,
            error if sent == 0 => return count_or_error(error) as i32,
            Err(_) => return sent as i32,
        }
    }
    count as i32
}
