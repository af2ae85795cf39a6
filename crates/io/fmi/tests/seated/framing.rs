//! What acnet does round plain ports: checks, timeouts, sending and sleep.

use acnet_can::Bus;
use acnet_car::Car as _;
use acnet_model::{NodeId, Value};
use acnet_signals::{Typed, pins};

use crate::build::fmi;
use crate::car::Car;
use crate::ports::obedient_ipdm;

const POWER_STATUS: u32 = 0x625;
const IPDM_OUTPUTS: u32 = 0x380;

#[test]
fn it_sends_on_the_vehicle_bus_only_from_the_key_until_sleep_and_on_the_harness_always() {
    let mut car = obedient_ipdm(3).seated();
    assert_eq!((car.sent(POWER_STATUS, 999).len(), car.sent(IPDM_OUTPUTS, 1000).len()), (0, 10));
    car.set("driver.ignition=acc");
    car.wait(500);
    assert_eq!(car.sent(POWER_STATUS, 1000).len(), 10);
    car.set("driver.ignition=off");
    assert!((30..=31).contains(&car.sent(POWER_STATUS, 10_000).len()));
}

#[test]
fn acnet_adds_the_counter_and_the_checksum() {
    let amp = fmi(2).seat(NodeId::Acamp).wire("Real", "AmpIgnition", "EcvDuty");
    let car = amp.seated().cooling();
    assert_eq!((car.get("ipdm.ecv_duty_pct"), car.get("ipdm.dtcs")), (3.0.into(), Value::list([])));
}

#[test]
fn a_message_that_fails_its_checks_ages_and_is_then_lost_and_reads_zero() {
    let ipdm =
        fmi(3).wire("Real", "age_EcmClimate", "EcvDrive").wire("Boolean", "lost.EcmClimate", "AcRelay");
    let ipdm = ipdm.wire("Real", "CoolingFanDemand", "FanDrive");
    for fault in ["bad-checksum", "bad-counter", "wrong-length", "power-loss"] {
        let mut car = ipdm.seated().cooling();
        let seen = |car: &Car| {
            (car.get("pin.EcvDrive"), car.get("can.AcRelay"), car.get("pin.FanDrive") == 0.0.into())
        };
        assert_eq!(seen(&car), (0.0.into(), false.into(), false));
        car.inject(NodeId::Ecm, fault, "5s");
        car.wait(1500);
        assert_eq!(seen(&car), (1.5.into(), false.into(), false), "{fault}");
        car.wait(1000);
        assert_eq!(seen(&car), (2.5.into(), true.into(), true), "{fault}");
    }
}

#[test]
fn nothing_is_lost_before_its_sender_has_had_time_to_wake_or_if_the_vehicle_lacks_it() {
    let ipdm = fmi(2).wire("Boolean", "lost_EngineData", "FanDrive").wire(
        "Boolean",
        "lost_MeterRequests",
        "EcvDrive",
    );
    let mut car = ipdm.seated();
    car.inject(NodeId::Ecm, "bus-off", "1m");
    car.wait(5000);
    car.set("driver.ignition=on");
    car.wait(2900);
    assert_eq!(car.get("pin.FanDrive"), 0.0.into());
    car.wait(300);
    assert_eq!((car.get("pin.FanDrive"), car.get("pin.EcvDrive")), (1.0.into(), 0.0.into()));
}

#[test]
fn an_input_times_out_though_nothing_else_changes() {
    let mut car = fmi(2).wire("Boolean", "IgnitionOn", "FanDrive").seated().cooling();
    car.inject(NodeId::Bcm, "bus-off", "5s");
    for (ms, expected) in [(1900, 1.0), (200, 0.0), (3100, 1.0)] {
        car.wait(ms);
        assert_eq!(car.get("pin.FanDrive"), expected.into());
    }
}

#[test]
fn a_door_line_command_goes_out_once_for_each_change() {
    let amp = fmi(3).seat(NodeId::Acamp).wire("Real", "AmpIgnition", "CommandAddress");
    let package = amp.wire("Real", "ReplyAddress", "BlowerDrive").open().unwrap();
    let mut car = Car::new(&package, NodeId::Acamp, "altima-2014");
    car.set("driver.ignition=on");
    let commands = car.sent(pins::DoorLineCommand::LAYOUT.id.raw(), 500);
    assert_eq!(Vec::from_iter(commands.iter().map(|it| (it.bus, it.frame.data()[0]))), [(Bus::Harness, 3)]);
}

#[test]
fn a_car_does_the_same_whether_or_not_its_buses_are_watched() {
    type Act = fn(&mut Car);
    let script: [(Act, u64); 7] = [
        (|car| car.set("driver.ignition=run panel.fan=7 panel.ac=on"), 12_345),
        (|car| car.inject(NodeId::Ecm, "bus-off", "3s"), 5_003),
        (|car| car.inject(NodeId::Ipdm, "power-loss", "2500ms"), 4_007),
        (|car| car.sim.stop(NodeId::Ecm), 2_500),
        (|car| car.sim.start(NodeId::Ecm), 8_000),
        (|car| car.sim.stop(NodeId::Ipdm), 2_500),
        (|car| car.sim.start(NodeId::Ipdm), 2_000),
    ];
    let plain = fmi(2).wire("Boolean", "CompressorRequest", "AcRelayCoil").wire(
        "Boolean",
        "lost_EngineData",
        "AcRelay",
    );
    for (build, can_rest) in
        [(plain.clone(), true), (plain.wire("Real", "age_EngineData", "FanDrive"), false)]
    {
        let (mut watched, mut unwatched) = (build.seated(), build.seated());
        assert_eq!(watched.sim.seat(NodeId::Ipdm).is_some_and(acnet_model::Node::can_rest), can_rest);
        for (act, ms) in script {
            [&mut watched, &mut unwatched].into_iter().for_each(act);
            for _ in 0..ms / 7 {
                watched.watch(7);
                unwatched.wait(7);
                assert!(watched.sim.snapshot() == unwatched.sim.snapshot(), "at {}", watched.sim.now());
            }
        }
    }
}
