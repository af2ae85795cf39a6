//! Reads a scenario and the files that it names, from the disk or from a shelf.

use std::path::{Path, PathBuf};

use acnet_catalog::{DbcFile, Dbcs};
use acnet_files::FileError;
use acnet_scenario::{Error, Files};
use acnet_vehicle::Vehicle;

use crate::Shelf;

pub(crate) const MAX_SCENARIO_BYTES: u64 = 1 << 20;
const MAX_CYCLE_BYTES: u64 = 8 << 20;
const MAX_DBC_BYTES: u64 = 32 << 20;

/// By default it reads the disk.
#[derive(Debug, Default)]
pub struct Reader {
    shelf: Option<Shelf>,
    chosen_dbcs: Option<&'static Dbcs>,
    inputs: Vec<PathBuf>,
}

fn as_input(cause: FileError) -> Error {
    Error::Input(cause.to_string())
}

/// DBC files from the disk.
pub fn read_dbcs(paths: &[PathBuf]) -> Result<&'static Dbcs, Error> {
    let files = paths.iter().map(|path| Reader::default().dbc(path)).collect::<Result<_, _>>()?;
    Dbcs::of(files).map_err(|cause| Error::Input(cause.to_string()))
}

impl Reader {
    pub(crate) fn of(shelf: Option<Shelf>, chosen_dbcs: Option<&'static Dbcs>) -> Reader {
        Reader { shelf, chosen_dbcs, inputs: Vec::new() }
    }

    pub(crate) fn scenario(&mut self, path: &Path) -> Result<String, Error> {
        self.read(path, || acnet_files::read_toml(path, MAX_SCENARIO_BYTES))
    }

    fn read(
        &mut self,
        path: &Path,
        from_disk: impl FnOnce() -> Result<String, FileError>,
    ) -> Result<String, Error> {
        if let Some(shelf) = self.shelf {
            return shelf.read(path).map(str::to_owned);
        }
        self.inputs.push(path.to_owned());
        from_disk().map_err(as_input)
    }
}

impl Files for Reader {
    fn cycle(&mut self, path: &Path) -> Result<String, Error> {
        self.read(path, || acnet_files::read_foreign_text(path, MAX_CYCLE_BYTES))
    }

    fn dbc(&mut self, path: &Path) -> Result<DbcFile, Error> {
        let text = self.read(path, || acnet_files::read_foreign_text(path, MAX_DBC_BYTES))?;
        Ok(DbcFile { source: path.to_string_lossy().into_owned(), text })
    }

    fn chosen_dbcs(&self) -> &'static Dbcs {
        self.chosen_dbcs.unwrap_or(Dbcs::none())
    }

    fn vehicle(&mut self, id_or_path: &str, folder: &Path) -> Result<Vehicle, Error> {
        let vehicle = acnet_files::load_vehicle(id_or_path, folder).map_err(as_input)?;
        self.inputs.extend_from_slice(vehicle.files());
        Ok(vehicle)
    }

    fn inputs(&self) -> Vec<PathBuf> {
        let chosen = self.chosen_dbcs().files().iter().map(|file| PathBuf::from(&file.source));
        self.inputs.iter().cloned().chain(chosen).collect()
    }
}
