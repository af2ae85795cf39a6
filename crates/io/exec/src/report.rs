//! What the supervisor tells the front process, on a socket that the front gave it as standard input.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Report {
    Started {
        pid: i32,
    },
    /// `lingers` if descendants of the program live on, and the supervisor with them.
    Ended {
        wait_status: i32,
        lingers: bool,
    },
}

impl Report {
    /// The front may have been killed, and then nobody needs to know.
    pub(crate) fn send(self, mut front: &UnixStream) {
        let (kind, number) = match self {
            Report::Started { pid } => (0, pid),
            Report::Ended { wait_status, lingers } => (1 + u8::from(lingers), wait_status),
        };
        let _ = front.write_all(&[&[kind], &number.to_ne_bytes()[..]].concat());
    }

    pub(crate) fn receive(mut supervisor: &UnixStream) -> io::Result<Report> {
        let mut bytes = [0; 5];
        supervisor.read_exact(&mut bytes)?;
        let [kind, number @ ..] = bytes;
        let number = i32::from_ne_bytes(number);
        Ok(match kind {
            0 => Report::Started { pid: number },
            _ => Report::Ended { wait_status: number, lingers: kind == 2 },
        })
    }
}
