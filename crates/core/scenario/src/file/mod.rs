//! Reading scenario files.

mod attack;
mod cycle;
mod expectation;
mod explore;
mod home;
mod invariant;
mod messages;
pub(crate) mod parse;
mod step;

use std::path::{Path, PathBuf};

use acnet_catalog::{DbcFile, Dbcs};
use acnet_vehicle::Vehicle;

use crate::Error;
pub(crate) use cycle::SpeedUnit;
pub use cycle::is_drive_cycle;

/// Where the files that a scenario names come from.
pub trait Files {
    /// The text of a drive cycle.
    fn cycle(&mut self, path: &Path) -> Result<String, Error>;

    fn dbc(&mut self, path: &Path) -> Result<DbcFile, Error>;

    /// Those that every scenario gets, besides its own.
    fn chosen_dbcs(&self) -> &'static Dbcs;

    /// A built-in vehicle by its id, or a vehicle file by its path from `folder`.
    fn vehicle(&mut self, id_or_path: &str, folder: &Path) -> Result<Vehicle, Error>;

    /// Those on a disk that have been read so far, which no output may overwrite.
    fn inputs(&self) -> Vec<PathBuf>;
}
