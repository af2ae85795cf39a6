//! The end of what a guest writes to its log.

use std::io::{ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use acnet_text::printable;

const KEPT_BYTES: usize = 4096;
const SHOWN_LINES: usize = 10;
const SHOWN_LETTERS: usize = 300;
/// Of a pipe.
const CAPACITY: usize = 1 << 16;

pub(crate) struct Log {
    /// `None` once it is closed.
    pipe: Option<std::fs::File>,
    tail: Vec<u8>,
    /// It also goes to standard error, as it comes.
    is_shown: bool,
}

impl Log {
    pub(crate) fn of(pipe: OwnedFd, is_shown: bool) -> std::io::Result<Log> {
        rustix::io::ioctl_fionbio(&pipe, true)?;
        Ok(Log { pipe: Some(pipe.into()), tail: Vec::new(), is_shown })
    }

    pub(crate) fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Takes what is there, and never waits.
    pub(crate) fn read(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        let kept = self.tail.len();
        match pipe.take(CAPACITY as u64).read_to_end(&mut self.tail) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Ok(CAPACITY) => {}
            _ => self.pipe = None,
        }
        if self.is_shown {
            // If standard error is closed, there is nobody to show it to.
            let _ = std::io::Write::write_all(&mut std::io::stderr(), &self.tail[kept..]);
        }
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES));
    }

    /// To follow a cause: each line after a line break. It is empty if the log is.
    pub(crate) fn last_lines(&mut self) -> String {
        self.read();
        let text = String::from_utf8_lossy(&self.tail);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let shown =
            |line: &&str| format!("\n  | {}", printable(&line[..line.floor_char_boundary(SHOWN_LETTERS)]));
        lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(shown).collect()
    }
}
