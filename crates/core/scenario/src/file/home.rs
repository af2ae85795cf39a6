//! The folder of a scenario, from which the files that it names are taken.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use acnet_catalog::DbcFile;
use acnet_vehicle::Vehicle;

use super::{Files, cycle};
use crate::Error;
use crate::scenario::Column;

pub(super) struct Home<'a> {
    pub(super) files: &'a mut dyn Files,
    /// For [`Scenario::notes_of`](crate::Scenario::notes_of).
    pub(super) notes: Vec<String>,
    folder: &'a Path,
    /// Each is read once, however many steps drive it.
    cycles: HashMap<PathBuf, Vec<Column>>,
}

impl<'a> Home<'a> {
    pub(super) fn of(scenario: &'a Path, files: &'a mut dyn Files) -> Home<'a> {
        let folder = scenario.parent().unwrap_or(scenario);
        Home { files, notes: Vec::new(), folder, cycles: HashMap::new() }
    }

    pub(super) fn cycle(&mut self, name: &str) -> Result<Vec<Column>, Error> {
        let path = self.folder.join(name);
        if !self.cycles.contains_key(&path) {
            let columns = cycle::parse(&self.files.cycle(&path)?);
            self.cycles
                .insert(path.clone(), columns.map_err(|it| Error::in_file(&path.to_string_lossy(), it))?);
        }
        Ok(self.cycles[&path].clone())
    }

    pub(super) fn dbc(&mut self, name: &str) -> Result<DbcFile, Error> {
        self.files.dbc(&self.folder.join(name))
    }

    pub(super) fn vehicle(&mut self, name: &str) -> Result<Vehicle, Error> {
        self.files.vehicle(name, self.folder)
    }
}
