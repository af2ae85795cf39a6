//! A healthy car on the road.

use acnet_control::Millis;
use acnet_vehicle::Equipment;

use super::{FULL_COLD, Running, at_least, at_most, vehicles};

const FIFTEEN_PSI_MPA: f64 = 0.103;
const GLANCE: Millis = Millis(500);
const GLANCES_PER_MINUTE: u32 = 120;
const MINUTES: u32 = 6;

fn drive(mut car: Running) {
    let (mut was_engaged, mut engagements) = (true, 0);
    for glance in 1..=MINUTES * GLANCES_PER_MINUTE {
        car.wait(GLANCE);
        car.assert_reads("low_side_mpa", at_least(FIFTEEN_PSI_MPA));
        assert!(!car.has_frost(), "{} has frost", car.id);
        engagements += u32::from(car.is("clutch") && !was_engaged);
        was_engaged = car.is("clutch");
        if glance % GLANCES_PER_MINUTE == 0 {
            car.assert_within("engagements in a minute", engagements.into(), at_most(6.0));
            engagements = 0;
        }
    }
}

#[test]
fn the_low_side_stays_above_15_psi_with_no_frost_and_the_clutch_engages_at_most_6_times_a_minute() {
    for vehicle in vehicles() {
        let mut panels = vec![
            format!("{FULL_COLD} panel.fan=1"),
            format!("{FULL_COLD} panel.fan=4"),
            format!("{FULL_COLD} panel.intake=fresh"),
        ];
        if vehicle.has(Equipment::AutoSwitch) {
            panels.push("panel.auto=true panel.temp_c=22".into());
        }
        for (ambient_c, speed_kph) in [(15.0, 130), (25.0, 60), (25.0, 130), (35.0, 100), (45.0, 130)] {
            for panel in &panels {
                let settings = format!("driver.speed_kph={speed_kph} {panel}");
                let mut car = Running::started(&vehicle, ambient_c).with(&settings);
                car.id += &format!(", {settings}");
                drive(car);
            }
        }
    }
}
