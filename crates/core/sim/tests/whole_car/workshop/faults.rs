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

fn check(vehicle: &str) {
    let vehicle = &Vehicle::builtin(vehicle).unwrap();
    let mut sound = parked(vehicle);
    let mut cases = vec![Case { name: "no fault".into(), repair: Vec::new(), record: examine(&mut sound) }];
    // The sound car, examined again after standing for as long as a repair takes.
    let mut sound_after_s = BTreeMap::new();
    let mut failures = Vec::new();

    for fault in Fault::every(vehicle) {
        let (name, repair) = (format!("{} {}", fault.node(), fault.active()), Job::repair_of(&fault));
        let mut sim = parked(vehicle);
        sim.does(Command::Inject(fault));
        let record = examine(&mut sim);
        for alike in cases.iter().filter(|it| it.repair != repair && it.record.difference(&record).is_none())
        {
            failures.push(format!("nothing tells `{name}` from `{}`", alike.name));
        }

        work(&mut sim, &repair);
        // What the fault itself has broken, such as a fuse, is mended next.
        let damage = sim.faults().into_iter().map(|it| Fault::plain(vehicle, it.node, it.name).unwrap());
        let further: Vec<_> = damage.flat_map(|fault| Job::repair_of(&fault)).collect();
        assert!(further.iter().all(|job| job.to_string().ends_with("-fuse")), "`{name}` leaves {further:?}");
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
