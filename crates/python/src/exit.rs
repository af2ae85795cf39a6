//! Keeps a daemon thread out of Python ECUs once the interpreter is ending.
//!
//! Python ends such a thread wherever it next wants the GIL, and doing so below Rust's frames aborts the process.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// An ECU that hangs must not hold the exit up.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static TURNS: AtomicUsize = AtomicUsize::new(0);

/// It lasts while an ECU's own code runs.
pub(crate) struct Turn(());

impl Turn {
    pub(crate) fn begin(py: Python) -> Turn {
        while EXITING_THREAD.get().is_some_and(|&exiting| exiting != thread::current().id()) {
            py.detach(thread::park);
        }
        TURNS.fetch_add(1, Ordering::SeqCst);
        Turn(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        TURNS.fetch_sub(1, Ordering::SeqCst);
    }
}

/// For `atexit`: lets the turns that are under way end, and no other thread begin one.
#[pyfunction]
pub(crate) fn stop_turns(py: Python) {
    EXITING_THREAD.get_or_init(|| thread::current().id());
    let deadline = Instant::now() + LONGEST_WAIT;
    while TURNS.load(Ordering::SeqCst) > 0 && Instant::now() < deadline {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
    }
}
