//! The explanation, held against the simulated car on every vehicle.

use acnet_client::{Explanation, LinkState, Snapshot, State, explain};
use acnet_control::Millis;
use acnet_node::NodeId;
use acnet_node::fault::{Fault, FaultSpec};
use acnet_sim::{Sim, catalog, find};
use acnet_vehicle::Vehicle;

/// Past the oil circulation, with the driver asking for full cooling.
fn cooling(vehicle: &Vehicle) -> Sim {
    let mut sim = Sim::parked(vehicle, 35.0, 50.0);
    for (name, text) in
        [("driver.ignition", "run"), ("panel.temp_c", "18"), ("panel.fan", "7"), ("panel.ac", "on")]
    {
        let id = find(name).unwrap();
        sim.set(id, &catalog()[id].spec.parse(text).unwrap()).unwrap();
    }
    sim.run_until(Millis(10_000), |_| {});
    sim
}

fn explained(vehicle: &Vehicle, sim: &Sim) -> Explanation {
    let mut snapshot = Snapshot::default();
    for node in NodeId::ALL {
        let own = catalog().iter().enumerate().filter(|(_, entry)| entry.owner == node);
        let state = State {
            node,
            values: own.map(|(id, entry)| (entry.spec.name.to_owned(), sim.get(id))).collect(),
            vehicle: vehicle.source().to_owned(),
            vehicle_hash: vehicle.hash(),
            time: sim.now(),
            speed: 1.0,
            achieved_speed: 1.0,
            pid: 0,
            not_ready: None,
            faults: Vec::new(),
            dtcs: Vec::new(),
            empty_seats: Vec::new(),
            forced: Vec::new(),
        };
        snapshot.put(node, Some(state));
    }
    explain(vehicle, &snapshot)
}

fn with_fault(vehicle: &Vehicle, fault: Fault) -> Explanation {
    let mut sim = cooling(vehicle);
    sim.inject(fault);
    sim.run_until(Millis(14_000), |_| {});
    explained(vehicle, &sim)
}

#[test]
fn a_sound_car_has_every_link_lit_and_a_stopped_compressor_always_has_a_cause() {
    for vehicle in Vehicle::builtin_ids().map(|id| Vehicle::builtin(id).unwrap()) {
        let sound = explained(&vehicle, &cooling(&vehicle));
        assert!(sound.links.iter().all(|link| link.state == LinkState::Ok), "{}: {sound:?}", vehicle.id());
        for node in NodeId::ALL {
            for fault in FaultSpec::of(node).filter_map(|spec| Fault::plain(&vehicle, node, spec.name).ok()) {
                let case = format!("{} {node} {}", vehicle.id(), fault.name());
                let Explanation { compressor_on, summary, links } = with_fault(&vehicle, fault);
                let has_break = links.iter().any(|link| link.state == LinkState::Blocked);
                assert!(compressor_on == Some(true) || has_break, "{case}: {links:?}");
                assert!(!summary.contains("switched off"), "{case} blames the driver: {summary}");
            }
        }
    }
}

#[test]
fn a_pressure_cut_gives_the_reading_and_where_it_ends() {
    let vehicle = Vehicle::builtin("reference").unwrap();
    let vehicle = vehicle.with_figure("ecm.pressure_cut.high_hysteresis_mpa", 0.5.into()).unwrap();
    let summary = with_fault(&vehicle, Fault::plain(&vehicle, NodeId::Ecm, "high-pressure").unwrap()).summary;
    // CMP-1: the limit is 3.12 MPa at idle.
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
        let Explanation { summary, links, .. } =
            with_fault(&vehicle, Fault::plain(&vehicle, node, fault).unwrap());
        let blamed: Vec<_> =
            links.iter().filter(|it| it.state == LinkState::Blocked).map(|it| it.node).collect();
        assert!(blamed == [node] && summary.contains(words), "{node} {fault}: {blamed:?}, {summary}");
    }
}
