//! The performance test's card: the chart that a vehicle is held to, and how far the test has come.

use acnet_car::performance::{READ_AFTER, Stopwatch};
use acnet_control::Millis;
use acnet_vehicle::Vehicle;
use serde_json::{Value as Json, json};

/// Null for a vehicle that has none.
pub(crate) fn chart(vehicle: &Vehicle) -> Json {
    let file = include_str!("../charts.json");
    serde_json::from_str::<Json>(file).expect("a test reads it")["charts"][vehicle.id()].clone()
}

pub fn progress(test: &Stopwatch) -> Json {
    json!({ "remedies": test.remedies(), "heldS": test.held().map(Millis::seconds), "readAfterS": READ_AFTER.seconds() })
}
