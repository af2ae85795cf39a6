use acnet_car::{Tool, Tools};
use acnet_lab::{Case, Unfit};

use crate::{setting, trial};

fn wrong_readings(case: &Case) -> String {
    let wrong = case.short_way.iter().filter(|clue| clue.is_wrong());
    wrong.map(|clue| format!("{} {}\n", clue.step, clue.found)).collect()
}

#[test]
fn the_complaint_is_what_the_car_does() {
    let altima = setting("altima-2014", Tools::ALL);
    for (fault, complaint) in [
        ("ipdm ac-fuse-blown", "The A/C does not cool at all."),
        ("plant low-charge", "The A/C is not as cold as it used to be."),
        ("ipdm fan-relay-open", "It cools on the road, but much less in traffic."),
        ("bcm blower-relay-open", "No air comes out of the vents."),
        ("acamp door-stuck door=mode", "The air does not come out where I set it to."),
        ("plant thermostat-open", "The heater does not get hot."),
        ("meter speed-input-lost", "The speedometer is wrong."),
    ] {
        assert_eq!(trial(&altima, fault).unwrap().case.complaint[0], complaint, "{fault}");
    }
}

#[test]
fn a_fault_that_shows_nothing_is_not_dealt() {
    let reference = setting("reference", Tools::ALL);
    for fault in
        ["ecm terminator-lost", "plant low-charge severity=0.02", "plant refrigerant-leak severity=0"]
    {
        assert_eq!(trial(&reference, fault).err(), Some(Unfit::NoSymptom), "{fault}");
    }
}

/// A step motor that has been stuck has lost its steps, and only the scan tool can reset it.
#[test]
fn a_fault_that_its_repair_does_not_cure_is_not_dealt() {
    let fault = "acamp door-stuck door=air-mix";
    assert!(matches!(
        trial(&setting("rogue-2015", Tools::from_iter([Tool::Meter])), fault),
        Err(Unfit::NotCured(_))
    ));
    let repair = trial(&setting("rogue-2015", Tools::ALL), fault).unwrap().case.repair;
    assert!(repair[0].contains("Air-mix door") && repair[1].contains("door reset"), "{repair:?}");
}

/// The terminals and the readings are those of the QX56's manual.
#[test]
fn the_short_way_ends_with_the_manual_s_measurement() {
    let qx56 = setting("qx56-2010", Tools::ALL);
    for (fault, reading) in [
        ("ipdm clutch-wire-open", "from IPDM E/R terminal 11 to Compressor clutch terminal 1. OL"),
        ("bcm ac-wire-open", "from BCM terminal 27 to A/C amp terminal 4. OL"),
        ("acamp ac-output-open", "During the test, measure the volts at A/C amp terminal 4. 5.00 V"),
        ("bcm ac-input-failed", "A/C off and the door open, measure the volts at BCM terminal 27. 0.0"),
    ] {
        let readings = wrong_readings(&trial(&qx56, fault).unwrap().case);
        assert!(readings.lines().last().unwrap().contains(reading), "{fault}:\n{readings}");
    }
}

#[test]
fn the_short_way_to_a_stuck_door_rules_out_its_wire() {
    for vehicle in ["altima-2014", "qx56-2010", "rogue-2015"] {
        let way = trial(&setting(vehicle, Tools::ALL), "acamp door-stuck door=mode").unwrap().case.short_way;
        let last = way.last().unwrap();
        assert!(last.step.ends_with("to Mode door motor terminal 1.") && !last.is_wrong(), "{last:?}");
    }
}

#[test]
fn a_repair_makes_good_what_the_fault_has_done() {
    let case = trial(&setting("reference", Tools::ALL), "ipdm clutch-wire-shorted").unwrap().case;
    assert_eq!(case.repair, ["Mend: Wire from the IPDM E/R to the clutch", "Replace: A/C fuse, 10 A"]);
    assert_eq!(case.repair_s, (15 + 1) * 60);
}

#[test]
fn with_too_few_tools_the_short_way_uses_none_and_two_faults_look_alike() {
    let cases = |tools| {
        let setting = setting("reference", tools);
        ["ipdm ac-relay-open", "ipdm clutch-wire-open"].map(|fault| trial(&setting, fault).unwrap().case)
    };
    let ([relay, wire], [relay_by_meter, wire_by_meter]) =
        (cases(Tools::from_iter([])), cases(Tools::from_iter([Tool::Meter])));
    assert!(relay.looks_like(&wire) && !relay_by_meter.looks_like(&wire_by_meter));
    assert_eq!(relay.short_way.len(), 2, "the vent, and a look: {:?}", relay.short_way);
}
