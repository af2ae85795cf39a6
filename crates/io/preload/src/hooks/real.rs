//! The C library's own functions.

use core::ffi::{c_char, c_void};
use core::sync::atomic::{AtomicPtr, Ordering};
use core::{mem, ptr};

use super::abi::{CountedMessage, IoVec, LocalAddress, Message};

#[cfg_attr(shared_library, link(name = "dl"), link(name = "pthread"), link(name = "c"))]
unsafe extern "C" {
    pub(super) safe fn __errno_location() -> *mut i32;
    pub(super) safe fn abort() -> !;
    pub(super) safe fn pthread_setcancelstate(state: i32, before: &mut i32) -> i32;
    pub(super) fn pthread_testcancel();
    pub(super) fn close(fd: i32) -> i32;
    pub(super) fn connect(fd: i32, address: *const LocalAddress, len: u32) -> i32;
    pub(super) fn getenv(name: *const c_char) -> *const c_char;
    pub(super) fn getpeername(fd: i32, address: *mut LocalAddress, len: *mut u32) -> i32;
    pub(super) fn pipe2(ends: *mut [i32; 2], flags: i32) -> i32;
    fn dlsym(handle: isize, name: *const u8) -> *mut c_void;
}

const RTLD_NEXT: isize = -1;

/// For each function that a hook hides, one that calls the hidden one.
macro_rules! hidden {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {
        $(
            mod $name {
                use super::*;

                pub(super) fn address() -> *mut c_void {
                    static FOUND: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
                    if FOUND.load(Ordering::Relaxed).is_null() {
                        let name = concat!(stringify!($name), "\0");
                        FOUND.store(unsafe { dlsym(RTLD_NEXT, name.as_ptr()) }, Ordering::Relaxed);
                    }
                    FOUND.load(Ordering::Relaxed)
                }
            }

            pub(super) unsafe fn $name($($argument: $kind),*) -> $result {
                type Function = unsafe extern "C" fn($($kind),*) -> $result;
                unsafe { mem::transmute::<*mut c_void, Function>($name::address())($($argument),*) }
            }
        )*

        /// Runs when the library is loaded, since a signal handler may not call `dlsym`.
        #[cfg(shared_library)]
        #[used]
        #[unsafe(link_section = ".init_array")]
        static FIND_ALL: extern "C" fn() = {
            extern "C" fn find_all() {
                $($name::address();)*
            }
            find_all
        };
    };
}

hidden! {
    fn socket(domain: i32, kind: i32, protocol: i32) -> i32;
    fn bind(fd: i32, address: *const u8, len: u32) -> i32;
    fn getsockname(fd: i32, address: *mut u8, len: *mut u32) -> i32;
    fn setsockopt(fd: i32, level: i32, name: i32, value: *const u8, len: u32) -> i32;
    fn getsockopt(fd: i32, level: i32, name: i32, value: *mut u8, len: *mut u32) -> i32;
    fn ioctl(fd: i32, request: usize, argument: *mut u8) -> i32;
    fn if_nametoindex(name: *const c_char) -> u32;
    fn if_indextoname(index: u32, name: *mut u8) -> *mut u8;
    fn fdopen(fd: i32, mode: *const c_char) -> *mut u8;
    fn read(fd: i32, buffer: *mut u8, len: usize) -> isize;
    fn readv(fd: i32, parts: *const IoVec, count: i32) -> isize;
    fn recv(fd: i32, buffer: *mut u8, len: usize, flags: i32) -> isize;
    fn recvfrom(fd: i32, buffer: *mut u8, len: usize, flags: i32, from: *mut u8, from_len: *mut u32) -> isize;
    fn recvmsg(fd: i32, message: *mut Message, flags: i32) -> isize;
    fn recvmmsg(fd: i32, messages: *mut CountedMessage, count: u32, flags: i32, timeout: *mut u8) -> i32;
    fn write(fd: i32, buffer: *const u8, len: usize) -> isize;
    fn writev(fd: i32, parts: *const IoVec, count: i32) -> isize;
    fn send(fd: i32, buffer: *const u8, len: usize, flags: i32) -> isize;
    fn sendto(fd: i32, buffer: *const u8, len: usize, flags: i32, to: *const u8, to_len: u32) -> isize;
    fn sendmsg(fd: i32, message: *const Message, flags: i32) -> isize;
    fn sendmmsg(fd: i32, messages: *mut CountedMessage, count: u32, flags: i32) -> i32;
}
