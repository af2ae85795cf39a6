//! Every fault of every vehicle, generated from the catalogue: it can be told from the others, and it can be mended.

use std::collections::BTreeMap;

use acnet_car::Car;
use acnet_model::fault::Fault;
use acnet_model::service::Job;
use acnet_model::{Command, NodeId};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

use super::examination::{Record, examine};
use super::{parked, time_s, wait_s, work};
use crate::by_name::ByName;

struct Case {
    name: String,
    repair: Vec<Job>,
    record: Record,
}

fn examine_anew(sim: &mut Sim) -> Record {
    NodeId::ECUS.into_iter().for_each(|ecu| sim.does(Command::ClearCodes(ecu)));
    examine(sim)
}

/// A signal that the vehicle does not use is always 0, and sticking there is no fault. So each sticks at 1.
fn faults(vehicle: &Vehicle) -> impl Iterator<Item = Fault> {
    Fault::every(vehicle).into_iter().map(|fault| {
        let params: &[_] = match (fault.node(), fault.name()) {
            (NodeId::Acamp, "signal-stuck") => &[("value", "1"), ("signal", "AmpAcOn")],
            (_, "signal-stuck") => &[("value", "1")],
            _ => return fault,
        };
        Fault::new(vehicle, fault.node(), fault.name(), params.iter().copied()).unwrap()
    })
}

/// For what a fault has done while it lasted: a blown fuse, or refrigerant lost by the relief valve.
fn consequent_repairs(sim: &Sim, vehicle: &Vehicle) -> Vec<Job> {
    let left: Vec<_> = sim.faults().into_iter().map(|fault| fault.name).collect();
    let repair_of = |node, name| Job::repair_of(&Fault::plain(vehicle, node, name).unwrap());
    let is_short = sim.get("plant.charge_pct").number() < Some(99.9);
    match left[..] {
        [] if is_short && sim.get("plant.vented_g") != 0.0.into() => repair_of(NodeId::Plant, "low-charge"),
        [] => Vec::new(),
        ["ac-fuse-blown"] => repair_of(NodeId::Ipdm, "ac-fuse-blown"),
        _ => panic!("the repair has left {left:?}"),
    }
}

fn check(vehicle: &str) {
    let vehicle = &Vehicle::builtin(vehicle).unwrap();
    let mut sound = parked(vehicle);
    let mut cases = vec![Case { name: "no fault".into(), repair: Vec::new(), record: examine(&mut sound) }];
    // The sound car, examined again after standing for as long as a repair takes.
    let mut sound_after_s = BTreeMap::new();
    let mut failures = Vec::new();

    for fault in faults(vehicle) {
        let (name, repair) = (format!("{} {}", fault.node(), fault.active()), Job::repair_of(&fault));
        let mut sim = parked(vehicle);
        sim.does(Command::Inject(fault));
        let record = examine(&mut sim);
        for alike in cases.iter().filter(|it| it.repair != repair && it.record.difference(&record).is_none())
        {
            failures.push(format!("nothing tells `{name}` from `{}`", alike.name));
        }

        work(&mut sim, &repair);
        let further = consequent_repairs(&sim, vehicle);
        work(&mut sim, &further);

        let stood_s = time_s(&repair, vehicle) + time_s(&further, vehicle);
        let expected = sound_after_s.entry(stood_s as u64).or_insert_with(|| {
            let mut twin = sound.clone();
            wait_s(&mut twin, stood_s);
            examine_anew(&mut twin)
        });
        if let Some(difference) = examine_anew(&mut sim).difference(expected) {
            failures.push(format!("after the repair of `{name}`: {difference}"));
        }
        cases.push(Case { name, repair, record });
    }
    assert!(cases.len() > 100, "only {} faults were tried", cases.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A test for each vehicle, so that they share the cores.
macro_rules! on_each {
    ($($test:ident)*) => {
        $(#[test] fn $test() { check(&stringify!($test).replace('_', "-")) })*

        #[test]
        fn no_vehicle_is_left_out() {
            assert_eq!([$(stringify!($test)),*].len(), Vehicle::builtin_ids().count());
        }
    };
}

on_each!(reference rogue_2015 xtrail_t32 altima_2014 xtrail_2003 xtrail_2003_diesel qx56_2010);
