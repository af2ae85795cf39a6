//! Plain ports: their names, types and times.

use acnet_model::{NodeId, Value};
use acnet_signals::{Typed, pins};

use crate::build::{Build, NAMED, SETS, STEPS, TIME_MS, fmi};
use crate::car::Car;

const METER_OUTPUTS: u32 = 0x480;

/// It does as it is asked, with each way to spell a name.
pub(crate) fn obedient_ipdm(version: u32) -> Build {
    fmi(version)
        .wire("Boolean", "CompressorRequest", "pin.AcRelayCoil")
        .wire("Boolean", "CAN_compressorrequest", "can_AcRelay")
        .wire("Real", "can.CoolingFanDemand", "fandrive")
        .wire("Real", "EcvDuty", "pin_EcvDrive")
}

/// A meter whose speed needle shows one of the model's own numbers.
fn meter_showing(version: u32, reference: u32) -> Build {
    fmi(version).seat(NodeId::Meter).output("SpeedNeedle", reference)
}

/// Each frame's millisecond, and its needle.
fn needle(car: &mut Car, ms: u64) -> Vec<(u64, f64)> {
    let frames = car.sent(METER_OUTPUTS, ms);
    frames.iter().map(|it| (it.at.0, pins::MeterOutputs::read(&it.frame).unwrap().speed_needle)).collect()
}

#[test]
fn an_fmu_of_either_version_cools_the_car() {
    for build in [2, 3].map(obedient_ipdm) {
        assert_eq!(build.warnings(), [""; 0]);
        let car = build.seated().cooling();
        assert_eq!((car.get("plant.clutch"), car.get("can.AcRelay")), (true.into(), true.into()));
        assert_eq!(car.get("pin.FanDrive"), car.get("can.CoolingFanDemand"));
        assert_ne!(car.get("pin.FanDrive"), 0.0.into());
        assert_eq!(car.get("ecm.dtcs"), Value::list([]));
    }
}

#[test]
fn every_type_carries_its_values() {
    // The key is at position 3.
    let fmi3 = "Float32 Float64 Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64 Enumeration Boolean";
    for (version, kinds) in [(2, "Real Integer Enumeration Boolean"), (3, fmi3)] {
        for kind in kinds.split(' ') {
            let wires =
                fmi(version).wire(kind, "IpdmIgnition", "FanDrive").wire(kind, "DriverDoorOpen", "AcRelay");
            let mut car = wires.wire(kind, "IgnitionOn", "EcvDrive").seated();
            car.set("driver.ignition=on");
            car.wait(500);
            let key = if kind == "Boolean" { 1.0 } else { 3.0 };
            let seen = ["pin.FanDrive", "can.AcRelay", "pin.EcvDrive"].map(|name| car.get(name));
            assert_eq!(seen, [key.into(), false.into(), 1.0.into()], "{kind}");
        }
    }
}

#[test]
fn an_output_is_sent_at_the_time_that_it_is_for_and_no_sooner() {
    let steps: [(&str, &[(u64, f64)]); 5] = [
        ("<DefaultExperiment/>", &[(0, 0.0), (10, 10.0), (20, 20.0)]),
        (r#"<DefaultExperiment stepSize="0"/>"#, &[(0, 0.0), (10, 10.0), (20, 20.0)]),
        (r#"<DefaultExperiment stepSize="0.025"/>"#, &[(0, 0.0), (25, 25.0)]),
        (r#"<DefaultExperiment stepSize="7.5e-3"/>"#, &[(0, 0.0), (8, 7.5), (15, 15.0), (23, 22.5)]),
        (
            r#"<DefaultExperiment stepSize="0.0003"/>"#,
            &[(0, 0.0), (1, 0.9), (6, 6.0), (11, 10.8), (16, 15.9), (21, 21.0)],
        ),
    ];
    for (experiment, expected) in steps {
        let mut car = meter_showing(2, TIME_MS).edit("<DefaultExperiment/>", experiment).seated();
        assert_eq!(needle(&mut car, 25), expected, "{experiment}");
    }
    let fixed =
        meter_showing(3, TIME_MS).edit("hasEventMode", r#"fixedInternalStepSize="0.02" hasEventMode"#);
    assert_eq!(needle(&mut fixed.seated(), 25), [(0, 0.0), (20, 20.0)]);
    assert_eq!(needle(&mut fixed.map("step = '12ms'").seated(), 25), [(0, 0.0), (12, 12.0), (24, 24.0)]);
}

#[test]
fn after_a_loss_of_power_it_starts_at_the_present_time_with_fresh_globals() {
    for version in [2, 3] {
        for (reference, expected) in [(TIME_MS, [1234.0, 1244.0]), (STEPS, [0.0, 1.0])] {
            let mut car = meter_showing(version, reference).seated();
            car.wait(1000);
            car.inject(NodeId::Meter, "power-loss", "234ms");
            assert_eq!(needle(&mut car, 245), [(1000, 0.0), (1234, expected[0]), (1244, expected[1])]);
        }
    }
}

#[test]
fn it_is_told_its_vehicle_and_its_seat() {
    for version in [2, 3] {
        let parameter = r#"causality="parameter""#;
        let build = fmi(version).output("FanDrive", NAMED).variable("String", "vehicle", 300, parameter);
        let mut car = build.variable("String", "seat", 301, parameter).seated();
        car.wait(10);
        assert_eq!(car.get("pin.FanDrive"), 2.0.into());
    }
}

#[test]
fn an_input_is_set_only_when_it_changes() {
    let mut car = fmi(2).wire("Real", "IpdmIgnition", "EcvDrive").output("FanDrive", SETS).seated();
    car.watch(5000);
    car.set("driver.ignition=acc");
    car.watch(5000);
    assert_eq!(car.get("pin.FanDrive"), 2.0.into());
}

#[test]
fn ports_and_signals_that_are_left_over_are_named() {
    let build = fmi(3).wire("Real", "Gain", "FanDrive").wire("Real", "AcRelay", "EngineSpeed");
    let expected = [
        "`AcRelay` cannot join AcRelay: it is an input, and this seat sends that message itself",
        "`EngineSpeed` cannot join EngineSpeed: it is an output, and this seat does not send that signal",
        "these ports join no signal: Gain",
        "no port feeds these signals: AcRelay, EcvDrive, AcRelayCoil",
    ];
    assert_eq!(build.warnings(), expected);
    let slow = obedient_ipdm(2).edit("<DefaultExperiment", r#"<DefaultExperiment stepSize="2""#);
    assert!(slow.warnings()[0].starts_with("its step of 2 s is long"));
}

#[test]
fn the_folder_goes_with_the_last_who_needs_it() {
    fn is_shared(_: &(impl Send + Sync)) {}
    fn is_sent(_: &impl Send) {}
    let package = obedient_ipdm(2).map("").open().unwrap();
    let names = package.inputs().into_iter().map(|it| it.file_name().unwrap().to_owned());
    assert_eq!(Vec::from_iter(names), ["x.fmu", "x.map.toml"]);
    let (folder, car) = (package.folder().to_owned(), Car::new(&package, NodeId::Ipdm, "reference"));
    is_shared(&package);
    is_sent(&car);
    drop(package);
    assert_eq!(car.cooling().get("plant.clutch"), true.into());
    assert!(!folder.exists());
}
