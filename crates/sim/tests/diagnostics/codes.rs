use acnet_diag::CodeNumber;
use acnet_node::NodeId;
use acnet_node::fault::{Fault, FaultSpec};
use acnet_sim::tables;
use acnet_vehicle::Vehicle;

use crate::workshop::{Workshop, encoded, hex};

#[test]
fn a_codes_status_tells_current_from_history_and_this_drive_from_the_last() {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    shop.inject(NodeId::Acamp, "ambient-sensor-open");
    shop.wait(3.0);
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 2F");
    shop.sim.clear(None, None);
    shop.wait(1.0);
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 2E\n 19 02 01 > 59 02 2F");
    for position in ["off", "on"] {
        shop.set(&format!("driver.ignition={position}"));
        shop.wait(1.0);
    }
    shop.play(NodeId::Acamp, "19 02 FF > 59 02 2F A57C00 28\n 11 01 > 51 01\n 19 02 FF > 59 02 2F A57C00 28");
}

#[test]
fn a_cleared_code_returns_only_while_its_fault_is_there() {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    shop.inject(NodeId::Ecm, "coolant-sensor-short");
    shop.inject(NodeId::Ecm, "pressure-sensor-open");
    shop.wait(3.0);
    shop.sim.clear(None, Some("coolant-sensor-short"));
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

/// gRPC serves [`acnet_node::Node::dtcs`].
#[test]
fn codes_and_snapshots_are_the_same_by_uds_as_by_the_node() {
    for vehicle in Vehicle::builtin_ids() {
        let mut shop = Workshop::with(vehicle, "driver.ignition=run panel.fan=3");
        for node in NodeId::ECUS {
            let breaks =
                FaultSpec::of(node).filter(|it| it.name.ends_with("-open") || it.name.ends_with("-lost"));
            for fault in breaks.filter_map(|it| Fault::plain(&shop.vehicle, node, it.name).ok()) {
                shop.sim.inject(fault);
            }
        }
        for node in [NodeId::Ecm, NodeId::Meter] {
            shop.inject(node, "message-drop");
        }
        shop.wait(5.0);
        for node in NodeId::ECUS {
            let (dtcs, readings) = (shop.sim.node(node).dtcs(), tables(node).readings);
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
