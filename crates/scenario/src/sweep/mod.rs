//! A scenario at every point of a grid.

mod axis;
mod table;

use std::path::PathBuf;
use std::str::FromStr;

use acnet_vehicle::Vehicle;

use crate::{Error, Outcome, Recording, Run, Scenario};
use axis::{Aim, Axis};
use table::Extremes;
pub use table::SweepTable;

const MAX_POINTS: usize = 100_000;

/// `K/N`: every Nth point, starting with the Kth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    first: usize,
    stride: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let numbers = || {
            let (first, stride) = text.split_once('/')?;
            Some(Shard { first: first.trim().parse().ok()?, stride: stride.trim().parse().ok()? })
        };
        let shard = numbers().filter(|shard| (1..=shard.stride).contains(&shard.first));
        shard.ok_or_else(|| format!("a shard is K/N with K from 1 to N, such as 2/4, not `{text}`"))
    }
}

/// A grid whose every point has been checked. Points count from 1, and the last axis turns fastest.
pub struct Sweep {
    scenario: Scenario,
    axes: Vec<Axis>,
    points: usize,
}

impl Sweep {
    /// Each of `vary` is `NAME=A,B,C`. `vehicles` and `seed` count unless they are varied.
    pub fn new(
        mut scenario: Scenario,
        vary: &[String],
        vehicles: &[Vehicle],
        seed: u64,
    ) -> Result<Sweep, Error> {
        let mut axes: Vec<Axis> = Vec::new();
        for typed in vary {
            let name = typed.split('=').next().unwrap_or_default();
            let mistake = |cause| Error::Input(format!("--vary {name}: {cause}"));
            let axis = Axis::parse(typed, &mut scenario).map_err(mistake)?;
            if let Some(other) = axes.iter().find(|other| other.clashes_with(&axis)) {
                return Err(mistake(format!("{} is varied already", other.name)));
            }
            axes.push(axis);
        }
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
        let sweep = Sweep { scenario, axes, points };
        (1..=points).try_for_each(|point| sweep.run(point).map(drop))?;
        Ok(sweep)
    }

    pub fn points(&self, shard: Shard) -> Vec<usize> {
        (shard.first..=self.points).step_by(shard.stride).collect()
    }

    /// The files on disk that it was read from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.scenario.inputs
    }

    /// Each axis, with the place of this point along it.
    fn places(&self, point: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.axes.iter().scan(self.points, move |stride, axis| {
            *stride /= axis.texts.len();
            Some((axis, (point - 1) / *stride % axis.texts.len()))
        })
    }

    /// The point's number and settings, such as "point 3 (env.ambient_c=35, vehicle=reference, seed=0)".
    pub fn describe(&self, point: usize) -> String {
        let settings = self.places(point).map(|(axis, place)| format!("{}={}", axis.name, axis.texts[place]));
        format!("point {point} ({})", settings.collect::<Vec<_>>().join(", "))
    }

    fn run(&self, point: usize) -> Result<Run, Error> {
        let (mut scenario, mut vehicle, mut seed) = (self.scenario.clone(), &self.scenario.vehicles[0], 0);
        for (axis, place) in self.places(point) {
            match &axis.aim {
                Aim::Seed(seeds) => seed = seeds[place],
                Aim::Vehicle(vehicles) => vehicle = &vehicles[place],
                _ => axis.apply(place, &mut scenario),
            }
        }
        let run = scenario.on(vehicle, seed);
        // A step that the sweep added has no line.
        let cause = |cause: Error| cause.to_string().replace(&format!("{}:0: ", scenario.source), "");
        run.map_err(|error| Error::Input(format!("{}: {}", self.describe(point), cause(error))))
    }

    /// Plays one point in virtual time, and gives its row for [`SweepTable::add`].
    /// The least and greatest values are those seen at every [`Recording::sample`], and at the end.
    pub fn play(&self, point: usize, recording: &Recording) -> Result<(Outcome, Vec<String>), Error> {
        let (run, mut extremes) = (self.run(point)?, Extremes::new(recording.sample));
        let outcome = run.play_with(&mut run.sim(), recording, Some(&mut extremes))?;
        let settings = self.places(point).map(|(axis, place)| &*axis.texts[place]);
        let row = table::row(point, settings, &outcome, &extremes);
        Ok((outcome, row))
    }
}
