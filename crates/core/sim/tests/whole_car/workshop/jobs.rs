//! Jobs, done rightly and wrongly.

use acnet_car::{Car, Error};
use acnet_model::service::{Job, parts};
use acnet_model::{Command, NodeId, Refusal, Value};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use super::{PERFORMANCE_TEST, parked, wait_s, work};
use crate::by_name::ByName;

/// Takes `replace drier, charge 500`.
fn jobs(typed: &str) -> Vec<Job> {
    let job = |words: &str| match words.split_once(' ') {
        Some(("charge", grams)) => Job::new("charge", None, Some(grams)),
        Some((action, part)) => Job::new(action, Some(part), None),
        None => Job::new(words, None, None),
    };
    typed.split(", ").map(|words| job(words).unwrap()).collect()
}

fn number(sim: &Sim, name: &str) -> f64 {
    sim.get(name).number().unwrap()
}

fn reference() -> Sim {
    parked(&Vehicle::builtin("reference").unwrap())
}

fn every_car() -> impl Iterator<Item = (Sim, f64)> {
    crate::vehicles().flat_map(|vehicle| {
        let (parked, mut running) = (parked(&vehicle), parked(&vehicle));
        running.set(PERFORMANCE_TEST);
        wait_s(&mut running, 60.0);
        [parked, running].map(|sim| (sim, vehicle.plant.circuit.charge_g))
    })
}

#[test]
fn the_scale_weighs_what_was_in_the_car_and_a_charge_is_exact_with_the_engine_on_or_off() {
    for (mut sim, specified_g) in every_car() {
        sim.inject(NodeId::Plant, "low-charge", &[]);
        wait_s(&mut sim, 1.0);
        work(&mut sim, &jobs("recover"));
        // The fault leaves 35 %.
        assert!((number(&sim, "workshop.recovered_g") - 0.35 * specified_g).abs() < 2.0);
        assert!(number(&sim, "plant.charge_g") < 1.0 && sim.faults().is_empty());
        work(&mut sim, &jobs("evacuate"));
        assert!(number(&sim, "plant.low_side_mpa") < -0.095);
        work(&mut sim, &jobs("charge 200.5, charge 100"));
        assert!((number(&sim, "plant.charge_g") - 300.5).abs() < 0.11, "{}", sim.get("plant.charge_g"));
        assert!(number(&sim, "plant.vented_g") < 1.0);
    }
}

#[test]
fn a_top_up_adds_to_what_is_there_and_clearing_the_fault_adds_no_more() {
    let mut sim = reference();
    sim.inject(NodeId::Plant, "low-charge", &[]);
    work(&mut sim, &jobs("charge 100"));
    sim.clear(None);
    wait_s(&mut sim, 1.0);
    assert!((number(&sim, "plant.charge_g") - (0.35 * 550.0 + 100.0)).abs() < 0.2);
}

#[test]
fn an_intermittent_fault_does_not_refill_the_circuit_under_the_cart() {
    for (fault, most_g) in [("low-charge", 550.0), ("overcharge", 1.6 * 550.0), ("air-in-circuit", 550.0)] {
        for seed in ["0", "1", "2"] {
            let mut sim = reference();
            sim.inject(NodeId::Plant, fault, &[("intermittent", "0.5"), ("seed", seed)]);
            work(&mut sim, &jobs("recover, evacuate, charge"));
            assert!(number(&sim, "workshop.recovered_g") <= most_g, "{fault}");
            assert_eq!(
                [number(&sim, "plant.charge_pct"), number(&sim, "plant.air_mpa")],
                [100.0, 0.0],
                "{fault}"
            );
        }
    }
}

#[test]
fn opening_or_evacuating_a_charged_circuit_vents_it() {
    for job in ["replace drier", "evacuate"] {
        let mut sim = reference();
        work(&mut sim, &jobs(job));
        assert!((number(&sim, "plant.vented_g") - 550.0).abs() < 1.0, "{job}");
    }
}

#[test]
fn the_cart_cannot_fill_the_circuit_without_end() {
    let mut sim = reference();
    work(&mut sim, &jobs("charge 3000, charge 3000"));
    assert!(number(&sim, "plant.charge_pct") < 251.0);
}

#[test]
fn jobs_wait_their_turn_and_a_fault_lasts_until_its_job_is_done() {
    let mut sim = reference();
    sim.inject(NodeId::Ipdm, "ac-relay-open", &[]);
    jobs("replace ac-fuse, replace ac-relay").into_iter().for_each(|job| sim.does(Command::Service(job)));
    let shown =
        |sim: &Sim| ["job_part", "job_left_s", "jobs_waiting"].map(|it| sim.get(&format!("workshop.{it}")));
    assert_eq!(shown(&sim), ["ac-fuse".into(), 60.0.into(), 1.0.into()]);
    wait_s(&mut sim, 170.1);
    assert_eq!(shown(&sim), ["ac-relay".into(), 10.0.into(), 0.0.into()]);
    assert_eq!(sim.faults().len(), 1);
    wait_s(&mut sim, 10.0);
    assert_eq!((sim.get("workshop.job"), sim.faults()), ("none".into(), Vec::new()));
}

#[test]
fn the_queue_has_a_limit_and_a_new_car_has_no_jobs() {
    let mut sim = reference();
    (0..32).for_each(|_| sim.does(Command::Service(Job::Spray)));
    assert!(matches!(sim.apply(&Command::Service(Job::Spray)), Err(Error::Refused(Refusal::Invalid(_)))));
    sim.does(Command::Reset(NodeId::Plant));
    assert_eq!(sim.get("workshop.job"), "none".into());
}

#[test]
fn a_wrong_part_cures_nothing() {
    let vehicle = Vehicle::builtin("qx56-2010").unwrap();
    let mut sim = parked(&vehicle);
    sim.inject(NodeId::Acamp, "door-stuck", &[("door", "Intake")]);
    sim.inject(NodeId::Ecm, "bus-off", &[]);
    let right = jobs("replace intake-door, replace ecm");
    for wrong in parts(&vehicle).map(Job::Repair).filter(|job| !right.contains(job)) {
        work(&mut sim, &[wrong]);
        assert_eq!(sim.faults().len(), 2, "{wrong}");
    }
    work(&mut sim, &right);
    assert_eq!(sim.faults(), []);
}

#[test]
fn a_new_ecu_has_no_codes_but_its_neighbours_keep_theirs() {
    let mut sim = reference();
    sim.set("driver.ignition=run");
    sim.inject(NodeId::Ecm, "bus-off", &[]);
    wait_s(&mut sim, 10.0);
    assert_eq!(sim.get("ecm.dtcs"), Value::list(["U1000"]));
    work(&mut sim, &jobs("replace ecm"));
    assert_eq!((sim.get("ecm.dtcs"), sim.get("ipdm.dtcs")), (Value::list([]), Value::list(["U1000"])));
}
