//! The scan tool of `acnet diag` and of the dashboard.

use acnet_car::Car;
use acnet_car::scan::{Error, KEEP_ALIVE, ScanTool, Values};
use acnet_model::{NodeId, Refusal, Value};
use acnet_vehicle::Vehicle;

use super::{cooling, reference, wait};
use crate::by_name::ByName;

fn reading(values: &Values, name: &str) -> Value {
    values.iter().find(|(spec, _)| spec.name == name).unwrap().1.clone()
}

#[test]
fn it_reads_a_code_with_the_moment_at_which_it_set_and_erases_it() {
    let mut sim = cooling(&reference());
    sim.set("driver.speed_kph=80");
    sim.inject(NodeId::Ecm, "pressure-sensor-short", &[]);
    wait(&mut sim, 3000);
    sim.set("driver.speed_kph=20");
    sim.clear(None);
    wait(&mut sim, 1000);

    let mut tool = ScanTool::plug_in(&mut sim, NodeId::Ecm).unwrap();
    let codes = tool.codes().unwrap();
    assert_eq!(Vec::from_iter(codes.iter().map(|it| (&*it.name, it.is_failing()))), [("P0532", false)]);
    assert_eq!(reading(&tool.snapshot("p0532").unwrap(), "ecm.speed_kph"), 80.0.into());
    assert_eq!(reading(&tool.monitor().unwrap(), "ecm.speed_kph"), 20.0.into());
    tool.clear_codes().unwrap();
    assert_eq!(tool.codes(), Ok(Vec::new()));
    assert_eq!(sim.get("ecm.dtcs"), Value::list([]));
}

#[test]
fn an_active_test_moves_the_car_for_as_long_as_it_is_kept_alive() {
    let mut sim = cooling(&reference());
    let mut tool = ScanTool::plug_in(&mut sim, NodeId::Ipdm).unwrap();
    tool.hold("ac-relay", "off").unwrap();
    for _ in 0..8 {
        wait(tool.car(), KEEP_ALIVE.0);
        assert_eq!(tool.car().get("plant.clutch"), false.into());
        tool.keep_alive().unwrap();
    }
    // The session of ISO 14229 ends after 5 s without a tester.
    wait(tool.car(), 5500);
    assert_eq!(tool.car().get("plant.clutch"), true.into());
    assert!(matches!(tool.keep_alive(), Err(Error::Refused { code: 0x7F, .. })));
    assert_eq!(tool.held().count(), 0);
}

#[test]
fn it_tells_a_silent_ecu_from_a_part_that_the_vehicle_lacks() {
    let mut sim = cooling(&Vehicle::builtin("xtrail-2003").unwrap());
    let mut tool = ScanTool::plug_in(&mut sim, NodeId::Ipdm).unwrap();
    assert!(matches!(tool.hold("ecv_duty_pct", "50"), Err(Error::BadInput(Refusal::NotFitted(_)))));
    tool.car().inject(NodeId::Ipdm, "bus-off", &[]);
    let asked = tool.car().now();
    assert_eq!(tool.codes(), Err(Error::NoAnswer(NodeId::Ipdm)));
    assert!(tool.car().now() > asked, "it waits in the car's time");
}
