//! The customer's drive, which is the same whatever is wrong, and what they feel, see and hear on it.

use std::collections::BTreeSet;

use acnet_car::Car;
use acnet_car::performance::USUAL_HUMIDITY_PCT;
use acnet_control::Millis;
use acnet_model::Value;
use acnet_sim::Sim;

use crate::Weather;
use crate::hands::{Hands, id};

const FULL_COLD: &str = "panel.fan=7 panel.mode=vent panel.intake=recirc panel.rear_temp_c=18 panel.temp_c=18 \
    panel.dual=false panel.ac=true";
const DRIVING: &str = "driver.speed_kph=60 driver.pedal_pct=20";
const STANDING: &str = "driver.speed_kph=0 driver.pedal_pct=0";
pub(crate) const FULL_HOT: &str =
    "panel.fan=4 panel.mode=foot panel.intake=fresh panel.temp_c=32 panel.rear_temp_c=32 panel.ac=false";
const WARM_ENGINE_C: f64 = 80.0;
const LOOK_EVERY_S: u32 = 2;

const NOTICED: [&str; 19] = [
    "plant.vent_c",
    "plant.passenger_vent_c",
    "plant.rear_vent_c",
    "plant.fan_speed_pct",
    "plant.air_flow_m3h",
    "plant.centre_vent_pct",
    "plant.front_foot_pct",
    "plant.defroster_pct",
    "plant.intake_door_pct",
    "plant.clutch",
    "plant.engine_rpm",
    "env.ambient_c",
    "pin.SpeedNeedle",
    "pin.TachoNeedle",
    "pin.CoolantNeedle",
    "pin.DoorLamp",
    "pin.MalfunctionLamp",
    "pin.DisplayLit",
    "pin.AcLed",
];

/// Of each leg of the drive.
pub(crate) struct Impressions {
    /// On a car without AUTO, of a middle setting.
    pub(crate) mild: Impression,
    pub(crate) heating: Impression,
    pub(crate) demisting: Impression,
    pub(crate) road: Impression,
    pub(crate) traffic: Impression,
}

/// Of the second half of a leg, when the car has settled.
#[derive(Default)]
pub(crate) struct Impression {
    means: [f64; NOTICED.len()],
    pub(crate) clutch_changes: u32,
    pub(crate) noises: BTreeSet<String>,
}

impl Impression {
    /// For a flag, the share of the time for which it was on. What the vehicle lacks counts as 0.
    pub(crate) fn mean(&self, name: &str) -> f64 {
        self.means[NOTICED.iter().position(|it| *it == name).expect("a test finds a mistyped name")]
    }
}

fn leg(car: &mut Sim, settings: &[&str], seconds: u32) -> Impression {
    settings.iter().for_each(|it| car.set(it));
    car.wait(Millis::from_seconds(f64::from(seconds / 2)));
    let (ids, looks) = (NOTICED.map(id), seconds / 2 / LOOK_EVERY_S);
    let (mut impression, mut clutch) = (Impression::default(), car.get("plant.clutch"));
    for _ in 0..looks {
        car.wait(Millis::from_seconds(LOOK_EVERY_S.into()));
        for (mean, id) in impression.means.iter_mut().zip(ids) {
            *mean += car.value(id).number().unwrap_or_default() / f64::from(looks);
        }
        let before = std::mem::replace(&mut clutch, car.get("plant.clutch"));
        impression.clutch_changes += u32::from(before != clutch);
        if let Value::List(noises) = car.get("workshop.heard") {
            impression.noises.extend(noises.into_iter().map(String::from));
        }
    }
    impression
}

/// Takes a parked car through the drive, and leaves it cold in the workshop, with its key off.
pub(crate) fn drive_in(car: &mut Sim, weather: Weather) -> Impressions {
    let day = format!("env.humidity_pct={} env.sun_wm2={}", weather.humidity_pct, weather.sun_wm2);
    car.set(&format!("{day} plant.coolant_c={WARM_ENGINE_C} driver.windows_open=false driver.ignition=run"));
    // The legs on full cold come last, so that a fault that grows is felt as the student will find it.
    let impressions = Impressions {
        mild: leg(car, &[FULL_COLD, DRIVING, "panel.temp_c=24 panel.rear_temp_c=24 panel.auto=true"], 300),
        heating: leg(car, &[FULL_HOT], 100),
        demisting: leg(car, &["panel.mode=def driver.door_open=true", STANDING], 40),
        road: leg(car, &["driver.door_open=false", FULL_COLD, DRIVING], 240),
        traffic: leg(car, &[STANDING], 300),
    };
    cool_down(car, weather);
    impressions
}

/// As after a night's standing, but in a quarter of an hour, since in a night a leak would empty the circuit.
pub(crate) fn cool_down(car: &mut Sim, Weather { ambient_c, .. }: Weather) {
    car.set(&format!("driver.ignition=off env.sun_wm2=0 env.humidity_pct={USUAL_HUMIDITY_PCT}"));
    for _ in 0..15 {
        for part in ["coolant", "evaporator", "vent", "cabin"] {
            car.set(&format!("plant.{part}_c={ambient_c}"));
        }
        car.set(&format!("plant.cabin_humidity_pct={USUAL_HUMIDITY_PCT}"));
        car.wait(Millis(60_000));
    }
}
