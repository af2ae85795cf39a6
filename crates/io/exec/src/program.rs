//! The user's program, and whether a library can be preloaded into it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use elf::ElfStream;
use elf::abi::PT_INTERP;
use elf::endian::AnyEndian;
use rustix::fs::Mode;
use rustix::process::{getgid, getuid};

use crate::Error;

#[derive(Debug, Clone, Copy)]
pub struct Program<'a> {
    pub name: &'a OsString,
    pub arguments: &'a [OsString],
    /// Added to the environment.
    pub variables: &'a [(String, String)],
}

impl Program<'_> {
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(self.name);
        command.args(self.arguments).envs(self.variables.iter().cloned());
        command
    }

    pub(crate) fn cannot_start(&self, cause: io::Error) -> Error {
        Error::Start { program: self.name.display().to_string(), cause }
    }

    /// Refuses one that would ignore the library in silence, and so reach the kernel's links, which may be
    /// another network's. What is missing or unreadable is left for the attempt to start it.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Ok(path) = which::which(self.name) else { return Ok(()) };
        let shown = || path.display().to_string();
        let file = path.metadata()?;
        let mode = Mode::from_raw_mode(file.mode());
        if mode.contains(Mode::SUID) && file.uid() != getuid().as_raw()
            || mode.contains(Mode::SGID) && file.gid() != getgid().as_raw()
        {
            return Err(Error::SetsUser(shown()));
        }
        // A script is no ELF file. A dynamic program names the loader, which is what preloads.
        match File::open(&path).ok().and_then(|file| ElfStream::<AnyEndian, _>::open_stream(file).ok()) {
            Some(elf) if elf.segments().iter().all(|it| it.p_type != PT_INTERP) => {
                Err(Error::Static(shown()))
            }
            _ => Ok(()),
        }
    }
}
