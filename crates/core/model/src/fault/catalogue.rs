//! The faults of each node's own sensors, wires and parts.

use acnet_signals::Door;
use acnet_vehicle::{DoorMotors, Equipment, RequestPath};

use super::CanLine::{High, Low};
use super::Failure::{Offset, Open, Reads, Short};
use super::Sensor::{Ambient, Coolant, InVehicle, Intake, Pedal, Pressure, Speed, Sun};
use super::params::Given;
use super::{
    CanFault, Effect, Failure, FaultSpec, LeakPlace, Param, ParamKind, Part, Physical, Rail, Run, Sensor,
};
use crate::{NodeId, Refusal};

const CELSIUS: Param = Param::number("celsius", [-60.0, 60.0], "10", "The °C added to the reading.");
const WM2: Param = Param::number("wm2", [-1400.0, 1400.0], "500", "The W/m² added to the reading.");
const KPH: Param = Param::number("kph", [-250.0, 250.0], "20", "The km/h added to the reading.");
const HIGH_MPA: Param = Param::number("mpa", [-0.1, 4.3], "3.3", "The gauge pressure that it reports.");
const LOW_MPA: Param = Param { default: Some("0.1"), ..HIGH_MPA };
const SEVERITY: Param = Param::number("severity", [0.0, 1.0], "1", "From 0, sound, to 1, the textbook case.");
const COIL_OHMS: Param = Param::number("ohms", [0.0, 1e6], "5", "The resistance that it adds.");
const MOTOR_OHMS: Param = Param { default: Some("1"), ..COIL_OHMS };
const VALVE_OHMS: Param = Param { default: Some("30"), ..COIL_OHMS };
const SIGNAL_OHMS: Param = Param { default: Some("2000"), ..COIL_OHMS };
const SENSOR_GROUND_OHMS: Param = Param { default: Some("1000"), ..COIL_OHMS };
const SIDE: Param =
    Param { name: "side", doc: "Which sun sensor.", kind: ParamKind::Side, default: Some("driver") };
const DOOR: Param =
    Param { name: "door", doc: "Which door.", kind: ParamKind::Door, default: Some("air-mix") };

/// Rows of `name [parameters] "doc" => |given| effect;`
macro_rules! faults {
    ($($name:literal $params:tt $doc:literal => $build:expr;)*) => {
        &[$(FaultSpec { name: $name, doc: $doc, params: &$params, build: $build }),*]
    };
}

/// Without those that every ECU has.
pub(super) fn of(node: NodeId) -> &'static [&'static [FaultSpec]] {
    const BY_NODE: &[(NodeId, &[&[FaultSpec]])] = &[
        (NodeId::Plant, &[LEAK, PLANT, CAN_SHORTS]),
        (NodeId::Acamp, &[ACAMP]),
        (NodeId::Ecm, &[ECM, REQUEST_WIRES, TERMINATOR]),
        (NodeId::Bcm, &[REQUEST_WIRES, BCM]),
        (NodeId::Ipdm, &[IPDM, TERMINATOR]),
        (NodeId::Meter, &[METER, REQUEST_WIRES]),
    ];
    BY_NODE.iter().find(|(listed, _)| *listed == node).map_or(&[], |(_, faults)| faults)
}

pub(super) const EVERY_ECU: &[FaultSpec] = faults! {
    "ignition-wire-open" [] "The wire from the ignition switch is broken, so the ECU sees the key off."
        => |it| Ok(Effect::IgnitionWireOpen(it.node));
    "can-h-open" [] "The ECU's CAN-H wire is broken, so it neither sends nor hears on the vehicle bus."
        => |it| Ok(Effect::Can(CanFault::Open(it.node, High)));
    "can-l-open" [] "The same for its CAN-L wire." => |it| Ok(Effect::Can(CanFault::Open(it.node, Low)));
};

/// For the two ECUs at the ends of the bus.
const TERMINATOR: &[FaultSpec] = faults! {
    "terminator-lost" [] "The ECU's 120 Ω terminator is open. The bus works with one, and is dead with none."
        => |it| Ok(Effect::Can(CanFault::TerminatorLost(it.node)));
};

const CAN_SHORTS: &[FaultSpec] = faults! {
    "can-h-to-l" [] "CAN-H is shorted to CAN-L. The vehicle bus is dead." => |_| Ok(Effect::Can(CanFault::Crossed));
    "can-h-to-ground" [] "CAN-H is shorted to ground. The vehicle bus is dead."
        => |_| Ok(Effect::Can(CanFault::Short(High, Rail::Ground)));
    "can-h-to-battery" [] "CAN-H is shorted to the battery. The bus works; with real timing, with errors."
        => |_| Ok(Effect::Can(CanFault::Short(High, Rail::Battery)));
    "can-l-to-ground" [] "CAN-L is shorted to ground. The bus works; with real timing, with errors."
        => |_| Ok(Effect::Can(CanFault::Short(Low, Rail::Ground)));
    "can-l-to-battery" [] "CAN-L is shorted to the battery. The vehicle bus is dead."
        => |_| Ok(Effect::Can(CanFault::Short(Low, Rail::Battery)));
};

