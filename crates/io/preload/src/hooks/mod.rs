//! The functions that stand in for the C library's. Each has the C function's own contract for its pointers,
//! and calls it for whatever is not one of our sockets or links.

mod abi;
mod broker;
mod links;
mod real;
mod receive;
mod send;
mod sockets;

use core::ptr;

/// With an error number.
type Outcome<T = ()> = Result<T, i32>;

fn errno() -> i32 {
    // SAFETY: each thread has one, for as long as it runs.
    unsafe { *real::__errno_location() }
}

fn set_errno(number: i32) {
    // SAFETY: as above.
    unsafe { *real::__errno_location() = number }
}

/// From C's way of failing.
fn checked(result: isize) -> Outcome<usize> {
    usize::try_from(result).map_err(|_| errno())
}

/// To C's way of failing.
fn count_or_error(outcome: Outcome<usize>) -> isize {
    outcome.map_err(set_errno).map_or(-1, usize::cast_signed)
}

fn zero_or_error(outcome: Outcome) -> i32 {
    outcome.map_err(set_errno).map_or(-1, |()| 0)
}

/// Copies as much of `value` as there is room for, and tells how much that was.
unsafe fn copy_out<T: ?Sized>(value: &T, to: *mut u8, room: usize) -> usize {
    let count = if to.is_null() { 0 } else { size_of_val(value).min(room) };
    unsafe { ptr::copy_nonoverlapping(ptr::from_ref(value).cast(), to, count) };
    count
}

/// C may give a null pointer for no items.
unsafe fn items<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() { &[] } else { unsafe { core::slice::from_raw_parts(first, count) } }
}

/// A line on the program's standard error.
fn say(text: &[u8]) {
    let parts = [b"acnet: ", text, b"\n"].map(|part| abi::IoVec::new(part.as_ptr(), part.len()));
    // SAFETY: the parts outlive the call.
    unsafe { real::writev(2, parts.as_ptr(), 3) };
}

/// Without this, a program built with AddressSanitizer refuses to start behind any preloaded library.
#[cfg_attr(shared_library, unsafe(no_mangle))]
extern "C" fn __asan_default_options() -> *const core::ffi::c_char {
    c"verify_asan_link_order=0".as_ptr()
}

#[cfg(shared_library)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    real::abort()
}
