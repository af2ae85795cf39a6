//! A scenario at every point of a grid.

mod axis;
mod figure;
mod page;
mod summary;
mod table;

use std::path::PathBuf;
use std::str::FromStr;

use acnet_vehicle::Vehicle;

use crate::{Error, Files, Outcome, Run, Scenario, Seating};
pub use axis::Vary;
use axis::{Aim, Axis};
pub use page::SweepPage;
pub(crate) use summary::Summary;
pub use table::Cell;

const MAX_POINTS: usize = 100_000;

/// `K/N`: every Nth point, starting with the Kth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub(crate) first: usize,
    pub(crate) stride: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Shard, Error> {
        let numbers = || {
            let (first, stride) = text.split_once('/')?;
            Some(Shard { first: first.trim().parse().ok()?, stride: stride.trim().parse().ok()? })
        };
        let shard = numbers().filter(|shard| (1..=shard.stride).contains(&shard.first));
        shard.ok_or_else(|| {
            Error::Input(format!("a shard is K/N with K from 1 to N, such as 2/4, not `{text}`"))
        })
    }
}

/// What a sweep does not vary, and its share of the grid.
#[derive(Debug, Clone, Copy)]
pub struct Fixed<'a> {
    pub vehicles: &'a [Vehicle],
    pub seed: u64,
    pub seating: Seating,
    pub shard: Shard,
}

/// A grid whose shard has been checked. Points count from 1, and the last axis turns fastest.
pub struct Sweep {
    scenario: Scenario,
    axes: Vec<Axis>,
    /// How many of them were typed.
    varied: usize,
    points: usize,
    shard: Shard,
    seating: Seating,
}

impl Sweep {
    /// The fixed vehicles and seed count unless they are varied.
    pub fn new(
        mut scenario: Scenario,
        vary: &[Vary],
        fixed: Fixed,
        files: &mut dyn Files,
    ) -> Result<Sweep, Error> {
        let Fixed { vehicles, seed, seating, shard } = fixed;
        let mut axes: Vec<Axis> = Vec::new();
        for side in vary {
            let axis = Axis::new(side, &mut scenario, seating, files)
                .map_err(|cause| Vary::mistake(&side.name, cause))?;
            if let Some(other) = axes.iter().find(|other| other.clashes_with(&axis)) {
                return Err(Vary::mistake(&side.name, format!("{} is varied already", other.name)));
            }
            axes.push(axis);
        }
        scenario.inputs.extend(files.inputs());
        let sources = vehicles.iter().map(|vehicle| vehicle.source().to_owned()).collect();
        for fixed in [
            Axis { name: "vehicle".to_owned(), texts: sources, aim: Aim::Vehicle(vehicles.to_vec()) },
            Axis { name: "seed".to_owned(), texts: vec![seed.to_string()], aim: Aim::Seed(vec![seed]) },
        ] {
            if !axes.iter().any(|axis| axis.clashes_with(&fixed)) {
                axes.push(fixed);
            }
        }
        let points = axes.iter().fold(1, |points: usize, axis| points.saturating_mul(axis.texts.len()));
        if points > MAX_POINTS {
            let sides = axes.iter().map(|axis| axis.texts.len()).filter(|&side| side > 1);
            let sides = sides.map(|side| side.to_string()).collect::<Vec<_>>().join(" × ");
            return Err(Error::Input(format!("a grid of {sides} is over the limit of {MAX_POINTS} points")));
        }
        let sweep = Sweep { scenario, axes, varied: vary.len(), points, shard, seating };
        sweep.points().try_for_each(|point| sweep.run(point).map(drop))?;
        Ok(sweep)
    }

    /// Those of its shard.
    pub fn points(&self) -> impl Iterator<Item = usize> + use<> {
        (self.shard.first..=self.points).step_by(self.shard.stride)
    }

    pub fn varies_seed(&self) -> bool {
        self.axes[..self.varied].iter().any(|axis| matches!(axis.aim, Aim::Seed(_)))
    }

    pub fn varies_vehicle(&self) -> bool {
        self.axes[..self.varied].iter().any(|axis| matches!(axis.aim, Aim::Vehicle(_)))
    }

    /// Those of the whole grid.
    pub fn point_count(&self) -> usize {
        self.points
    }

    pub fn columns(&self) -> Vec<String> {
        table::columns(self.axes.iter().map(|axis| &*axis.name), self.scenario.tabled())
    }

    /// The first line of the sweep's CSV.
    pub fn header(&self) -> Vec<u8> {
        table::line(self.columns())
    }

    /// The files on disk that it was read from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.scenario.inputs
    }

    /// Each axis, with the number of points from one of its values to the next.
    fn strides(&self) -> impl Iterator<Item = (&Axis, usize)> {
        self.axes.iter().scan(self.points, |stride, axis| {
            *stride /= axis.texts.len();
            Some((axis, *stride))
        })
    }

    /// Each axis, with the place of this point along it.
    fn places(&self, point: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.strides().map(move |(axis, stride)| (axis, (point - 1) / stride % axis.texts.len()))
    }

    /// The point's number and settings, such as "point 3 (env.ambient_c=35, vehicle=reference, seed=0)".
    pub fn describe(&self, point: usize) -> String {
        let settings = self.places(point).map(|(axis, place)| format!("{}={}", axis.name, axis.texts[place]));
        format!("point {point} ({})", settings.collect::<Vec<_>>().join(", "))
    }

    pub fn run(&self, point: usize) -> Result<Run, Error> {
        let (mut scenario, mut vehicle, mut seed) = (self.scenario.clone(), &self.scenario.vehicles[0], 0);
        let mut changes = Vec::new();
        for (axis, place) in self.places(point) {
            match &axis.aim {
                Aim::Seed(seeds) => seed = seeds[place],
                Aim::Vehicle(vehicles) => vehicle = &vehicles[place],
                Aim::Figure(values) => changes.push(values[place].clone()),
                _ => axis.apply(place, &mut scenario),
            }
        }
        let vehicle = vehicle.with_changes(&changes).map_err(|cause| Error::Input(cause.to_string()));
        let run = vehicle.and_then(|vehicle| scenario.on(&vehicle, seed)?.seated(self.seating));
        // A step that the sweep added has no line.
        let cause = |cause: Error| cause.to_string().replace(&format!("{}:0: ", scenario.source), "");
        run.map_err(|error| Error::Input(format!("{}: {}", self.describe(point), cause(error))))
    }

    /// One for each of [`Sweep::columns`]. The point was played with
    /// [`Sinks::keeps_summary`](crate::Sinks::keeps_extremes).
    pub fn cells(&self, point: usize, outcome: &Outcome) -> Vec<Cell> {
        let setting = |(axis, place): (&Axis, usize)| Cell::Text(axis.texts[place].clone());
        table::cells(point, self.places(point).map(setting), outcome)
    }

    /// The same as a line of the sweep's CSV.
    pub fn row(&self, point: usize, outcome: &Outcome) -> Vec<u8> {
        table::line(self.cells(point, outcome).iter().map(Cell::in_csv))
    }
}