/// They apply to the ECU that the vehicle's request wires go to.
const REQUEST_WIRES: &[FaultSpec] = faults! {
    "ac-wire-open" [] "The A/C ON wire from the amp is broken." => |it| request_wire(it, Part::AcWireOpen);
    "ac-wire-grounded" [] "The A/C ON wire is shorted to ground." => |it| request_wire(it, Part::AcWireGrounded);
    "ac-input-failed" [] "The ECU's input holds the A/C ON wire at 0 V, and reads it as idle."
        => |it| request_wire(it, Part::AcInputFailed);
    "blower-wire-open" [] "The blower ON wire from the amp is broken."
        => |it| request_wire(it, Part::BlowerWireOpen);
    "blower-wire-grounded" [] "The blower ON wire is shorted to ground."
        => |it| request_wire(it, Part::BlowerWireGrounded);
};

const ACAMP: &[FaultSpec] = faults! {
    "ambient-sensor-open" [] "The ambient sensor is open inside." => |it| sensor(it, Ambient, Open);
    "ambient-sensor-short" [] "The ambient sensor is shorted inside." => |it| sensor(it, Ambient, Short);
    "ambient-sensor-offset" [CELSIUS] "The ambient sensor has the wrong resistance, but in range."
        => |it| sensor(it, Ambient, Offset(it.number(&CELSIUS)?));
    "in-vehicle-sensor-open" [] "The in-vehicle sensor is open inside." => |it| sensor(it, InVehicle, Open);
    "in-vehicle-sensor-short" [] "The in-vehicle sensor is shorted inside."
        => |it| sensor(it, InVehicle, Short);
    "in-vehicle-sensor-offset" [CELSIUS] "The in-vehicle sensor has the wrong resistance, but in range."
        => |it| sensor(it, InVehicle, Offset(it.number(&CELSIUS)?));
    "intake-sensor-open" [] "The sensor on the evaporator is open inside."
        => |it| sensor(it, Intake, Open);
    "intake-sensor-short" [] "The sensor on the evaporator is shorted inside."
        => |it| sensor(it, Intake, Short);
    "intake-sensor-offset" [CELSIUS] "The sensor on the evaporator has the wrong resistance, but in range."
        => |it| sensor(it, Intake, Offset(it.number(&CELSIUS)?));
    "sunload-sensor-open" [SIDE] "A sun sensor is open inside." => |it| sensor(it, Sun, Open);
    "sunload-sensor-short" [SIDE] "A sun sensor is shorted inside." => |it| sensor(it, Sun, Short);
    "sunload-sensor-offset" [SIDE, WM2] "A sun sensor has the wrong resistance, but in range."
        => |it| sensor(it, Sun, Offset(it.number(&WM2)?));
    "door-stuck" [DOOR] "A door is jammed where it stands. A step motor loses its steps."
        => |it| door(it).map(Effect::DoorStuck);
    "door-motor-open" [DOOR] "The wire to terminal 1 of a door's motor is broken, so the door stays where it stands."
        => |it| door(it).map(Effect::DoorMotorOpen);
    "door-pbr-open" [DOOR] "The signal wire from a door's position sensor is broken." => door_pbr_open;
    "door-line-open" [] "The line that the doors' LCUs share is broken, between the amp and its splice." => |it| part(it, Part::DoorLineOpen);
    "blower-open" [] "The blower motor's winding is open." => |it| part(it, Part::BlowerOpen);
    "ac-output-open" [] "The amp's output cannot ground the A/C ON wire." => |it| part(it, Part::AcOutputOpen);
    "panel-link-lost" [] "The wire between the amp and its panel is broken." => |it| part(it, Part::PanelLinkLost);
    "blower-feed-corroded" [MOTOR_OHMS] "The wire from the relay to the blower is corroded, which slows it."
        => |it| corroded(it, Run::BlowerFeed, &MOTOR_OHMS);
    "blower-ground-corroded" [MOTOR_OHMS] "The blower's ground, from the amp to the body, is corroded, which slows it."
        => |it| corroded(it, Run::BlowerGround, &MOTOR_OHMS);
    "intake-wire-corroded" [SIGNAL_OHMS] "The intake sensor's signal wire is corroded, so it reads cold."
        => |it| corroded(it, Run::IntakeSensorWire, &SIGNAL_OHMS);
    "in-vehicle-wire-corroded" [SIGNAL_OHMS] "The in-vehicle sensor's signal wire is corroded, so it reads cold."
        => |it| corroded(it, Run::InVehicleSensorWire, &SIGNAL_OHMS);
    "sensor-ground-corroded" [SENSOR_GROUND_OHMS]
        "The ground wire that the amp's sensors share is corroded, so all read cold, and the sun weak."
        => |it| corroded(it, Run::SensorGround, &SENSOR_GROUND_OHMS);
};

