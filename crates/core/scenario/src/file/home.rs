//! The folder of a scenario, from which the files that it names are taken.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use acnet_catalog::DbcFile;
use acnet_text::printable;
use acnet_vehicle::Vehicle;

use super::Files;
use super::cycle::{self, Asked, SpeedUnit};
use crate::Error;
use crate::scenario::Column;

pub(super) struct Home<'a> {
    pub(super) files: &'a mut dyn Files,
    /// For [`Scenario::notes_of`](crate::Scenario::notes_of).
    pub(super) notes: Vec<String>,
    folder: &'a Path,
    /// Each is read once, however many steps drive it.
    cycles: HashMap<(PathBuf, Option<SpeedUnit>), Vec<Column>>,
}

impl<'a> Home<'a> {
    pub(super) fn of(scenario: &'a Path, files: &'a mut dyn Files) -> Home<'a> {
        let folder = scenario.parent().unwrap_or(scenario);
        Home { files, notes: Vec::new(), folder, cycles: HashMap::new() }
    }

    pub(super) fn cycle(&mut self, file: &str, speed: Option<SpeedUnit>) -> Result<Vec<Column>, Error> {
        let key = (self.folder.join(file), speed);
        if !self.cycles.contains_key(&key) {
            let (text, source) = (self.files.cycle(&key.0)?, key.0.to_string_lossy());
            let cycle =
                cycle::parse(&text, Asked { file, speed }).map_err(|it| Error::in_file(&source, it))?;
            self.notes.extend(cycle.notes.iter().map(|note| printable(&format!("{source}: {note}"))));
            self.cycles.insert(key.clone(), cycle.columns);
        }
        Ok(self.cycles[&key].clone())
    }

    pub(super) fn dbc(&mut self, name: &str) -> Result<DbcFile, Error> {
        self.files.dbc(&self.folder.join(name))
    }

    pub(super) fn vehicle(&mut self, name: &str) -> Result<Vehicle, Error> {
        self.files.vehicle(name, self.folder)
    }
}
