//! A sweep that can travel: it carries the text of its files, so a worker needs no shared disk.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use acnet_catalog::{DbcFile, Dbcs};
use acnet_control::Millis;
use acnet_runner::Reader;
use acnet_scenario::{Cell, Error, Files, Fixed, Scenario, Sinks, Vary};
use acnet_shelf::BUILT_IN;
use acnet_vehicle::{Vehicle, VehicleFiles};
use pyo3::prelude::*;

use crate::batch::play;
use crate::convert::Plain;
use crate::failure::{Result, bad_input, without_gil};
use crate::seats::{Given, Seats};

/// The package's `Grid`.
#[derive(FromPyObject)]
pub(crate) struct Grid {
    scenario: PathBuf,
    vary: Vec<(String, Vec<String>)>,
    vehicle: Option<String>,
    seed: Option<u64>,
    timing: Option<String>,
    dbcs: Vec<PathBuf>,
    sample_ms: u64,
    /// By their paths on the machine where it began. `None` there, where they are read from the disk.
    files: Option<HashMap<PathBuf, String>>,
}

/// With the DBCs that the user chose.
struct Packed<'a>(&'a HashMap<PathBuf, String>, &'static Dbcs);

impl VehicleFiles for Packed<'_> {
    fn path_of(&self, id_or_path: &str, folder: &Path) -> Option<PathBuf> {
        let is_builtin = Vehicle::builtin(id_or_path).is_ok();
        Some(folder.join(id_or_path)).filter(|_| !is_builtin)
    }

    fn read(&self, path: &Path) -> std::result::Result<String, String> {
        self.0.get(path).cloned().ok_or_else(|| format!("{} was not sent along", path.display()))
    }
}

impl Files for Packed<'_> {
    fn cycle(&mut self, path: &Path) -> std::result::Result<String, Error> {
        self.read(path).map_err(Error::Input)
    }

    fn dbc(&mut self, path: &Path) -> std::result::Result<DbcFile, Error> {
        Ok(DbcFile {
            source: path.to_string_lossy().into_owned(),
            text: self.read(path).map_err(Error::Input)?,
        })
    }

    fn chosen_dbcs(&self) -> &'static Dbcs {
        self.1
    }

    fn vehicle(&mut self, id_or_path: &str, folder: &Path) -> std::result::Result<Vehicle, Error> {
        Vehicle::load(id_or_path, folder, self).map_err(|cause| Error::Input(cause.to_string()))
    }

    fn inputs(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Sweep {
    sweep: acnet_scenario::Sweep,
    /// The scenario's path, if it is a file; or else its name.
    source: String,
    sample: Millis,
    #[pyo3(get)]
    notes: Vec<String>,
}

fn open(grid: &Grid, seats: &Seats, shard: &str) -> Result<Sweep> {
    let mut files: Box<dyn Files> = match &grid.files {
        Some(texts) => Box::new(Packed(texts, Dbcs::none())),
        None => Box::new(Reader::default()),
    };
    let dbcs = Dbcs::of(Error::gather(grid.dbcs.iter().map(|path| files.dbc(path)))?)?;
    let scenario = match grid.files.as_ref().and_then(|texts| Some((texts, texts.get(&grid.scenario)?))) {
        Some((texts, text)) => {
            Scenario::parse(&grid.scenario.to_string_lossy(), text, &mut Packed(texts, dbcs))?
        }
        None => BUILT_IN.with_dbcs(dbcs).find_one(&grid.scenario)?,
    };
    let notes = Scenario::notes_of([&scenario]).into_iter().map(str::to_owned).collect();
    let chosen = grid.vehicle.as_ref().map(|name| files.vehicle(name, Path::new(""))).transpose()?;
    let (source, vehicles) = (scenario.source().to_owned(), &scenario.vehicles_or(chosen.as_ref()).to_vec());
    let fixed = Fixed {
        vehicles,
        seed: grid.seed.unwrap_or_default(),
        seating: seats.seating,
        shard: shard.parse()?,
    };
    let vary = |(name, texts): &(String, Vec<String>)| Vary { name: name.clone(), texts: texts.clone() };
    let sweep = acnet_scenario::Sweep::new(
        scenario.timed(grid.timing.as_deref().map(str::parse).transpose()?),
        &Vec::from_iter(grid.vary.iter().map(vary)),
        fixed,
        &mut *files,
    )?;
    let choices = [
        ("seed", grid.seed.is_some(), sweep.varies_seed()),
        ("vehicle", chosen.is_some(), sweep.varies_vehicle()),
    ];
    if let Some((name, ..)) = choices.into_iter().find(|&(_, is_given, is_varied)| is_given && is_varied) {
        return Err(bad_input(format!("`{name}=` and `vary` both choose the {name}; give one of them")));
    }
    if grid.sample_ms == 0 {
        return Err(bad_input("`sample` must be 1ms or more"));
    }
    Ok(Sweep { sweep, source, sample: Millis(grid.sample_ms), notes })
}

#[pymethods]
impl Sweep {
    /// It checks every point of that shard, which is such as `2/4`.
    #[new]
    fn new(py: Python, grid: Grid, seats: Given, shard: &str) -> PyResult<Sweep> {
        without_gil(py, || open(&grid, &Seats::of(seats)?, shard))
    }

    #[getter]
    fn source(&self) -> &str {
        &self.source
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        self.sweep.columns()
    }

    #[getter]
    fn points(&self) -> Vec<usize> {
        self.sweep.points().collect()
    }

    /// The text of each file that it was read from, all of which have passed their own limits.
    fn files(&self) -> Result<HashMap<OsString, String>> {
        let read = |path: &PathBuf| {
            Ok((path.into(), acnet_files::read_foreign_text(path, u32::MAX.into()).map_err(bad_input)?))
        };
        self.sweep.inputs().iter().map(read).collect()
    }

    /// A cell for each column.
    fn play(&self, py: Python, point: usize, check_in: Py<PyAny>, seats: Given) -> PyResult<Vec<Plain>> {
        without_gil(py, || {
            let sinks = Sinks { sample: self.sample, keeps_summary: true, ..Sinks::default() };
            let outcome = play(&self.sweep.run(point)?, &Seats::of(seats)?, &[], sinks, &check_in)?;
            let plain = |cell| match cell {
                Cell::Point(point) => Plain::Whole(point as i64),
                Cell::Text(text) => Plain::Text(text),
                Cell::Mean(mean) => mean.map_or(Plain::Nothing(None), Plain::Number),
                Cell::Value(id, value) => Plain::of(&id, value),
            };
            Ok(self.sweep.cells(point, &outcome).into_iter().map(plain).collect())
        })
    }
}
