//! Standard output, without the panic of `println!` when its reader has gone or its disk is full.

use std::fs;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

use crate::exit::ClosedPipe;

/// Writes and flushes. A reader that has gone, as `head` does, changes neither the work nor the exit status.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    stream(text).or_else(|error| if error.is::<ClosedPipe>() { Ok(()) } else { Err(error) })
}

/// For a command that only prints, and might go on for ever. Pass its error up: it ends quietly with its reader.
pub(crate) fn stream(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.with_context(|| {
            let file = fs::read_link("/proc/self/fd/1").unwrap_or_else(|_| "standard output".into());
            format!("cannot write to {}", file.display())
        }),
    }
}

/// As [`print`], with a newline.
pub(crate) fn line(text: impl AsRef<str>) -> Result<()> {
    print(format!("{}\n", text.as_ref()))
}

/// A line of a command's results. If standard output `carries_a_file`, nothing else may go there.
pub(crate) fn result(carries_a_file: bool, text: impl AsRef<str>) -> Result<()> {
    if !carries_a_file {
        return line(text);
    }
    // If standard error is closed, the status is all that can be said.
    let _ = writeln!(io::stderr(), "{}", text.as_ref());
    Ok(())
}
