//! The sensors. Each divides its ECU's 5 V, so that a sound circuit gives the sensor's curve.

use acnet_model::NodeId;
use acnet_model::fault::{Effect, Failure, Part, Run, Sensor};
use acnet_signals::sensors::{
    AIR_THERMISTOR, COOLANT_THERMISTOR, OPEN_V, POSITION, PRESSURE, SPEED_BIAS_V, SUN,
};
use acnet_vehicle::Equipment;

use super::supplies::Rails;
use super::{Fitted, SHORT_OHMS};
use crate::builder::{Builder, End};
use crate::diagram::Symbol;
use crate::netlist::{Branch, Law};
use crate::ports::{Input, Pin, Variable};

const SUN_PULL_UP_OHMS: f64 = 2200.0;
/// The winding of a pulse sensor, and the pull-up that biases its line.
const PICKUP_OHMS: f64 = 1000.0;
const PICKUP_PULL_UP_OHMS: f64 = PICKUP_OHMS * (OPEN_V - SPEED_BIAS_V) / SPEED_BIAS_V;
/// A three-wire sensor from its supply to its ground, and the weak pull-up that shows an open signal wire.
const TRACK_OHMS: f64 = 4000.0;
const WEAK_PULL_UP_OHMS: f64 = 47_000.0;
/// Behind an ECU's 5 V terminal.
const REGULATOR_OHMS: f64 = 0.001;

fn air_ohms(celsius: f64) -> f64 {
    AIR_THERMISTOR.ohms(celsius)
}

fn sun_ohms(wm2: f64) -> f64 {
    let volts = SUN.volts(wm2);
    SUN_PULL_UP_OHMS * volts / (OPEN_V - volts)
}

/// The two parts of a track whose wiper stands at `volts`: towards the ground, and towards the supply.
pub(super) fn lower_ohms(volts: f64) -> f64 {
    TRACK_OHMS * volts / OPEN_V
}

/// The ECU's pull-up lies beside it, and the sensor is trimmed for that.
pub(super) fn upper_ohms(volts: f64) -> f64 {
    1.0 / (1.0 / (TRACK_OHMS - lower_ohms(volts)) - 1.0 / WEAK_PULL_UP_OHMS)
}

