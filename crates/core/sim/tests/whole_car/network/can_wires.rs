//! The faults of the two CAN wires: what the bus does with either timing, and what the meter reads.

use acnet_car::Car as _;
use acnet_control::Millis;
use acnet_model::NodeId::{self, Acamp, Bcm, Ecm, Ipdm, Meter, Plant};
use acnet_model::{Command, NodeSet, Soak, Timing};

use super::car::Car;
use crate::by_name::ByName;

type Faults = &'static [(NodeId, &'static str)];

/// With the ECUs that are cut off, and the ohms between terminals 6 and 14 of the data link connector.
const CASES: &[(Faults, &[NodeId], Option<f64>)] = &[
    (&[], &[], Some(60.0)),
    (&[(Bcm, "can-h-open")], &[Bcm], Some(60.0)),
    (&[(Acamp, "can-l-open"), (Meter, "can-h-open")], &[Acamp, Meter], Some(60.0)),
    (&[(Ecm, "can-l-open")], &[Ecm], Some(120.0)),
    (&[(Ipdm, "terminator-lost")], &[], Some(120.0)),
    (&[(Ipdm, "terminator-lost"), (Ecm, "terminator-lost")], &NodeId::ECUS, None),
    (&[(Plant, "can-h-to-l")], &NodeId::ECUS, Some(0.0)),
    (&[(Plant, "can-h-to-ground")], &NodeId::ECUS, Some(60.0)),
    (&[(Plant, "can-l-to-battery")], &NodeId::ECUS, Some(60.0)),
    (&[(Plant, "can-h-to-battery")], &[], Some(60.0)),
    (&[(Plant, "can-l-to-ground")], &[], Some(60.0)),
];

fn suffering(timing: Timing, faults: Faults) -> Car {
    let mut car = Car::timed(timing, 0).cooled();
    faults.iter().for_each(|&(node, fault)| car.inject(node, fault, &[]));
    car.run(Millis(20));
    car
}

fn talking(car: &mut Car, ms: u64) -> NodeSet {
    car.watch(ms).iter().filter_map(|sent| sent.sender).collect()
}

fn reading(car: &mut Car, mode: &str, [red, black]: [&str; 2]) -> Option<f64> {
    car.sim.set(&format!("workshop.meter={mode} workshop.red={red} workshop.black={black}"));
    car.get("workshop.reading").number()
}

#[test]
fn a_cut_ecu_neither_sends_nor_hears_until_the_wires_are_mended() {
    for timing in [Timing::Ideal, Timing::Real] {
        for &(faults, cut, _) in CASES {
            println!("{timing:?}: {faults:?}");
            let mut car = suffering(timing, faults);
            assert_eq!(
                talking(&mut car, 3000),
                NodeSet::from_iter(NodeId::ECUS) - cut.iter().copied().collect()
            );
            let complaining = car.complaining();
            assert!(
                cut.iter().all(|ecu| complaining.contains(ecu)) && complaining.is_empty() == cut.is_empty()
            );
            car.recover();
        }
    }
}

#[test]
fn the_meter_reads_the_terminators_at_the_data_link_connector() {
    for &(faults, _, expected) in CASES {
        let ohms = reading(&mut suffering(Timing::Ideal, faults), "ohms", ["dlc-6", "dlc-14"]);
        let is_right =
            ohms.zip(expected).map_or(ohms == expected, |(ohms, expected)| (ohms - expected).abs() < 0.1);
        assert!(is_right, "{faults:?}: {ohms:?}");
    }
    let mut car = suffering(Timing::Ideal, &[]);
    car.set("workshop.unplugged", "ecm");
    assert_eq!(reading(&mut car, "ohms", ["dlc-6", "dlc-14"]).map(f64::round), Some(120.0));
    assert_eq!(reading(&mut car, "ohms", ["ecm-29-part", "ecm-30-part"]), Some(120.0));
}

#[test]
fn the_meter_tells_a_short_to_a_rail_from_the_recessive_level() {
    let volts =
        |faults| reading(&mut suffering(Timing::Ideal, faults), "volts", ["dlc-6", "ground"]).unwrap();
    assert!((volts(&[]) - 2.5).abs() < 0.05);
    assert!(volts(&[(Plant, "can-h-to-ground")]) < 0.05 && volts(&[(Plant, "can-h-to-battery")]) > 12.0);
}

#[test]
fn the_can_wires_touch_no_other_circuit() {
    for mut car in super::car::vehicles().iter().map(|it| Car::parked(it, 25.0)) {
        assert_eq!(reading(&mut car, "ohms", ["dlc-6", "ground"]), None, "{}", car.vehicle.id());
    }
}

#[test]
fn with_real_timing_the_counters_tell_the_faults_apart() {
    let after = |faults| {
        let mut car = suffering(Timing::Real, faults);
        car.run(Millis(20_000));
        car
    };
    let parted = after(&[(Bcm, "can-h-open")]);
    assert_eq!((parted.get("error_state.bcm"), parted.number("tec.bcm")), ("error-passive".into(), 128.0));
    assert_eq!(parted.number("error_frames.vcan0"), 0.0);
    // Of 6,200 frames, and of those that are sent again.
    assert!((1.0..15.0).contains(&after(&[(Ecm, "terminator-lost")]).number("error_frames.vcan0")));
    assert!((260.0..390.0).contains(&after(&[(Plant, "can-l-to-ground")]).number("error_frames.vcan0")));
    assert_eq!(after(&[(Plant, "can-h-to-l")]).number("load.vcan0"), 0.0);
}

#[test]
fn a_cut_outlasts_an_ecus_reset_but_not_its_plant() {
    for timing in [Timing::Ideal, Timing::Real] {
        let mut car = suffering(timing, &[(Plant, "can-h-to-l")]);
        car.sim.does(Command::Reset(Ecm));
        assert!(talking(&mut car, 1000).is_empty());
        car.sim.does(Command::Park(Soak::at(30.0)));
        car.ask_for_cooling();
        assert_eq!(talking(&mut car, 500), NodeSet::from_iter(NodeId::ECUS));
        assert_eq!(car.sim.faults(), []);
    }
}
