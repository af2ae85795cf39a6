//! `acnet exec`

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

use std::ffi::OsString;

pub(crate) use self::system::{run, serve_preloaded_programs, supervise_if_asked};

#[derive(Debug, clap::Args)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct Args {
    /// The program and its arguments, after --
    #[arg(value_name = "PROGRAM", trailing_var_arg = true, required_unless_present = "library")]
    words: Vec<OsString>,
    /// Write the preloaded library to standard output, for a container image
    #[arg(long, hide = true, conflicts_with = "words")]
    library: bool,
}
