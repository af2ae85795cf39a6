//! What a signal does to a command that writes files.

use std::{process, thread};

use anyhow::Result;
use nix::sys::signal::{SigSet, Signal, raise};

/// From now on SIGINT and SIGTERM end the process only once its drafts are removed. Call it before any thread
/// is started, as threads inherit what is blocked.
pub(crate) fn leave_no_drafts() -> Result<()> {
    let endings = Signal::SIGINT | Signal::SIGTERM;
    // With SIGXFSZ blocked, a limit on the size of files is an error of the write, as a full disk is.
    (endings | SigSet::from(Signal::SIGXFSZ)).thread_block()?;
    thread::spawn(move || {
        let Ok(signal) = endings.wait() else { return };
        acnet_scenario::discard_drafts();
        // A shell ends its own loop only if the child dies of the signal itself.
        let _ = endings.thread_unblock().and_then(|()| raise(signal));
        process::exit(128 + signal as i32);
    });
    Ok(())
}
