//! The network is repeatable, raises no false alarm, forgets nothing, and always recovers.

use acnet_car::Car as _;
use std::hash::{DefaultHasher, Hash, Hasher};

use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_model::Sent;
use proptest::collection::vec;
use proptest::prelude::*;

use super::acts::{Act, driving, mayhem, on_every_vehicle, settings, trips, waits};
use super::car::{Car, SETTLING, vehicles};
use crate::by_name::ByName;

#[test]
fn a_sound_car_sets_no_code_however_it_is_driven() {
    let acts = prop_oneof![driving(), settings("driver.ignition")];
    on_every_vehicle(32, trips(acts), |vehicle, (ambient_c, acts)| {
        let mut car = Car::parked(vehicle, ambient_c);
        car.act_all(&acts, |_, _| {});
        car.run(SETTLING);
        assert_eq!(car.codes(), []);
    });
}

#[test]
fn no_order_of_starting_sets_a_code() {
    let orders =
        (Just(NodeId::ALL.to_vec()).prop_shuffle(), vec(0..1000u64, NodeId::ALL.len()), any::<bool>());
    on_every_vehicle(24, orders, |vehicle, (order, gaps_ms, is_key_early)| {
        let mut car = Car::parked(vehicle, 30.0);
        order.iter().for_each(|node| car.sim.stop(*node));
        for (node, gap_ms) in order.into_iter().zip(gaps_ms) {
            // With the key already on, the ECUs have 2 s to find each other before a message counts as lost.
            car.run(Millis(if is_key_early { gap_ms / 3 } else { gap_ms * 5 }));
            car.sim.start(node);
            if is_key_early && node == NodeId::Plant {
                car.ask_for_cooling();
            }
        }
        car.ask_for_cooling();
        car.run(SETTLING + SETTLING);
        car.assert_healthy();
        assert_eq!(car.codes(), []);
    });
}

#[test]
fn values_stay_within_their_specs() {
    on_every_vehicle(24, trips(mayhem()), |vehicle, (ambient_c, acts)| {
        let mut car = Car::parked(vehicle, ambient_c);
        for act in &acts {
            car.act(act, |_, _| {});
            car.assert_values_fit_their_specs(&NodeId::ALL);
        }
    });
}

#[test]
fn the_same_acts_give_the_same_bytes_however_often_one_looks() {
    let digest = |hasher: &mut DefaultHasher, frames: &[Sent]| {
        frames.iter().for_each(|sent| (sent.at.0, sent.bus, sent.frame, sent.label.name()).hash(hasher));
    };
    on_every_vehicle(8, trips(mayhem()), |vehicle, (ambient_c, acts)| {
        let [mut watched, mut unwatched] = [DefaultHasher::new(), DefaultHasher::new()];
        Car::parked(vehicle, ambient_c).act_all(&acts, |_, frames| digest(&mut watched, frames));
        let mut car = Car::parked(vehicle, ambient_c);
        for act in &acts {
            match *act {
                Act::Wait(span) if span > Millis::ZERO => digest(&mut unwatched, &car.run(span)),
                _ => car.act(act, |_, _| {}),
            }
        }
        assert_eq!(watched.finish(), unwatched.finish());
    });
}

#[test]
fn a_clone_of_a_running_car_gives_the_same_bytes_and_shares_nothing_with_it() {
    on_every_vehicle(8, (trips(mayhem()), trips(mayhem())), |vehicle, ((ambient_c, before), (_, after))| {
        let mut original = Car::parked(vehicle, ambient_c);
        original.act_all(&before, |_, _| {});
        let clone = Car { vehicle: vehicle.clone(), sim: original.sim.clone() };
        // The original has gone all its way before the clone takes a step.
        let [first, second] = [original, clone].map(|mut car| {
            let mut frames = Vec::new();
            car.act_all(&after, |_, sent| frames.extend_from_slice(sent));
            frames.extend(car.run(SETTLING));
            (frames, car.sim.snapshot())
        });
        assert!(!first.0.is_empty() && first == second);
    });
}

