use acnet_catalog::tables;
use acnet_diag::CodeNumber;
use acnet_model::fault::{Fault, FaultSpec};
use acnet_model::{Command, NodeId};
use acnet_vehicle::Vehicle;

use super::workshop::{Workshop, encoded, hex};
use crate::by_name::{ByName, dtcs};

#[test]
fn a_codes_status_tells_current_from_history_and_this_drive_from_the_last() {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    shop.inject(NodeId::Acamp, "ambient-sensor-open");
    shop.wait(3.0);
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 2F");
    shop.sim.clear(None);
    shop.wait(1.0);
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 2E\n 19 02 01 > 59 02 2F");
    next_trip(&mut shop);
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 2C\n 11 01 > 51 01\n 19 02 FF > 59 02 2F A57C00 2C");
    next_trip(&mut shop);
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 28");
}

/// Ends this trip, and is one second into the next.
fn next_trip(shop: &mut Workshop) {
    for position in ["off", "on"] {
        shop.set(&format!("driver.ignition={position}"));
        shop.wait(1.0);
    }
}

/// With the key on, and the fault there for long enough to set its code.
fn with_ecm_code(fault: &str) -> Workshop {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    shop.inject(NodeId::Ecm, fault);
    shop.wait(3.0);
    shop
}

fn mend(shop: &mut Workshop) {
    shop.sim.clear(None);
    shop.wait(0.5);
}

#[test]
fn a_trip_too_short_for_the_check_to_finish_is_no_good_trip() {
    let mut shop = with_ecm_code("pressure-sensor-open");
    (0..3).for_each(|_| next_trip(&mut shop));
    shop.play(NodeId::Ecm, "19 02 FF > 59 02 2F 053300 2C\n 07 > 47 01 0533");
}

#[test]
fn the_lamp_stays_lit_for_three_good_trips_and_the_permanent_code_with_it() {
    let mut shop = with_ecm_code("coolant-sensor-open");
    mend(&mut shop);
    for _ in 0..3 {
        next_trip(&mut shop);
        assert_eq!(shop.get("pin.MalfunctionLamp"), true.into());
        shop.play(NodeId::Ecm, "01 01 > 41 01 81000000\n 0A > 4A 01 0118");
    }
    next_trip(&mut shop);
    assert_eq!(shop.get("pin.MalfunctionLamp"), false.into());
    shop.play(NodeId::Ecm, "01 01 > 41 01 01000000\n 0A > 4A 00\n 07 > 47 00\n 03 > 43 01 0118");
}

#[test]
fn a_scan_tool_puts_the_lamp_out_but_only_a_good_trip_ends_the_permanent_code() {
    let mut shop = with_ecm_code("coolant-sensor-open");
    mend(&mut shop);
    shop.play(NodeId::Ecm, "04 > 44\n 03 > 43 00\n 01 01 > 41 01 00000000\n 02 02 00 > 42 02 00 0000");
    next_trip(&mut shop);
    shop.play(NodeId::Ecm, "0A > 4A 01 0118");
    next_trip(&mut shop);
    shop.play(NodeId::Ecm, "0A > 4A 00");
}

#[test]
fn a_generic_scan_tool_reads_the_freeze_frame_the_supply_and_the_weather() {
    let mut shop = with_ecm_code("pressure-sensor-open");
    shop.set("driver.speed_kph=80");
    shop.sim.force("plant.battery_v", 12.5);
    shop.inject(NodeId::Ecm, "bus-off");
    shop.wait(3.0);
    shop.sim.clear(Some("bus-off"));
    shop.wait(0.5);
    shop.play(
        NodeId::Ecm,
        "03 > 43 02 0533 D000
         02 02 00 0D 00 > 42 02 00 0533 0D 00 00
         01 0D 42 46 > 41 0D 50 42 30D4 46 41",
    );
}