/// A sensor with two wires.
struct TwoWire {
    /// The name and the title.
    name: [&'static str; 2],
    symbol: Symbol,
    ecu: NodeId,
    /// At the ECU.
    terminal: u8,
    pin: Pin,
    pull_up_ohms: f64,
    law: Law,
    /// Whose `Open` and `Short` lie inside it.
    sensor: Option<Sensor>,
}

/// Where its faults can lie.
struct Laid {
    input: End,
    signal: End,
    element: usize,
}

impl TwoWire {
    fn of_amp(name: [&'static str; 2], terminal: u8, pin: Pin, input: Input, sensor: Sensor) -> TwoWire {
        let is_sun = matches!(sensor, Sensor::Sun | Sensor::PassengerSun);
        TwoWire {
            name,
            symbol: if is_sun { Symbol::Sensor } else { Symbol::Thermistor },
            ecu: NodeId::Acamp,
            terminal,
            pin,
            pull_up_ohms: if is_sun { SUN_PULL_UP_OHMS } else { AIR_THERMISTOR.pull_up_ohms() },
            law: Law::Varies(input.into(), if is_sun { sun_ohms } else { air_ohms }),
            sensor: Some(sensor),
        }
    }

    fn pickup(name: [&'static str; 2], ecu: NodeId, terminal: u8, pin: Pin) -> TwoWire {
        let (pull_up_ohms, law) = (PICKUP_PULL_UP_OHMS, Law::Resistor(PICKUP_OHMS));
        TwoWire { name, symbol: Symbol::Sensor, ecu, terminal, pin, pull_up_ohms, law, sensor: None }
    }

    fn lay_out(&self, b: &mut Builder) -> Laid {
        let [name, title] = self.name;
        b.circuit(name, title);
        let unit = b.ecu(self.ecu, [0, 0]);
        let input = b.terminal(unit, self.terminal, title);
        let part = b.part(name, title, self.symbol, [2, 0]);
        let [signal, ground] = [b.terminal(part, 1, "Signal"), b.terminal(part, 2, "Sensor ground")];

        let rails = Rails::of(b, self.ecu);
        rails.pull_up(b, input.inner, OPEN_V, self.pull_up_ohms);
        b.pin(self.pin, input.inner, rails.ground);
        b.wire(&format!("{name}-wire"), input, signal);
        let element = b.netlist.branches.len();
        b.branch(signal.inner, ground.inner, self.law);
        if let Some(sensor) = self.sensor {
            b.netlist.branches[element].opened_by(Effect::Sensor(sensor, Failure::Open));
            b.branch(signal.inner, ground.inner, Law::Resistor(SHORT_OHMS))
                .made_by(Effect::Sensor(sensor, Failure::Short));
        }
        sensor_ground(b, self.ecu, name, ground);
        Laid { input, signal, element }
    }
}

impl Laid {
    fn signal_wire<'a>(&self, b: &'a mut Builder) -> &'a mut Branch {
        b.wire_between(self.input, self.signal)
    }
}

/// An ECU's sensors meet at a splice, and share one wire from there to its sensor ground.
pub(super) fn sensor_ground(b: &mut Builder, ecu: NodeId, sensor: &str, from: End) {
    let is_first = b.end_named(&format!("{ecu}-16")).is_none();
    let unit = b.placed(ecu.name());
    let terminal = b.terminal(unit, 16, "Sensor ground");
    let splice = b.fixture(&format!("{ecu}-splice"), "Splice of the sensor grounds", Symbol::Splice, [1, 1]);
    let [to_ecu, to_sensors] = [b.terminal(splice, 1, "To the ECU"), b.terminal(splice, 2, "To the sensors")];

    b.wire(&format!("{sensor}-ground"), from, to_sensors);
    let shared = b.wire(&format!("{ecu}-sensor-ground"), to_ecu, terminal);
    if ecu == NodeId::Acamp {
        shared.corrodes_as(Run::SensorGround);
    }
    if is_first {
        let ground = Rails::of(b, ecu).ground;
        b.join(to_ecu.inner, to_sensors.inner);
        b.join(terminal.inner, ground);
    }
}

/// The terminals of a sensor with three wires, or those of its ECU.
#[derive(Clone, Copy)]
pub(super) struct Three {
    pub(super) supply: End,
    pub(super) signal: End,
}

/// A track with a wiper, on the ECU's 5 V. `ohms` are its lower and its upper part. Returns the sensor's signal
/// and ground terminals, and the wiper's branch.
pub(super) fn three_wire(
    b: &mut Builder,
    [name, title]: [&str; 2],
    (ecu, at_ecu): (NodeId, Three),
    variable: Variable,
    [lower, upper]: [fn(f64) -> f64; 2],
) -> (End, End, usize) {
    let part = b.part(name, title, Symbol::Sensor, [2, 0]);
    let [supply, signal, ground] = [(1, "5 V supply"), (2, "Signal"), (3, "Sensor ground")]
        .map(|(number, label)| b.terminal(part, number, label));
    Rails::of(b, ecu).pull_up(b, at_ecu.signal.inner, OPEN_V, WEAK_PULL_UP_OHMS);
    b.wire(&format!("{name}-supply"), at_ecu.supply, supply);
    b.wire(&format!("{name}-wire"), at_ecu.signal, signal);
    let tap = b.node();
    b.branch(tap, ground.inner, Law::Varies(variable, lower));
    b.branch(supply.inner, tap, Law::Varies(variable, upper));
    let wiper = b.netlist.branches.len();
    b.join(tap, signal.inner);
    (signal, ground, wiper)
}

/// Makes a terminal of an ECU its 5 V supply.
pub(super) fn regulator(b: &mut Builder, ecu: NodeId, terminal: End) {
    b.netlist.regulators.push(b.netlist.branches.len());
    Rails::of(b, ecu).pull_up(b, terminal.inner, OPEN_V, REGULATOR_OHMS);
}

/// One of the ECM's three-wire sensors, with its supply at `terminal` and its signal at the next.
fn of_ecm(
    b: &mut Builder,
    name: [&str; 2],
    terminal: u8,
    (input, pin, sensor): (Input, Pin, Sensor),
    ohms: [fn(f64) -> f64; 2],
) {
    b.circuit(name[0], name[1]);
    let ecm = b.ecu(NodeId::Ecm, [0, 0]);
    let at_ecu = Three {
        supply: b.terminal(ecm, terminal, "5 V supply"),
        signal: b.terminal(ecm, terminal + 1, name[1]),
    };
    regulator(b, NodeId::Ecm, at_ecu.supply);
    let ecm_ground = Rails::of(b, NodeId::Ecm).ground;
    b.pin(pin, at_ecu.signal.inner, ecm_ground);

    let (signal, ground, wiper) = three_wire(b, name, (NodeId::Ecm, at_ecu), input.into(), ohms);
    b.netlist.branches[wiper].opened_by(Effect::Sensor(sensor, Failure::Open));
    b.branch(signal.inner, ground.inner, Law::Resistor(SHORT_OHMS))
        .made_by(Effect::Sensor(sensor, Failure::Short));
    sensor_ground(b, NodeId::Ecm, name[0], ground);
}

pub(super) const POSITION_OHMS: [fn(f64) -> f64; 2] =
    [|pct| lower_ohms(POSITION.volts(pct)), |pct| upper_ohms(POSITION.volts(pct))];
const PRESSURE_OHMS: [fn(f64) -> f64; 2] =
    [|mpa| lower_ohms(PRESSURE.volts(mpa)), |mpa| upper_ohms(PRESSURE.volts(mpa))];

pub(super) fn lay_out(b: &mut Builder, fitted: &Fitted) {
    of_the_amp(b, fitted);
    if fitted.has(Equipment::PressureSensor) {
        let name = ["pressure-sensor", "Refrigerant pressure sensor"];
        of_ecm(b, name, 10, (Input::PressureMpa, Pin::Pressure, Sensor::Pressure), PRESSURE_OHMS);
    }
    let name = ["pedal-sensor", "Accelerator pedal sensor"];
    of_ecm(b, name, 12, (Input::PedalPct, Pin::Pedal, Sensor::Pedal), POSITION_OHMS);
    let coolant = TwoWire {
        name: ["coolant-sensor", "Coolant sensor"],
        symbol: Symbol::Thermistor,
        ecu: NodeId::Ecm,
        terminal: 8,
        pin: Pin::Coolant,
        pull_up_ohms: COOLANT_THERMISTOR.pull_up_ohms(),
        law: Law::Varies(Input::CoolantC.into(), |celsius| COOLANT_THERMISTOR.ohms(celsius)),
        sensor: Some(Sensor::Coolant),
    };
    coolant.lay_out(b);
    let crank =
        TwoWire::pickup(["crank-sensor", "Crankshaft sensor"], NodeId::Ecm, 14, Pin::Crank).lay_out(b);
    b.netlist.branches[crank.element].opened_by(Part::CrankSensorOpen);
    let speed =
        TwoWire::pickup(["speed-sensor", "Vehicle speed sensor"], NodeId::Meter, 8, Pin::Speed).lay_out(b);
    speed.signal_wire(b).opened_by(Effect::Sensor(Sensor::Speed, Failure::Open));
}

fn of_the_amp(b: &mut Builder, fitted: &Fitted) {
    let name = ["intake-sensor", "Intake sensor"];
    let intake = TwoWire::of_amp(name, 17, Pin::Intake, Input::IntakeC, Sensor::Intake).lay_out(b);
    intake.signal_wire(b).corrodes_as(Run::IntakeSensorWire);

    let name = ["ambient-sensor", "Ambient sensor"];
    let ambient = TwoWire::of_amp(name, 9, Pin::Ambient, Input::AmbientC, Sensor::Ambient).lay_out(b);
    // The ECM only listens on the amp's line.
    let ecm = b.ecu(NodeId::Ecm, [3, 0]);
    let tap = b.terminal(ecm, 9, "Ambient sensor");
    b.wire("ecm-ambient-wire", ambient.signal, tap);
    let ecm_ground = Rails::of(b, NodeId::Ecm).ground;
    b.pin(Pin::EcmAmbient, tap.inner, ecm_ground);

    if fitted.has(Equipment::InVehicleSensor) {
        let name = ["in-vehicle-sensor", "In-vehicle sensor"];
        let cabin = TwoWire::of_amp(name, 8, Pin::InVehicle, Input::InVehicleC, Sensor::InVehicle).lay_out(b);
        cabin.signal_wire(b).corrodes_as(Run::InVehicleSensorWire);
    }
    if fitted.has(Equipment::SunSensor) {
        TwoWire::of_amp(["sunload-sensor", "Sunload sensor"], 10, Pin::Sun, Input::SunWm2, Sensor::Sun)
            .lay_out(b);
    }
    if fitted.has(Equipment::PassengerSunSensor) {
        let name = ["passenger-sunload-sensor", "Passenger's sunload sensor"];
        TwoWire::of_amp(name, 21, Pin::PassengerSun, Input::PassengerSunWm2, Sensor::PassengerSun).lay_out(b);
    }
}
