//! Vehicle files that an older release printed.

use acnet_vehicle::Vehicle;

use super::{Running, at_most};

/// One with a variable compressor, and one with a fixed one.
const SAVED: [&str; 2] = [include_str!("saved/reference.toml"), include_str!("saved/qx56-2010.toml")];

#[test]
fn a_saved_vehicle_opens_and_cools() {
    for text in SAVED {
        let car = Running::tested(&Vehicle::parse("saved.toml", text).unwrap(), 30.0);
        // The top of the GT-R's band for 60 to 70 % humidity.
        car.assert_reads("vent_c", at_most(20.5));
    }
}
