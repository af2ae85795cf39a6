//! What a signal does to a command that writes files.

use std::{fs, process, thread};

use anyhow::Result;
use nix::sys::signal::{SigSet, Signal, raise};

/// From now on, a signal to end the process does so only once its drafts and its guests are gone. Call it before any thread
/// is started, as threads inherit what is blocked.
pub(crate) fn leave_no_drafts() -> Result<()> {
    let ignored = ignored_signals().unwrap_or(0);
    let endings = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];
    let endings = SigSet::from_iter(endings.into_iter().filter(|&it| ignored >> (it as u32 - 1) & 1 == 0));
    // With SIGXFSZ blocked, a limit on the size of files is an error of the write, as a full disk is.
    (endings | SigSet::from(Signal::SIGXFSZ)).thread_block()?;
    thread::spawn(move || {
        let Ok(signal) = endings.wait() else { return };
        acnet_runner::discard_drafts();
        acnet_standin::end_all_guests();
        // A shell ends its own loop only if the child dies of the signal itself.
        let _ = endings.thread_unblock().and_then(|()| raise(signal));
        process::exit(128 + signal as i32);
    });
    Ok(())
}

/// A bit for each, from signal 1. `nohup` ignores SIGHUP, but Linux alone lets a blocked signal arrive all the same.
fn ignored_signals() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}
