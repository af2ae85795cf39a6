//! The links' names and indexes, and the other requests of `ioctl`.

use core::ffi::{CStr, c_char};

use super::abi::*;
use super::{broker, copy_out, real, receive, zero_or_error};
use crate::protocol::{FD_FRAME_BYTES, LINKS};

fn index_of(name: &[u8]) -> Option<i32> {
    LINKS.iter().find(|link| link.0.as_bytes() == name && broker::has_links()).map(|link| link.1)
}

fn name_of(index: i32) -> Option<[u8; 16]> {
    let (name, _) = LINKS.iter().find(|link| link.1 == index && broker::has_links())?;
    Some(core::array::from_fn(|place| name.as_bytes().get(place).copied().unwrap_or(0)))
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn if_nametoindex(name: *const c_char) -> u32 {
    unsafe {
        index_of(CStr::from_ptr(name).to_bytes())
            .map_or_else(|| real::if_nametoindex(name), i32::cast_unsigned)
    }
}

#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn if_indextoname(index: u32, to: *mut u8) -> *mut u8 {
    let Some(name) = name_of(index.cast_signed()) else { return unsafe { real::if_indextoname(index, to) } };
    unsafe { copy_out(&name, to, name.len()) };
    to
}

/// It is variadic in C. On these processors that passes the third argument as any other.
#[cfg_attr(shared_library, unsafe(no_mangle))]
unsafe extern "C" fn ioctl(fd: i32, request: usize, argument: *mut u8) -> i32 {
    match request as i32 {
        _ if argument.is_null() => {}
        SIOCGSTAMP | SIOCGSTAMPNS if broker::is_behind(fd) => {
            let time = receive::last_time(fd, request as i32 == SIOCGSTAMPNS);
            return zero_or_error(
                time.map(|time| unsafe { argument.cast::<[i64; 2]>().write_unaligned(time) }),
            );
        }
        // The kernel answers these on a socket of any family.
        kind @ (SIOCGIFNAME | SIOCGIFINDEX | SIOCGIFMTU | SIOCGIFFLAGS | SIOCGIFHWADDR) => {
            let asked = argument.cast::<LinkRequest>();
            if let Some(answer) = describe(kind, unsafe { asked.read_unaligned() }) {
                unsafe { asked.write_unaligned(answer) };
                return 0;
            }
        }
        _ => {}
    }
    unsafe { real::ioctl(fd, request, argument) }
}

/// `None` if it is not about one of our links.
fn describe(kind: i32, asked: LinkRequest) -> Option<LinkRequest> {
    if kind == SIOCGIFNAME {
        return Some(LinkRequest { name: name_of(asked.value)?, ..asked });
    }
    let index = index_of(CStr::from_bytes_until_nul(&asked.name).ok()?.to_bytes())?;
    let value = match kind {
        SIOCGIFMTU => FD_FRAME_BYTES as i32,
        SIOCGIFFLAGS => IFF_UP | IFF_RUNNING | IFF_NOARP,
        SIOCGIFHWADDR => ARPHRD_CAN,
        _ => index,
    };
    Some(LinkRequest { value, ..asked })
}
