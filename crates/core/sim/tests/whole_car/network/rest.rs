//! A car whose buses nobody watches leaves repeated frames out. Nothing else may differ.

use acnet_can::{Bus, Frame};
use acnet_car::{Car as _, Snapshot};
use acnet_control::Millis;
use acnet_ecu::Address;
use acnet_model::service::Job;
use acnet_model::{NodeId, Sent};
use acnet_vehicle::Vehicle;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::acts::{Act, mayhem, on_every_vehicle, waits};
use super::car::Car;
use super::contract::strays;

#[derive(Debug, Clone)]
enum Event {
    Act(Act),
    Outsider(Bus, Frame),
    /// Each node dies in a copy of the car.
    Deaths,
}

fn events() -> impl Strategy<Value = Event> {
    let reset = |ecu| Frame::new(Address::of(ecu).unwrap().request, &[2, 0x11, 1]).unwrap();
    prop_oneof![
        30 => mayhem().prop_map(Event::Act),
        30 => waits().prop_map(Event::Act),
        3 => strays().prop_map(|(bus, frame)| Event::Outsider(bus, frame)),
        3 => select(&NodeId::ECUS[..]).prop_map(move |ecu| Event::Outsider(Bus::Vehicle, reset(ecu))),
        1 => Just(Event::Deaths),
    ]
}

/// When the others time out shows when they last heard the dead node.
fn after_the_death_of(node: NodeId, car: &Car) -> (Vec<Snapshot>, Vec<Sent>) {
    let mut car = Car { vehicle: car.vehicle.clone(), sim: car.sim.clone() };
    car.sim.stop(node);
    let (mut snapshots, mut frames) = (Vec::new(), Vec::new());
    for ms in [850, 100, 40, 9, 1, 1300] {
        frames.extend(car.run(Millis(ms)));
        snapshots.push(car.sim.snapshot());
    }
    (snapshots, frames)
}

fn assert_watching_changes_nothing(vehicle: &Vehicle, events: &[Event]) {
    let mut cars = [(); 2].map(|()| Car::parked(vehicle, 30.0));
    cars.iter_mut().for_each(Car::ask_for_cooling);
    for event in events {
        let [watched, unwatched] = &mut cars;
        match *event {
            Event::Act(Act::Wait(span)) => {
                watched.run(span);
                unwatched.sim.advance(watched.sim.now()).unwrap();
                assert_eq!(watched.sim.snapshot(), unwatched.sim.snapshot());
            }
            Event::Act(ref act) => cars.iter_mut().for_each(|car| car.act(act, |_, _| {})),
            Event::Outsider(bus, frame) => cars.iter_mut().for_each(|car| car.sim.send(bus, frame).unwrap()),
            Event::Deaths => {
                for node in NodeId::ALL {
                    assert!(
                        after_the_death_of(node, watched) == after_the_death_of(node, unwatched),
                        "{node}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_car_does_the_same_whether_or_not_its_buses_are_watched() {
    let timeouts_s = prop_oneof![4 => Just(2.0), 1 => Just(1.0), 1 => Just(0.5)];
    on_every_vehicle(24, (timeouts_s, vec(events(), 1..160)), |vehicle, (timeout_s, events)| {
        assert_watching_changes_nothing(
            &vehicle.with_figure("network.timeout_s", timeout_s.into()).unwrap(),
            &events,
        );
    });
}

#[test]
fn that_holds_when_a_job_replaces_an_ecu() {
    let job = Job::new("replace", Some("ipdm"), None).unwrap();
    let vehicle = Vehicle::builtin("reference").unwrap();
    let begun = [
        Act::Inject(NodeId::Ipdm, "bus-off", [1.0; 4]),
        Act::Service(job),
        Act::Wait(job.duration(&vehicle)),
    ];
    let acts = begun.into_iter().chain(vec![Act::Wait(Millis(70)); 40]);
    assert_watching_changes_nothing(&vehicle, &Vec::from_iter(acts.map(Event::Act)));
}

#[test]
fn an_unwatched_car_does_leave_frames_out() {
    let mut sim = Car::cooling(&Vehicle::builtin("reference").unwrap()).sim;
    let (end, mut moments) = (sim.now() + Millis(10_000), 0);
    while sim.now() < end {
        sim.advance(sim.next_event()).unwrap();
        moments += 1;
    }
    // The ECM's frames of 10 ms alone would make 1000.
    assert!(moments < 1000, "{moments}");
}
