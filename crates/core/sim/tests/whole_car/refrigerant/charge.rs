//! What too little or too much refrigerant costs.

use acnet_control::Millis;

use super::{Running, at_least, at_most, vehicles};

fn charged(healthy: &Running, pct: u32) -> Running {
    healthy.with(&format!("plant.charge_pct={pct}")).after(180)
}

/// A bench rig lost up to 25 % at either (Atik and Aktas, 2011).
#[test]
fn sixty_or_120_percent_of_the_charge_costs_15_to_25_percent_and_the_gauges_show_it() {
    for vehicle in vehicles() {
        for ambient_c in [30.0, 32.5, 35.0] {
            let healthy = Running::tested(&vehicle, ambient_c);
            let (short, over) = (charged(&healthy, 60), charged(&healthy, 120));
            for car in [&short, &over] {
                let lost_pct = 100.0 - 100.0 * car.number("cooling_kw") / healthy.number("cooling_kw");
                car.assert_within("the loss", lost_pct, [15.0, 25.0]);
            }
            short.assert_differs(&healthy, "low_side_mpa", at_most(-0.03));
            short.assert_differs(&healthy, "high_side_mpa", at_most(-0.05));
            over.assert_differs(&healthy, "low_side_mpa", at_least(0.02));
            over.assert_differs(&healthy, "high_side_mpa", at_least(0.5));
        }
    }
}

#[test]
fn cooling_falls_steadily_on_both_sides_of_the_specified_charge() {
    for vehicle in vehicles() {
        let healthy = Running::tested(&vehicle, 35.0);
        for further in [[100, 90, 80, 70, 60, 50, 40], [100, 105, 110, 115, 120, 130, 150]] {
            let cooling_kw = further.map(|pct| charged(&healthy, pct).number("cooling_kw"));
            assert!(cooling_kw.is_sorted_by(|more, less| more > less), "{}: {cooling_kw:?}", healthy.id);
        }
    }
}

#[test]
fn twice_the_charge_reaches_a_cut_or_the_relief_valve() {
    for vehicle in vehicles() {
        let mut car = Running::tested(&vehicle, 30.0).with("plant.charge_pct=200");
        let is_protected = (0..1800).any(|_| {
            car.wait(Millis(100));
            !car.is("clutch") || car.is("relief_valve_open")
        });
        assert!(is_protected, "{}", car.id);
    }
}
