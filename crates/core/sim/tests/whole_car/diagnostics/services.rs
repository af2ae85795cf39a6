use acnet_car::Car as _;
use std::collections::HashSet;

use acnet_can::{Bus, Frame};
use acnet_catalog::tables;
use acnet_ecu::{Address, Encoding};
use acnet_model::NodeId;
use acnet_vehicle::Vehicle;

use super::workshop::{Workshop, encoded, hex};
use crate::by_name::{ByName, dtcs};
use crate::promises::promised;

#[test]
fn every_ecu_answers_every_service() {
    for node in NodeId::ECUS {
        Workshop::with("reference", "driver.ignition=run").play(
            node,
            "3E 00 > 7E 00
             22 F190 F186 > 62 F190 41434E455453314D554C41543052333435 F186 01
             19 01 FF > 59 01 2F 00 0000
             19 04 D00000 01 > 59 04 D00000 00
             14 FFFFFF > 54
             2F 0000 00 > 7F 2F 7F
             10 03 > 50 03 03E8 01F4
             2E 0000 00 > 7F 2E 31
             2F 0000 00 > 7F 2F 31
             31 01 0000 > 7F 31 31
             27 01 > 7F 27 11
             11 01 > 51 01
             22 F186 > 62 F186 01",
        );
    }
}

#[test]
fn each_ecu_has_its_own_pair_of_ids_and_all_hear_7df() {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    let pairs = NodeId::ECUS.map(|node| Address::of(node).map(|it| (it.request.raw(), it.response.raw())));
    let promised = NodeId::ECUS.map(|ecu| promised(ecu, &shop.vehicle).diagnostic_ids);
    assert_eq!(pairs, promised.map(Some));
    let mut answers = promised.map(|(_, response)| format!("{response:03X}#027E00CCCCCCCCCC"));
    answers.sort();
    assert_eq!(shop.broadcast("02 3E 00"), answers);
}

#[test]
fn an_identifier_means_one_thing_and_its_bytes_hold_its_whole_range() {
    for tables in NodeId::ECUS.map(tables) {
        let mut seen = HashSet::new();
        for it in tables.readings.iter().chain(&tables.settings) {
            assert!(it.did < 0xF000 && seen.insert(it.did), "{:04X}", it.did);
            let encoding = Encoding::of(&it.spec);
            for value in super::active_tests::ends(&it.spec) {
                assert_eq!(encoding.decode(&encoding.encode(&value)), Some(value), "{}", it.spec.name);
            }
        }
        for test in &tables.tests {
            assert!(tables.readings.iter().any(|it| (it.did, it.spec) == (test.did, test.spec)), "{test:?}");
        }
    }
}

#[test]
fn the_data_monitor_shows_the_values_of_the_same_names() {
    for vehicle in Vehicle::builtin_ids() {
        let mut shop = Workshop::with(vehicle, "driver.ignition=on panel.fan=1");
        shop.wait(20.0);
        for node in NodeId::ECUS {
            let tables = tables(node);
            let lacks = |did| tables.tests.iter().any(|it| it.did == did && !shop.vehicle.meets(it.needs));
            let request: String = tables.readings.iter().map(|it| format!("{:04X}", it.did)).collect();
            let fitted: Vec<_> = tables.readings.iter().filter(|it| !lacks(it.did)).collect();
            let response = shop.ask(node, &format!("22 {request}"));
            let records =
                fitted.iter().map(|it| format!("{:04X}{}", it.did, encoded(it, &shop.get(it.spec.name))));
            assert_eq!(response, hex(&format!("62{}", records.collect::<String>())), "{vehicle} {node}");
        }
    }
}

#[test]
fn only_the_ecm_answers_obd_and_its_data_is_the_cars() {
    let mut shop =
        Workshop::with("reference", "driver.ignition=run driver.speed_kph=100 driver.pedal_pct=20");
    for (name, value) in [("plant.engine_rpm", 2500.0), ("plant.coolant_c", 90.0)] {
        shop.sim.force(name, value);
    }
    shop.wait(1.0);
    assert_eq!(shop.broadcast("03 01 0C 0D"), ["7E8#06410C27100D64CC"]);
    assert_eq!(shop.broadcast("03 01 05 5A"), ["7E8#054105825A33CCCC"]);
    assert_eq!(shop.broadcast("02 09 02"), ["7E8#101449020141434E"]);

    shop.inject(NodeId::Ecm, "coolant-sensor-open");
    shop.wait(3.0);
    assert_eq!(shop.broadcast("02 01 01"), ["7E8#06410181000000CC"]);
    assert_eq!(shop.broadcast("01 03"), ["7E8#0443010118CCCCCC"]);
    assert_eq!(shop.broadcast("01 04"), ["7E8#0144CCCCCCCCCCCC"]);
    assert_eq!(dtcs(&shop.sim, NodeId::Ecm), []);
}

#[test]
fn an_ecu_without_power_or_bus_is_silent_and_one_without_ignition_is_not() {
    for fault in ["power-loss", "bus-off"] {
        let mut shop = Workshop::with("reference", "");
        shop.inject(NodeId::Bcm, fault);
        shop.wait(0.1);
        shop.play(NodeId::Bcm, "3E 00 >");
        shop.sim.clear(None);
        shop.wait(0.1);
        shop.play(NodeId::Bcm, "3E 00 > 7E 00");
    }
}

#[test]
fn a_tester_that_stops_halfway_gets_nothing_more_and_blocks_nobody() {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    let request = Address::of(NodeId::Acamp).unwrap().request;
    for (start, too_late) in [("03 22 F190", "30 00 00"), ("10 09 22 F186 F186 F1", "21 86 F186")] {
        for (data, frames) in [(start, 1), (too_late, 0)] {
            shop.sim.send(Bus::Vehicle, Frame::new(request, &hex(data)).unwrap()).unwrap();
            assert_eq!(shop.wait(1.01).len(), frames, "{data}");
        }
        shop.play(NodeId::Acamp, "3E 00 > 7E 00");
    }
}
