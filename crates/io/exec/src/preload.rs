//! Puts the library into a program's environment, and takes it out.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, iter};

use acnet_preload::LIBRARY;
use acnet_preload::protocol::BROKER_VARIABLE;
use rustix::fs::{MemfdFlags, memfd_create};

const PRELOAD: &str = "LD_PRELOAD";
/// Part of the library's name, in memory and in the container image.
const NAME: &str = "acnet-preload";

fn broker_variable() -> &'static OsStr {
    OsStr::from_bytes(BROKER_VARIABLE.to_bytes())
}

/// The library as a file in memory, so that it needs no folder that is writable, executable and free of spaces.
#[derive(Debug)]
pub(crate) struct Library(File);

impl Library {
    pub(crate) fn unpack() -> io::Result<Library> {
        let mut file = File::from(memfd_create(NAME, MemfdFlags::CLOEXEC)?);
        file.write_all(LIBRARY)?;
        Ok(Library(file))
    }

    /// The path leads through this process, so it also works for a grandchild that inherits no descriptors.
    pub(crate) fn add_to(&self, command: &mut Command, broker: &str) -> io::Result<()> {
        let path = fs::canonicalize("/proc/self")?.join(format!("fd/{}", self.0.as_raw_fd()));
        let libraries: Vec<_> = iter::once(path.into()).chain(other_libraries()).collect();
        command.env(PRELOAD, libraries.join(OsStr::new(":"))).env(broker_variable(), broker);
        Ok(())
    }
}

/// Takes out a library that the image, or an outer `acnet exec`, has put in.
pub(crate) fn remove_from(command: &mut Command) {
    if preloaded().iter().any(is_ours) {
        command.env(PRELOAD, other_libraries().collect::<Vec<_>>().join(OsStr::new(":")));
    }
    command.env_remove(broker_variable());
}

/// Whether programs here have the library without `acnet exec`, as in the container image. They then look to
/// `acnet bus` for their broker.
pub fn is_preloaded_everywhere() -> bool {
    env::var_os(broker_variable()).is_none() && preloaded().iter().any(is_ours)
}

fn preloaded() -> Vec<OsString> {
    let list = env::var_os(PRELOAD).unwrap_or_default();
    let entries = list.as_bytes().split(|byte| b": ".contains(byte)).filter(|entry| !entry.is_empty());
    entries.map(|entry| OsStr::from_bytes(entry).to_owned()).collect()
}

fn other_libraries() -> impl Iterator<Item = OsString> {
    preloaded().into_iter().filter(|entry| !is_ours(entry))
}

fn is_ours(entry: &OsString) -> bool {
    let path = fs::read_link(entry).unwrap_or_else(|_| PathBuf::from(entry));
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(NAME))
}
