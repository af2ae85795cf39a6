//! Where a scenario lives, and so where the files that it names are read from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use acnet_files::FileError;
use acnet_vehicle::Vehicle;

use super::{Shelf, cycle};
use crate::Error;
use crate::scenario::Column;

pub(crate) const MAX_SCENARIO_BYTES: u64 = 1 << 20;
const MAX_CYCLE_BYTES: u64 = 8 << 20;

pub(super) struct Home {
    /// `None` for the disk.
    shelf: Option<Shelf>,
    folder: PathBuf,
    cycles: HashMap<PathBuf, Vec<Column>>,
    /// The files that were read from the disk.
    pub(super) inputs: Vec<PathBuf>,
}

impl Home {
    pub(super) fn of(scenario: &Path, shelf: Option<Shelf>) -> Home {
        let folder = scenario.parent().unwrap_or(scenario).to_owned();
        Home { shelf, folder, cycles: HashMap::new(), inputs: Vec::new() }
    }

    pub(super) fn scenario_text(&mut self, path: &Path) -> Result<String, Error> {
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
        Ok(from_disk()?)
    }

    pub(super) fn cycle(&mut self, name: &str) -> Result<Vec<Column>, Error> {
        let path = self.folder.join(name);
        if !self.cycles.contains_key(&path) {
            let text = self.read(&path, || acnet_files::read_text(&path, MAX_CYCLE_BYTES))?;
            let columns = cycle::parse(&text).map_err(|it| it.in_file(&path.to_string_lossy()))?;
            self.cycles.insert(path.clone(), columns);
        }
        Ok(self.cycles[&path].clone())
    }

    pub(super) fn vehicle(&mut self, name: &str) -> Result<Vehicle, Error> {
        self.inputs.extend(acnet_files::vehicle_path(name, &self.folder));
        Ok(acnet_files::load_vehicle(name, &self.folder)?)
    }
}
