//! What tells refrigerant faults apart besides the gauges: the Altima's symptom table (HA-18), and workshop practice.

use acnet_model::service::Job;
use acnet_model::{Command, NodeId};

use super::{Running, at_least, at_most, vehicles};
use crate::by_name::ByName;

const NORMAL_K: [f64; 2] = [5.0, 12.0];
const HIGH_SUPERHEAT_K: f64 = 20.0;

fn healthy_cars() -> impl Iterator<Item = Running> {
    vehicles().map(|vehicle| Running::tested(&vehicle, 35.0))
}

impl Running {
    /// How much warmer the first pipe is than the second.
    #[track_caller]
    fn assert_pipes(&self, first: &str, second: &str, range: [f64; 2]) {
        self.assert_within(
            &format!("{first} less {second}"),
            self.number(first) - self.number(second),
            range,
        );
    }

    fn sprayed(&self) -> Running {
        let mut car = self.clone();
        car.sim.does(Command::Service(Job::Spray));
        car.after(30)
    }

    /// What the high side loses in the first 2 s after the compressor stops.
    fn drop_at_stop_mpa(&self) -> f64 {
        self.number("high_side_mpa") - self.with("panel.ac=false").after(2).number("high_side_mpa")
    }
}

#[test]
fn a_healthy_car_looks_right_to_a_technician() {
    for vehicle in vehicles() {
        for ambient_c in [25.0, 30.0, 35.0, 40.0] {
            let car = Running::tested(&vehicle, ambient_c);
            car.assert_reads("subcooling_k", NORMAL_K);
            car.assert_reads("superheat_k", NORMAL_K);
            car.assert_reads("discharge_line_c", [55.0, 100.0]);
            car.assert_pipes("discharge_line_c", "liquid_line_c", [20.0, 45.0]);
            car.assert_pipes("liquid_line_c", "drier_outlet_c", [0.0, 0.5]);
            car.assert_pipes("suction_line_c", "evaporator_outlet_c", [1.0, 5.0]);
            assert!(!car.has_frost(), "{}", car.id);
        }
    }
}

#[test]
fn at_rest_the_pipes_take_the_engine_bays_temperature() {
    let pipes =
        ["discharge_line_c", "liquid_line_c", "drier_outlet_c", "evaporator_outlet_c", "suction_line_c"];
    for healthy in healthy_cars() {
        // At a standstill the bay is halfway between the outside air and the coolant.
        let idling = healthy.with("panel.fan=0").after(1800);
        let bay_c = f64::midpoint(35.0, idling.number("coolant_c"));
        pipes.iter().for_each(|pipe| idling.assert_reads(pipe, [bay_c - 2.0, bay_c + 2.0]));
    }
}

#[test]
fn an_overcharge_subcools_much_and_water_brings_its_pressure_back() {
    for healthy in healthy_cars() {
        let car = healthy.broken("overcharge");
        car.assert_reads("subcooling_k", at_least(15.0));
        car.assert_differs(&healthy, "high_side_mpa", at_least(0.5));
        car.assert_reads("vented_g", [0.0, 0.0]);
        // A chart's band is about 10 % either way.
        car.sprayed().assert_reads("high_side_mpa", at_most(1.1 * healthy.number("high_side_mpa")));
    }
}

#[test]
fn dirt_or_a_dead_fan_raises_the_high_side_and_only_the_fan_stands() {
    for healthy in healthy_cars() {
        let (dirty, seized) = (healthy.broken("condenser-blocked"), healthy.broken("fan-seized"));
        dirty.assert_differs(&healthy, "high_side_mpa", at_least(0.25));
        dirty.assert_reads("fan_speed_pct", at_least(90.0));
        seized.assert_reads("fan_speed_pct", [0.0, 0.0]);
    }
}

#[test]
fn with_air_the_high_side_drops_about_196_kpa_at_once_when_the_compressor_stops() {
    for healthy in healthy_cars() {
        let car = healthy.broken("air-in-circuit");
        // The condenser cools meanwhile, with air or without.
        let sudden_mpa = car.drop_at_stop_mpa() - healthy.drop_at_stop_mpa();
        car.assert_within("the further drop", sudden_mpa, [0.166, 0.226]);
    }
}

#[test]
fn a_valve_too_far_open_chills_the_suction_line_below_the_evaporators_outlet() {
    for healthy in healthy_cars() {
        let car = healthy.broken("expansion-valve-open");
        car.assert_pipes("suction_line_c", "evaporator_outlet_c", at_most(-1.0));
        car.assert_reads("superheat_k", at_most(1.0));
        car.assert_differs(&healthy, "low_side_mpa", at_least(0.05));
    }
}

#[test]
fn a_blocked_drier_is_clearly_colder_at_its_outlet() {
    for healthy in healthy_cars() {
        let car = healthy.broken("drier-blocked");
        car.assert_pipes("liquid_line_c", "drier_outlet_c", at_least(10.0));
        assert!(car.is("drier_frost"), "{}", car.id);
    }
}

#[test]
fn a_shut_valve_has_no_such_drop_high_superheat_and_normal_subcooling() {
    for healthy in healthy_cars() {
        let car = healthy.broken("expansion-valve-shut");
        car.assert_pipes("liquid_line_c", "drier_outlet_c", [0.0, 0.5]);
        car.assert_reads("superheat_k", at_least(HIGH_SUPERHEAT_K));
        // The condenser has little heat to lose, so it is only a few kelvin above the air.
        car.assert_differs(&healthy, "subcooling_k", [-2.5, 2.5]);
        car.assert_reads("low_side_mpa", at_most(0.0));
        assert!(car.is("expansion_valve_frost") && !car.is("drier_frost"), "{}", car.id);
    }
}

#[test]
fn no_restriction_however_mild_passes_for_an_overcharge() {
    for healthy in vehicles().flat_map(|vehicle| [25.0, 35.0].map(|it| Running::tested(&vehicle, it))) {
        for fault in ["drier-blocked", "expansion-valve-shut"] {
            for severity in ["0.3", "0.5", "0.7"] {
                let mut car = healthy.clone();
                car.sim.inject(NodeId::Plant, fault, &[("severity", severity)]);
                // Less than a division of the gauge.
                car.after(180).assert_differs(&healthy, "high_side_mpa", at_most(0.05));
            }
        }
    }
}

#[test]
fn a_low_charge_has_high_superheat_and_little_subcooling() {
    for healthy in healthy_cars() {
        let car = healthy.broken("low-charge");
        car.assert_reads("superheat_k", at_least(HIGH_SUPERHEAT_K));
        car.assert_reads("subcooling_k", at_most(2.0));
        car.assert_differs(&healthy, "charge_g", at_most(-300.0));
    }
}
