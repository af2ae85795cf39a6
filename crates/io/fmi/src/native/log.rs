//! The FMU's logger. Its messages go to standard error.

use std::ffi::{CStr, c_char};
use std::io::Write;
use std::sync::Mutex;

use acnet_text::printable;

use super::library::Status;

/// An FMU says why a call fails by logging it, so the last complaint is kept for the breakdown.
#[derive(Default)]
pub(super) struct Log {
    complaint: Mutex<Option<String>>,
}

impl Log {
    pub(super) fn take_complaint(&self) -> Option<String> {
        self.complaint.lock().ok()?.take()
    }
}

/// # Safety
/// `log` is null or the one that the FMU was given, and `message` is null or a C string.
pub(super) unsafe extern "C" fn fmi3(
    log: *const Log,
    status: Status,
    _: *const c_char,
    message: *const c_char,
) {
    const MOST_KEPT_LETTERS: usize = 300;
    if message.is_null() {
        return;
    }
    // SAFETY: the caller promises both.
    let (log, message) = unsafe { (log.as_ref(), CStr::from_ptr(message).to_string_lossy()) };
    let level = if status == Status::OK { String::new() } else { format!("{}: ", status.name()) };
    // A closed log is no reason to stop the run.
    let _ = std::io::stderr().write_all(format!("{level}{}\n", message.trim_end()).as_bytes());
    if let Some(mut complaint) = log.filter(|_| status.is_failure()).and_then(|it| it.complaint.lock().ok()) {
        *complaint = Some(printable(&message.trim().chars().take(MOST_KEPT_LETTERS).collect::<String>()));
    }
}

/// FMI 2's logger, for a message that is to stand as it is.
///
/// # Safety
/// As for [`fmi3`].
pub(super) unsafe extern "C" fn fmi2_verbatim(
    log: *const Log,
    _instance: *const c_char,
    status: Status,
    category: *const c_char,
    message: *const c_char,
) {
    // SAFETY: the same promise.
    unsafe { fmi3(log, status, category, message) }
}

/// FMI 2's logger takes a format and arguments, like `printf`, and stable Rust cannot define such a function. But on
/// these machines the arguments travel as fixed ones would: integers and pointers in one row, and doubles in another.
const ARGUMENTS_TRAVEL_AS_FIXED: bool =
    cfg!(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")));
const MOST_ARGUMENTS: usize = 8;

/// Takes the start of both rows and hands it to `snprintf`, which reads only what the format names.
///
/// # Safety
/// As for [`fmi3`], and the arguments are those of the format.
#[rustfmt::skip]
pub(super) unsafe extern "C" fn fmi2_formatting(
    log: *const Log, _instance: *const c_char, status: Status, category: *const c_char, format: *const c_char,
    i0: usize, i1: usize, i2: usize, i3: usize, i4: usize, i5: usize, i6: usize, i7: usize,
    d0: f64, d1: f64, d2: f64, d3: f64, d4: f64, d5: f64, d6: f64, d7: f64,
) {
    let mut line = [0 as c_char; 4096];
    // SAFETY: the format is a C string, and names no more than is passed on. `snprintf` ends the line with a zero.
    unsafe {
        let is_formatted = ARGUMENTS_TRAVEL_AS_FIXED
            && !format.is_null()
            && can_format(CStr::from_ptr(format).to_bytes())
            && libc::snprintf(
                line.as_mut_ptr(), line.len(), format,
                i0, i1, i2, i3, i4, i5, i6, i7, d0, d1, d2, d3, d4, d5, d6, d7,
            ) >= 0;
        fmi3(log, status, category, if is_formatted { line.as_ptr() } else { format });
    }
}

/// Whether it has only ordinary conversions, and few enough. A message with a stray `%`, as in "50% set", has not.
fn can_format(format: &[u8]) -> bool {
    let (mut bytes, mut arguments) = (format.iter(), 0);
    while bytes.any(|&byte| byte == b'%') {
        let mut rest = bytes.by_ref().inspect(|&&byte| arguments += usize::from(byte == b'*'));
        match rest.find(|byte| !b"-+#.*0123456789hljzt".contains(byte)) {
            Some(b'%') => {}
            Some(letter) if b"diouxXeEfFgGaAcsp".contains(letter) => arguments += 1,
            _ => return false,
        }
    }
    arguments <= MOST_ARGUMENTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_that_could_read_or_write_astray_is_left_alone() {
        for format in ["plain", "%s at %-8.3f%%, %lu", &"%.*f".repeat(4)] {
            assert!(can_format(format.as_bytes()), "{format}");
        }
        for format in ["50% set", "100%", "%n", "%Lf", "%9$s", &"%d".repeat(9), &"%.*f".repeat(5)] {
            assert!(!can_format(format.as_bytes()), "{format}");
        }
    }
}
