//! `acnet plant`

use std::time::{SystemTime, UNIX_EPOCH};

use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_plant::{Options, Plant, Start};
use acnet_settings::Settings;
use anyhow::Result;

/// The real time for which the plant waits for a missing ECU before it turns the key.
const PATIENCE_S: f64 = 10.0;

pub(crate) fn run(settings: &Settings) -> Result<()> {
    let (vehicle, speed) = (settings.vehicle()?, settings.speed);
    let instance = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as u32;
    let expected = NodeId::ECUS.into_iter().filter(|ecu| !settings.without.contains(ecu)).collect();
    let start = Start::Demo { expected, patience: Millis::from_seconds(PATIENCE_S * speed) };
    let mut plant = Plant::new(&vehicle, Options { speed, instance, start }, Millis::ZERO);
    plant.measure_traffic();
    acnet_runtime::run_plant(Box::new(plant), instance, &vehicle, settings)
}
