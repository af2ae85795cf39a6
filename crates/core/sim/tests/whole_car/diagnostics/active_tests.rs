use acnet_catalog::tables;
use acnet_model::{Kind, NodeId, Value, ValueSpec};
use acnet_vehicle::Vehicle;

use super::workshop::{Workshop, encoded};

/// Two values far apart.
pub(crate) fn ends(spec: &ValueSpec) -> [Value; 2] {
    match spec.kind {
        Kind::Flag => [false.into(), true.into()],
        Kind::Number { min, max, .. } => [min.into(), max.into()],
        // Every vehicle has these, though not every mode.
        Kind::Name(names) => [names[1].into(), names[names.len() - 1].into()],
        Kind::List(names) => [Value::list([]), Value::list(names.iter().copied())],
    }
}

#[test]
fn every_output_of_every_vehicle_follows_the_tester_or_is_refused_as_not_fitted() {
    for vehicle in Vehicle::builtin_ids() {
        let mut shop = Workshop::with(vehicle, "driver.ignition=on panel.temp_c=18");
        for node in NodeId::ECUS {
            shop.play(node, "10 03 > 50 03 03E8 01F4");
            for test in tables(node).tests {
                let (did, before) = (format!("{:04X}", test.did), shop.get(test.spec.name));
                if !shop.vehicle.meets(test.needs) {
                    shop.play(node, &format!("2F {did} 00 > 7F 2F 31\n 22 {did} > 7F 22 31"));
                    continue;
                }
                for value in ends(&test.spec) {
                    let state = encoded(&test, &value);
                    shop.play(node, &format!("2F {did} 03 {state} > 6F {did} 03 {state}"));
                    shop.wait(0.3);
                    assert_eq!(shop.get(test.spec.name), value, "{vehicle} {}", test.spec.name);
                }
                shop.play(node, &format!("2F {did} 00 > 6F {did} 00 {}", encoded(&test, &before)));
            }
        }
    }
}

#[test]
fn active_tests_move_the_real_parts() {
    for (node, request, part, expected) in [
        (NodeId::Ipdm, "1401 03 01", "plant.clutch", Value::Flag(true)),
        (NodeId::Ipdm, "1402 03 03E8", "pin.FanDrive", 100.0.into()),
        (NodeId::Ecm, "1209 03 01F4", "pin.FanDrive", 50.0.into()),
        (NodeId::Acamp, "1104 03 02EE", "pin.BlowerDrive", 75.0.into()),
        (NodeId::Acamp, "1105 03 06", "plant.mode", "def".into()),
        (NodeId::Acamp, "1106 03 01", "plant.intake_door_pct", 0.0.into()),
        (NodeId::Acamp, "1107 03 0320", "plant.air_mix_door_pct", 80.0.into()),
        (NodeId::Acamp, "110B 03 0190", "pin.EcvDrive", 40.0.into()),
    ] {
        let mut shop = Workshop::with("reference", "driver.ignition=on");
        assert_ne!(shop.get(part), expected, "{part}");
        shop.play(node, &format!("10 83 >\n 2F {request} > 6F {request}"));
        shop.stay(20);
        assert_eq!(shop.get(part), expected, "{part}");
    }
}

fn with_relay_held() -> Workshop {
    let mut shop = Workshop::with("reference", "driver.ignition=on");
    shop.play(NodeId::Ipdm, "10 83 >\n 2F 1401 03 01 > 6F 1401 03 01");
    shop
}

#[test]
fn a_test_lapses_five_seconds_after_the_tester_leaves() {
    let mut shop = with_relay_held();
    shop.wait(4.99);
    assert_eq!(shop.get("pin.AcRelayCoil"), true.into());
    shop.wait(0.02);
    assert_eq!(shop.get("pin.AcRelayCoil"), false.into());
}

#[test]
fn a_test_ends_with_the_session_a_reset_or_the_ignition() {
    let endings: [fn(&mut Workshop); 3] = [
        |shop| shop.play(NodeId::Ipdm, "10 81 >"),
        |shop| shop.play(NodeId::Ipdm, "11 01 > 51 01"),
        |shop| {
            shop.set("driver.ignition=off");
            shop.wait(0.2);
            shop.play(NodeId::Ipdm, "2F 1401 03 01 > 7F 2F 22");
            shop.set("driver.ignition=on");
        },
    ];
    for end in endings {
        let mut shop = with_relay_held();
        end(&mut shop);
        shop.wait(0.3);
        assert_eq!(shop.get("pin.AcRelayCoil"), false.into());
    }
}

#[test]
fn a_frozen_output_ignores_the_driver() {
    let mut shop = Workshop::with("reference", "driver.ignition=on panel.fan=2 panel.mode=foot");
    shop.play(NodeId::Acamp, "10 83 >\n 2F 1105 02 > 6F 1105 02 04");
    shop.set("panel.mode=vent");
    shop.stay(1);
    shop.play(NodeId::Acamp, "22 1105 > 62 1105 04\n 2F 1105 00 > 6F 1105 00 01");
}

#[test]
fn a_state_out_of_range_or_that_the_vehicle_lacks_is_refused_and_changes_nothing() {
    Workshop::with("reference", "driver.ignition=on").play(
        NodeId::Acamp,
        "10 83 >
         2F 1104 03 03E9 > 7F 2F 31
         2F 1105 03 06 > 6F 1105 03 06
         2F 1105 03 07 > 7F 2F 31
         2F 1105 03 03 > 7F 2F 31
         22 1104 1105 > 62 1104 0000 1105 06",
    );
}
