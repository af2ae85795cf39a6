//! A vehicle, its weather and the tools at hand; and what a sound car does there, which all else is compared with.

use acnet_car::performance::{self, READ_AFTER};
use acnet_car::{Car, Tool, Tools};
use acnet_control::{Millis, rounded};
use acnet_model::fault::Fault;
use acnet_model::{Assignment, Command, Soak, ValueId};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;
use serde::{Deserialize, Serialize};

use crate::drive::{self, Impressions};
use crate::hands::{Hands, id};
use crate::short_way::Stages;

/// Of the customer's day. The workshop has the same air temperature, in the shade, at the performance test's humidity.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Weather {
    pub ambient_c: f64,
    pub humidity_pct: f64,
    pub sun_wm2: f64,
}

impl Default for Weather {
    fn default() -> Weather {
        Weather { ambient_c: 30.0, humidity_pct: 60.0, sun_wm2: 600.0 }
    }
}

/// Where a reading of the performance test must lie.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Band {
    pub value: ValueId,
    pub least: f64,
    pub most: f64,
}

impl Band {
    pub(crate) fn holds(&self, car: &dyn Car) -> bool {
        car.value(self.value).number().is_some_and(|reading| (self.least..=self.most).contains(&reading))
    }
}

/// Each reading, the tool that it needs, by how much it may miss a sound car's, and the decimals that the page shows.
/// The margins are assumed.
const READINGS: [(&str, Option<Tool>, f64, usize); 3] = [
    ("plant.vent_c", None, 2.0, 1),
    ("plant.low_side_mpa", Some(Tool::Gauges), 0.03, 3),
    ("plant.high_side_mpa", Some(Tool::Gauges), 0.12, 2),
];
/// A band takes in all that a sound car reads in this time, since its clutch and its fan may cycle.
const BAND_SPAN_S: u32 = 300;
/// Above where any vehicle's fan reaches its top speed, and below its cut.
const TOP_FAN_SPEED_MPA: f64 = 2.4;

/// Assumed: about where a customer notices.
const LEFT_BY_LEAK_PCT: f64 = 38.0;

pub struct Setting {
    pub vehicle: Vehicle,
    pub weather: Weather,
    pub tools: Tools,
    pub bands: Vec<Band>,
    pub(crate) sound_drive: Impressions,
    pub(crate) sound_stages: Stages,
}

impl Setting {
    pub fn new(vehicle: &Vehicle, weather: Weather, tools: Tools) -> Setting {
        let mut sound = parked(vehicle, weather);
        let sound_drive = drive::drive_in(&mut sound, weather);
        let sound_stages = Stages::of(&sound);
        let bands = bands(&sound, tools);
        Setting { vehicle: vehicle.clone(), weather, tools, bands, sound_drive, sound_stages }
    }

    /// The car as it stands in the workshop, after its owner has driven it with that fault.
    pub fn arrival(&self, fault: &Fault) -> Sim {
        self.drive_in(fault).0
    }

    pub(crate) fn drive_in(&self, fault: &Fault) -> (Sim, Impressions) {
        let mut car = parked(&self.vehicle, self.weather);
        afflict(&mut car, fault).expect("it was made for this vehicle");
        let impressions = drive::drive_in(&mut car, self.weather);
        (car, impressions)
    }
}

/// Gives a car the fault. A leak has been there for weeks, and has taken most of the charge.
pub fn afflict(car: &mut dyn Car, fault: &Fault) -> Result<(), acnet_car::Error> {
    car.apply(&Command::Inject(fault.clone()))?;
    let is_sound = fault.params().iter().any(|(key, text)| *key == "severity" && text.parse() == Ok(0.0));
    let charge = id("plant.charge_pct");
    if fault.name() == "refrigerant-leak" && !is_sound && car.value(charge).number() > Some(LEFT_BY_LEAK_PCT)
    {
        car.apply(&Command::Set(vec![Assignment { id: charge, value: LEFT_BY_LEAK_PCT.into() }]))?;
    }
    Ok(())
}

fn parked(vehicle: &Vehicle, weather: Weather) -> Sim {
    Sim::parked(vehicle, Soak { ambient_c: weather.ambient_c, humidity_pct: weather.humidity_pct })
}

pub(crate) fn run_performance_test(car: &mut Sim) {
    car.does(&performance::set_up());
    car.wait(READ_AFTER);
}

fn bands(sound: &Sim, tools: Tools) -> Vec<Band> {
    let readable: Vec<_> = READINGS.iter().filter(|it| it.1.is_none_or(|tool| tools.has(tool))).collect();
    let empty = |it: &&(&str, _, _, _)| Band { value: id(it.0), least: f64::MAX, most: f64::MIN };
    let mut bands: Vec<_> = readable.iter().map(empty).collect();
    // Which of its speeds the cooling fan settles at can depend on how hard the car has worked before.
    for has_worked_hard in [false, true] {
        let mut sound = sound.clone();
        sound.does(&performance::set_up());
        if has_worked_hard {
            let high_side = Assignment { id: id("plant.high_side_mpa"), value: TOP_FAN_SPEED_MPA.into() };
            sound.wait(Millis(120_000));
            sound.does(&Command::Force(vec![high_side]));
            sound.wait(Millis(20_000));
            sound.does(&Command::Release(Vec::new()));
        }
        sound.wait(READ_AFTER);
        for _ in 0..BAND_SPAN_S {
            for (band, &&(_, _, margin, decimals)) in bands.iter_mut().zip(&readable) {
                let reading = sound.value(band.value).number().expect("the plant knows it");
                band.least = band.least.min(rounded(reading - margin, decimals));
                band.most = band.most.max(rounded(reading + margin, decimals));
            }
            sound.wait(Millis(1000));
        }
    }
    bands
}