const ECM: &[FaultSpec] = faults! {
    "high-pressure" [HIGH_MPA] "The pressure sensor reports too high a pressure."
        => |it| sensor(it, Pressure, Reads(it.number(&HIGH_MPA)?));
    "low-pressure" [LOW_MPA] "The pressure sensor reports too low a pressure."
        => |it| sensor(it, Pressure, Reads(it.number(&LOW_MPA)?));
    "pressure-sensor-open" [] "The pressure sensor's output is open inside." => |it| sensor(it, Pressure, Open);
    "pressure-sensor-short" [] "The pressure sensor's output is shorted to its ground inside." => |it| sensor(it, Pressure, Short);
    "coolant-sensor-open" [] "The coolant sensor is open inside." => |it| sensor(it, Coolant, Open);
    "coolant-sensor-short" [] "The coolant sensor is shorted inside." => |it| sensor(it, Coolant, Short);
    "high-load" [] "The pedal sensor reports a floored pedal." => |it| sensor(it, Pedal, Reads(100.0));
    "pedal-sensor-open" [] "The pedal sensor's wiper is open, which counts as a released pedal."
        => |it| sensor(it, Pedal, Open);
    "crank-sensor-open" [] "The crank sensor's winding is open, so the ECM reads 0 rpm. The engine runs on."
        => |it| part(it, Part::CrankSensorOpen);
};

const BCM: &[FaultSpec] = faults! {
    "door-switch-open" [] "The wire from the driver's door switch is broken."
        => |it| part(it, Part::DoorSwitchOpen);
    "defogger-switch-open" [] "The wire from the rear defogger's switch is broken."
        => |it| part(it, Part::DefoggerSwitchOpen);
    "blower-relay-open" [] "The coil of the blower's relay is open." => |it| part(it, Part::BlowerRelayOpen);
    "defogger-relay-open" [] "The coil of the rear defogger's relay is open."
        => |it| part(it, Part::DefoggerRelayOpen);
};

const IPDM: &[FaultSpec] = faults! {
    "ac-relay-open" [] "The A/C relay's contacts do not close." => |it| part(it, Part::AcRelayOpen);
    "ac-relay-welded" [] "The A/C relay's contacts do not open." => |it| part(it, Part::AcRelayWelded);
    "ac-fuse-blown" [] "The clutch's 10 A fuse has blown." => |it| part(it, Part::AcFuseBlown);
    "clutch-wire-open" [] "The wire to the compressor's clutch is broken."
        => |it| part(it, Part::ClutchWireOpen);
    "clutch-wire-shorted" [] "The wire to the clutch is shorted to ground, and blows the fuse whenever the relay closes."
        => |it| part(it, Part::ClutchWireShorted);
    "clutch-wire-corroded" [COIL_OHMS] "The wire to the clutch is corroded. Below 7.5 V the clutch does not pull in."
        => |it| corroded(it, Run::ClutchWire, &COIL_OHMS);
    "compressor-ground-corroded" [COIL_OHMS] "The ground of the compressor's case, and so of its clutch, is corroded."
        => |it| corroded(it, Run::CompressorGround, &COIL_OHMS);
    "ecv-open" [] "The coil of the compressor's control valve is open." => |it| part(it, Part::EcvOpen);
    "ecv-wire-corroded" [VALVE_OHMS] "The wire to the control valve is corroded, which shortens the stroke."
        => |it| corroded(it, Run::EcvWire, &VALVE_OHMS);
    "fan-relay-open" [] "The coil of the cooling fan's relay is open." => |it| part(it, Part::FanRelayOpen);
    "fan-wire-corroded" [MOTOR_OHMS] "The wire from the relay to the cooling fan is corroded, which slows it."
        => |it| corroded(it, Run::FanWire, &MOTOR_OHMS);
    "fan-ground-corroded" [MOTOR_OHMS] "The cooling fan's ground, from the IPDM E/R to the body, is corroded, which slows it."
        => |it| corroded(it, Run::FanGround, &MOTOR_OHMS);
};

const METER: &[FaultSpec] = faults! {
    "speed-input-lost" [] "The speed sensor's signal wire is broken." => |it| sensor(it, Speed, Open);
    "speed-offset" [KPH] "The speed sensor reads wrong." => |it| sensor(it, Speed, Offset(it.number(&KPH)?));
};

const PLACE: Param = Param {
    name: "place",
    doc: "The part that leaks.",
    kind: ParamKind::LeakPlace,
    default: Some("condenser"),
};