#[test]
fn whatever_happened_the_car_cools_again_once_it_is_mended() {
    on_every_vehicle(24, trips(mayhem()), |vehicle, (ambient_c, acts)| {
        let mut car = Car::parked(vehicle, ambient_c);
        car.act_all(&acts, |_, _| {});
        car.sim.clear(None);
        for ecu in NodeId::ECUS {
            if car.get(&format!("{ecu}.powered")).number().is_none() {
                car.sim.start(ecu);
            }
        }
        // Turning the key ends any self-test that the buttons happened to start.
        car.set("panel.held", "");
        car.set("driver.ignition", "off");
        car.run(Millis(500));
        car.ask_for_cooling();
        car.run(SETTLING);
        car.recover();
    });
}

#[test]
fn restarts_of_the_amp_neither_lose_nor_repeat_an_action_of_the_drivers() {
    const SHOWN: [&str; 10] = [
        "fan",
        "ac",
        "max_ac",
        "max_def",
        "dual",
        "mode",
        "intake",
        "temp_c",
        "passenger_temp_c",
        "rear_temp_c",
    ];
    // What AUTO shows, and what leaving it keeps, depends on the moment.
    let presses = settings("panel.").prop_filter("AUTO and the self-tests", |act| {
        !matches!(act, Act::Set("panel.auto" | "panel.held", _))
    });
    let mishaps = prop_oneof![
        Just(Act::Kill(NodeId::Acamp)),
        Just(Act::Start(NodeId::Acamp)),
        Just(Act::Inject(NodeId::Acamp, "power-loss", [0.0; 4])),
        Just(Act::ClearFaults(NodeId::Acamp)),
    ];
    on_every_vehicle(48, vec(prop_oneof![presses, mishaps, waits()], 1..50), |vehicle, acts| {
        let shown_after = |acts: &[Act]| {
            let mut car = Car::parked(vehicle, 20.0);
            car.set("driver.ignition", "on");
            car.act_all(acts, |_, _| {});
            car.sim.start(NodeId::Acamp);
            car.run(SETTLING);
            SHOWN.map(|name| (name, car.get(&format!("panel.{name}")).to_string()))
        };
        let undisturbed: Vec<_> = acts.iter().filter(|act| matches!(act, Act::Set(..))).cloned().collect();
        assert_eq!(shown_after(&acts), shown_after(&undisturbed));
    });
}

/// The temperatures at which AUTO changes the mode and the intake are assumed (rules DOR-3 and DOR-5). So this
/// searches for them, where a scenario would have to know them.
#[test]
fn auto_does_not_step_back_where_it_stepped_forth() {
    for vehicle in vehicles().iter().filter(|vehicle| vehicle.amp.automatic.is_some()) {
        for output in ["acamp.mode", "acamp.intake"] {
            let mut car = Car::parked(vehicle, 20.0);
            car.force("plant.cabin_c", 15.0);
            car.set("driver.ignition", "on");
            car.set("panel.auto", "true");
            car.run(SETTLING);
            let mut changes_at = |tenth_c: &u16| {
                let before = car.get(output);
                car.force("plant.cabin_c", f64::from(*tenth_c) / 10.0);
                car.run(Millis(50));
                car.get(output) != before
            };
            let warming: Vec<_> = (150..350).filter(&mut changes_at).collect();
            let cooling: Vec<_> = (150..350).rev().filter(&mut changes_at).collect();
            let is_apart = warming.iter().zip(cooling.iter().rev()).all(|(forth, back)| *forth >= back + 5);
            assert!(
                !warming.is_empty() && warming.len() == cooling.len() && is_apart,
                "{output} of {}: {warming:?} and {cooling:?}",
                vehicle.id()
            );
        }
    }
}