#[test]
fn codes_outlast_the_ecus_process_with_their_status_and_snapshots() {
    let mut shop = with_ecm_code("coolant-sensor-open");
    mend(&mut shop);
    let before = shop.ask(NodeId::Ecm, "19 04 011800 01");
    assert_eq!(before[..7], hex("59 04 011800 2E 01"));
    shop.sim.stop(NodeId::Ecm);
    shop.set("driver.speed_kph=80");
    shop.wait(3.0);
    shop.sim.start(NodeId::Ecm);
    shop.wait(1.0);
    assert_eq!(shop.ask(NodeId::Ecm, "19 04 011800 01"), before);
    assert_eq!(shop.get("pin.MalfunctionLamp"), true.into());
}

#[test]
fn a_cleared_code_returns_only_while_its_fault_is_there() {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    shop.inject(NodeId::Ecm, "coolant-sensor-short");
    shop.inject(NodeId::Ecm, "pressure-sensor-open");
    shop.wait(3.0);
    shop.sim.clear(Some("coolant-sensor-short"));
    shop.wait(0.1);
    shop.play(
        NodeId::Ecm,
        "14 053300 > 54\n 19 02 FF > 59 02 2F 011700 2E\n 14 FFFFFF > 54\n 19 02 FF > 59 02 2F",
    );
    shop.wait(3.0);
    shop.play(NodeId::Ecm, "19 02 FF > 59 02 2F 053300 2F");
}

#[test]
fn a_snapshot_keeps_the_moment_at_which_the_code_set() {
    let mut shop = Workshop::with("reference", "driver.ignition=run driver.speed_kph=80");
    shop.inject(NodeId::Ecm, "pressure-sensor-short");
    shop.wait(3.0);
    shop.set("driver.speed_kph=20");
    shop.wait(1.0);
    let snapshot = shop.ask(NodeId::Ecm, "19 04 053200 FF");
    assert!(snapshot.windows(4).any(|record| record == hex("1207 0320")), "{snapshot:02X?}");
    shop.play(NodeId::Ecm, "22 1207 > 62 1207 00C8");
}

/// gRPC serves [`acnet_model::OwnNode::dtcs`].
#[test]
fn codes_and_snapshots_are_the_same_by_uds_as_by_the_node() {
    for vehicle in Vehicle::builtin_ids() {
        let mut shop = Workshop::with(vehicle, "driver.ignition=run panel.fan=3");
        for node in NodeId::ECUS {
            let breaks =
                FaultSpec::of(node).filter(|it| it.name.ends_with("-open") || it.name.ends_with("-lost"));
            let breaks = breaks.filter_map(|it| Fault::plain(&shop.vehicle, node, it.name).ok());
            // An ECU that sees the key off checks nothing, and one that is cut off cannot be asked.
            for fault in breaks.filter(|it| it.name() != "ignition-wire-open" && !it.is_of_can_wires()) {
                shop.sim.does(Command::Inject(fault));
            }
        }
        for node in [NodeId::Ecm, NodeId::Meter] {
            shop.inject(node, "message-drop");
        }
        shop.wait(5.0);
        for node in NodeId::ECUS {
            let (dtcs, readings) = (dtcs(&shop.sim, node), tables(node).readings);
            assert!(!dtcs.is_empty(), "{vehicle} {node}");
            let mut list = String::new();
            for dtc in dtcs {
                let code = format!("{:04X}00", CodeNumber::of(dtc.code.name).unwrap().0);
                let record = format!("{code}{:02X}", dtc.status());
                let values = readings.iter().zip(&dtc.snapshot);
                let data: String =
                    values.map(|(it, (_, value))| format!("{:04X}{}", it.did, encoded(it, value))).collect();
                shop.play(
                    node,
                    &format!("19 04 {code} 01 > 59 04 {record} 01 {:02X} {data}", readings.len()),
                );
                list += &record;
            }
            shop.play(node, &format!("19 02 FF > 59 02 2F {list}"));
        }
    }
}
