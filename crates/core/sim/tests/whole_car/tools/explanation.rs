//! The explanation, held against the simulated car on every vehicle.

use acnet_car::{Car, Explanation, LinkState, explain, explain_once_settled};
use acnet_harness::{all_connectors, check_connector};
use acnet_model::fault::{Fault, FaultSpec};
use acnet_model::{Command, NodeId};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use super::{cooling, reference, wait};
use crate::by_name::ByName;

fn explained(sim: &Sim) -> Explanation {
    explain(&sim.vehicle().unwrap(), &sim.snapshot())
}

fn with_fault(mut sim: Sim, fault: Fault) -> Sim {
    sim.does(Command::Inject(fault));
    wait(&mut sim, 4000);
    sim
}

fn blamed(explanation: &Explanation) -> Vec<NodeId> {
    explanation.links.iter().filter(|it| it.state == LinkState::Blocked).map(|it| it.node).collect()
}

#[test]
fn a_sound_car_has_every_link_lit_and_a_stopped_compressor_always_has_a_cause() {
    for vehicle in crate::vehicles() {
        let sound = cooling(&vehicle);
        let Explanation { compressor_on, summary, links } = explained(&sound);
        assert!(links.iter().all(|link| link.state == LinkState::Ok), "{}: {links:?}", vehicle.id());
        assert_eq!((compressor_on, &*summary), (Some(true), "The compressor is on."));
        let mut stops = 0;
        for node in NodeId::ALL {
            for fault in FaultSpec::of(node).filter_map(|spec| Fault::plain(&vehicle, node, spec.name).ok()) {
                let case = format!("{} {node} {}", vehicle.id(), fault.name());
                let broken = with_fault(sound.clone(), fault);
                let Explanation { compressor_on, summary, links } = explained(&broken);
                assert_eq!(compressor_on, broken.get("plant.clutch").is_on(), "{case}");
                if compressor_on == Some(false) {
                    let cause = links.iter().rfind(|link| link.state == LinkState::Blocked).expect(&case);
                    assert_eq!(summary, format!("The compressor is off. {}", cause.detail), "{case}");
                    assert!(!summary.contains("switched off"), "{case} blames the driver: {summary}");
                    stops += 1;
                }
            }
        }
        assert!(stops > 15, "{}: {stops}", vehicle.id());
    }
}

#[test]
fn a_change_that_is_on_its_way_is_not_taken_for_a_break() {
    let mut sim = cooling(&reference());
    sim.set("panel.ac=off");
    wait(&mut sim, 10_000);
    sim.set("panel.ac=on");
    wait(&mut sim, 30);
    assert_ne!(blamed(&explained(&sim)), []);
    let (_, settled) = explain_once_settled(&mut sim, &reference()).unwrap();
    assert_eq!(settled.summary, "The compressor is on.");
}

#[test]
fn a_dead_ecu_is_blamed_and_a_dead_plant_gives_no_verdict() {
    let mut sim = cooling(&reference());
    sim.stop(NodeId::Ecm);
    wait(&mut sim, 4000);
    assert_eq!(blamed(&explained(&sim)), [NodeId::Ecm]);
    sim.stop(NodeId::Plant);
    assert_eq!(explained(&sim).compressor_on, None);
}

#[test]
fn a_pressure_cut_gives_the_reading_and_where_it_ends() {
    let vehicle = reference().with_figure("ecm.pressure_cut.high_hysteresis_mpa", 0.5.into()).unwrap();
    let fault = Fault::plain(&vehicle, NodeId::Ecm, "high-pressure").unwrap();
    let summary = explained(&with_fault(cooling(&vehicle), fault)).summary;
    // The manual's limit at idle is 3.12 MPa.
    assert!(summary.ends_with("reads 3.30 MPa, and the cut ends at 2.62 MPa."), "{summary}");
}

#[test]
fn an_ecu_whose_frame_or_ignition_is_lost_is_the_one_that_is_blamed() {
    for (vehicle, node, fault, words) in [
        ("reference", NodeId::Bcm, "bus-off", "not on the bus"),
        ("reference", NodeId::Ecm, "message-drop", "not on the bus"),
        ("altima-2014", NodeId::Acamp, "bus-off", "not on the bus"),
        ("xtrail-2003-diesel", NodeId::Meter, "bus-off", "not on the bus"),
        ("xtrail-2003", NodeId::Ecm, "ac-wire-open", "circuit is broken"),
        ("reference", NodeId::Ipdm, "ignition-wire-open", "ignition wire"),
    ] {
        let vehicle = Vehicle::builtin(vehicle).unwrap();
        let explanation =
            explained(&with_fault(cooling(&vehicle), Fault::plain(&vehicle, node, fault).unwrap()));
        let (blamed, summary) = (blamed(&explanation), &explanation.summary);
        assert!(blamed == [node] && summary.contains(words), "{node} {fault}: {blamed:?}, {summary}");
    }
}

#[test]
fn a_connector_that_stops_the_compressor_is_named_or_its_sensor_is() {
    for vehicle in crate::vehicles() {
        let (sound, mut stops) = (cooling(&vehicle), 0);
        for connector in all_connectors().iter().filter(|it| check_connector(&vehicle, it).is_ok()) {
            let mut sim = sound.clone();
            sim.set(&format!("workshop.unplugged={connector}"));
            wait(&mut sim, 4000);
            let Explanation { compressor_on, summary, .. } = explained(&sim);
            if compressor_on == Some(false) {
                let words = match *connector {
                    "crank-sensor" => "no engine speed",
                    sensor if sensor.ends_with("-sensor") => "sensor has failed",
                    _ => "unplugged",
                };
                assert!(summary.contains(words), "{} {connector}: {summary}", vehicle.id());
                stops += 1;
            }
        }
        assert!(stops >= 8, "{}: {stops}", vehicle.id());
    }
}

#[test]
fn a_clutch_that_lacks_voltage_is_told_from_one_that_has_failed() {
    for (node, fault, words) in [
        (NodeId::Ipdm, "clutch-wire-corroded", "too little voltage"),
        (NodeId::Ipdm, "compressor-ground-corroded", "too little voltage"),
        (NodeId::Ipdm, "clutch-wire-shorted", "fuse"),
        (NodeId::Plant, "clutch-failed", "the clutch itself"),
    ] {
        let fault = Fault::plain(&reference(), node, fault).unwrap();
        let summary = explained(&with_fault(cooling(&reference()), fault)).summary;
        assert!(summary.contains(words), "{summary}");
    }
}
