//! Why a program was not run.

use std::io::{self, ErrorKind};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run {program}: {cause}")]
    Start { program: String, cause: io::Error },
    #[error(
        "{0} is statically linked, so acnet cannot reach its sockets. Link it dynamically (in C, without \
         -static), give it a socketcand client, or put the network on the kernel's vcan0 and vcan1"
    )]
    Static(String),
    #[error(
        "{0} changes its user or group, so acnet cannot reach its sockets. Change them first, as in \
         `sudo acnet exec -- PROGRAM`"
    )]
    SetsUser(String),
    #[error("on this processor, `acnet exec` needs the network on the kernel's vcan0 and vcan1")]
    NoLibrary,
    #[error("the process that served the program's sockets has died, and the program was ended")]
    SupervisorDied,
    #[error("cannot prepare the program's sockets: {0}")]
    System(#[from] io::Error),
}

impl From<rustix::io::Errno> for Error {
    fn from(errno: rustix::io::Errno) -> Error {
        Error::System(errno.into())
    }
}

impl Error {
    /// 126 and 127 are the shell's.
    pub fn exit_status(&self) -> u8 {
        match self {
            Error::Start { cause, .. } if cause.kind() == ErrorKind::NotFound => 127,
            Error::Start { .. } => 126,
            Error::Static(_) | Error::SetsUser(_) | Error::NoLibrary => 2,
            Error::SupervisorDied | Error::System(_) => 1,
        }
    }
}
