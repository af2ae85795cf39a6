//! When a process ends.

use std::{env, io, process, thread};

use tokio::signal::unix::{SignalKind, signal};

/// Set by a parent that holds the other end of the process's standard input.
pub const PARENT_PIPE: &str = "ACNET_PARENT_PIPE";

/// Comes true on SIGINT or SIGTERM. The signals are caught from this call on.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Under [`PARENT_PIPE`], ends the process when the pipe closes, so that not even `kill -9` leaves an orphan.
pub fn end_with_parent(clean_up: fn()) {
    if env::var_os(PARENT_PIPE).is_some() {
        thread::spawn(move || {
            // An error is the end of the pipe too.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            clean_up();
            process::exit(0);
        });
    }
}
