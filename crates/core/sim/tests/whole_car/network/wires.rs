//! Every wire that a car has can be broken, and a signal that stops coming becomes unknown.

use acnet_can::Bus;
use acnet_control::Millis;
use acnet_model::fault::{Fault, FaultSpec};
use acnet_model::{Command, NodeId, SeatSpec, Soak, Value};
use acnet_signals::Door;
use acnet_sim::Sim;
use acnet_vehicle::{RequestPath, Vehicle};

use crate::by_name::ByName;

/// Every switch is closed and every sensor reads something, so that any break shows.
fn busy_car(vehicle: &Vehicle) -> Sim {
    let mut sim = Sim::parked(vehicle, Soak::at(35.0));
    sim.set("driver.ignition=run panel.temp_c=18 panel.fan=7 panel.ac=on driver.speed_kph=50");
    sim.set("driver.door_open=true driver.rear_defogger=true");
    sim.run_until(Millis(5000), |_| {}).unwrap();
    sim
}

/// The harness also carries the clock, the panel, the amp's memory and the door line, and has pins for parts
/// that this vehicle lacks. The supplies are the wires of `power-loss`.
fn is_a_wire(pin: &str, vehicle: &Vehicle) -> bool {
    let path = vehicle.wiring.request_path;
    match pin {
        "BcmAcWire" | "BcmBlowerWire" => path == RequestPath::BcmWires,
        "MeterAcWire" | "MeterBlowerWire" => path == RequestPath::MeterWires,
        "AmpAcWire" | "AmpBlowerWire" => path != RequestPath::AmpCan,
        "InVehicleSensor" => vehicle.amp.automatic.is_some(),
        "PressureSensor" => vehicle.ecm.pressure_cut.is_some(),
        "SunSensor" => vehicle.wiring.sun_sensors > 0,
        "PassengerSunSensor" => vehicle.wiring.sun_sensors > 1,
        _ => ["Wire", "Sensor", "Ignition", "Switch", "Pbr", "Feed", "Pulses", "CrankSpeed"]
            .iter()
            .any(|kind| pin.ends_with(kind)),
    }
}

#[test]
fn each_input_pin_of_each_vehicle_has_a_fault_that_opens_it() {
    for vehicle in crate::vehicles() {
        let inputs = NodeId::ECUS.into_iter().flat_map(|ecu| SeatSpec::of(ecu, &vehicle).reads);
        let pins = inputs.filter(|it| it.bus == Bus::Harness).flat_map(|it| it.signals).map(|it| it.name);
        let mut unbroken: Vec<_> = pins.filter(|pin| is_a_wire(pin, &vehicle)).collect();
        assert!(unbroken.len() > 12);
        let after = |fault: Option<Fault>| {
            let mut sim = busy_car(&vehicle);
            fault.into_iter().for_each(|fault| sim.does(Command::Inject(fault)));
            // The pins have gone out again, and no ECU's answer to the fault has reached them yet.
            sim.run_until(Millis(5010), |_| {}).unwrap();
            move |pin: &str| sim.get(&format!("pin.{pin}"))
        };
        let sound = after(None);
        let doors = Door::NAMES.iter().map(|door| Some(("door", *door)));
        let aims: Vec<_> = doors.chain([None, Some(("side", "passenger"))]).collect();
        for node in NodeId::ECUS {
            for spec in
                FaultSpec::of(node).filter(|it| it.name.ends_with("-open") || it.name.ends_with("-lost"))
            {
                for fault in aims.iter().filter_map(|aim| Fault::new(&vehicle, node, spec.name, *aim).ok()) {
                    let broken = after(Some(fault));
                    unbroken.retain(|pin| broken(pin) == sound(pin));
                }
            }
        }
        assert_eq!(unbroken, [""; 0], "{}", vehicle.id());
    }
}

#[test]
fn a_signal_is_unknown_one_second_after_its_last_frame_and_until_the_next() {
    for (bus, name) in [(Bus::Vehicle, "can.AcRelay"), (Bus::Harness, "pin.AcRelayCoil")] {
        let mut sim = busy_car(&Vehicle::builtin("reference").unwrap());
        let mut arrived = Millis::ZERO;
        sim.run_until(Millis(5230), |sent| {
            if sent.bus == bus && sent.sender == Some(NodeId::Ipdm) {
                arrived = sent.at + Millis(1);
            }
        })
        .unwrap();
        sim.stop(NodeId::Ipdm);
        let seen = [999, 1000].map(|ms| {
            sim.run_until(arrived + Millis(ms), |_| {}).unwrap();
            sim.get(name)
        });
        assert_eq!(seen, [true.into(), Value::Unknown], "{name}");
        sim.start(NodeId::Ipdm);
        sim.run_until(Millis(7000), |_| {}).unwrap();
        assert_eq!(sim.get(name), true.into(), "{name}");
    }
}