const LEAK: &[FaultSpec] = faults! {
    "refrigerant-leak" [SEVERITY, PLACE] "A hole in the refrigerant circuit. What leaks stays gone." => |it| {
        let place = it.choice(&PLACE)?.and_then(|index| LeakPlace::named(LeakPlace::NAMES[index]));
        Ok(Effect::Leak(place.unwrap_or(LeakPlace::Condenser), it.number(&SEVERITY)?))
    };
};

/// Rows of `name parameter "doc";`
macro_rules! physical {
    ($($name:literal $which:ident $doc:literal;)*) => {
        faults! {
            $($name [SEVERITY] $doc => |it| Ok(Effect::Physical(Physical::$which, it.number(&SEVERITY)?));)*
        }
    };
}

const PLANT: &[FaultSpec] = physical! {
    "low-charge" LowCharge "Too little refrigerant; clearing the fault puts it back.";
    "overcharge" Overcharge "Too much refrigerant; clearing the fault takes it out.";
    "air-in-circuit" AirInCircuit "Air, which does not condense, collects in the condenser.";
    "condenser-blocked" CondenserBlocked "Dirt in the condenser's fins.";
    "fan-seized" FanSeized "The cooling fan drags, or stands still.";
    "drier-blocked" DrierBlocked "A restriction in the liquid line.";
    "expansion-valve-open" ExpansionValveOpen "The expansion valve cannot close.";
    "expansion-valve-shut" ExpansionValveShut "The expansion valve cannot open.";
    "compressor-worn" CompressorWorn "Gas leaks back past the compressor's pistons and valves.";
    "clutch-failed" ClutchFailed "The clutch slips, or does not engage.";
    "cabin-filter-blocked" CabinFilterBlocked "Dirt in the cabin filter.";
    "thermostat-open" ThermostatOpen "The engine's thermostat cannot close.";
    "low-battery" LowBattery "A flat battery and a weak alternator.";
};

fn sensor(given: &Given, mut sensor: Sensor, failure: Failure) -> Result<Effect, Refusal> {
    match sensor {
        InVehicle => given.needs(Equipment::InVehicleSensor, "it has no in-vehicle sensor")?,
        Pressure => given.needs(Equipment::PressureSensor, "it has no pressure sensor")?,
        Sun => {
            given.needs(Equipment::SunSensor, "it has no sun sensor")?;
            if given.choice(&SIDE)? == Some(1) {
                sensor = Sensor::PassengerSun;
            }
        }
        _ => {}
    }
    Ok(Effect::Sensor(sensor, failure))
}

fn door(given: &Given) -> Result<Door, Refusal> {
    let door = given.choice(&DOOR)?.and_then(|place| given.vehicle.wiring.doors().nth(place));
    Ok(door.unwrap_or(Door::AirMix))
}

fn door_pbr_open(given: &Given) -> Result<Effect, Refusal> {
    given.needs(
        Equipment::DoorMotors(DoorMotors::DcPbr),
        "no door's position comes to its amp by a wire of its own",
    )?;
    door(given).map(Effect::DoorPbrOpen)
}

fn request_wire(given: &Given, part: Part) -> Result<Effect, Refusal> {
    let receiver = match given.vehicle.wiring.request_path {
        RequestPath::BcmWires => Some(NodeId::Bcm),
        RequestPath::EcmWires => Some(NodeId::Ecm),
        RequestPath::MeterWires => Some(NodeId::Meter),
        RequestPath::AmpCan => None,
    };
    let instead = receiver.map(|ecu| format!("; inject it under {ecu}")).unwrap_or_default();
    let reason = format!("no request wire goes to its {}{instead}", given.node.title());
    given.require(receiver == Some(given.node), &reason)?;
    Ok(Effect::Part(part))
}

fn corroded(given: &Given, run: Run, ohms: &Param) -> Result<Effect, Refusal> {
    match run {
        Run::EcvWire => given.needs(Equipment::ControlValve, "its compressor has no control valve")?,
        Run::InVehicleSensorWire => given.needs(Equipment::InVehicleSensor, "it has no in-vehicle sensor")?,
        _ => {}
    }
    Ok(Effect::Corroded(run, given.number(ohms)?))
}

fn part(given: &Given, part: Part) -> Result<Effect, Refusal> {
    match part {
        Part::DoorLineOpen => {
            given.needs(Equipment::DoorMotors(DoorMotors::Lcu), "its door motors share no line")?
        }
        Part::AcOutputOpen => given.needs(Equipment::RequestWires, "its amp sends A/C ON on CAN")?,
        Part::PanelLinkLost => {
            given.needs(Equipment::PanelLink, "its amp has no link to a separate panel")?
        }
        Part::EcvOpen => given.needs(Equipment::ControlValve, "its compressor has no control valve")?,
        _ => {}
    }
    Ok(Effect::Part(part))
}
