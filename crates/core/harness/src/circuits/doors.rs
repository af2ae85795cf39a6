//! The doors' motors of all three kinds, their position sensors, and the line that LCUs share.

use acnet_model::NodeId;
use acnet_model::fault::{Effect, Part};
use acnet_signals::Door;
use acnet_vehicle::{DoorMotors, Equipment};

use super::sensors::{POSITION_OHMS, Three, regulator, three_wire};
use super::supplies::Rails;
use super::{Fitted, switch_ohms};
use crate::builder::{Builder, End, Place, Placed};
use crate::diagram::Symbol;
use crate::netlist::{Jam, Law, Node};
use crate::ports::{Line, Variable};

const MOTOR_WINDING_OHMS: f64 = 40.0;
const MOTOR_RUNNING_OHMS: f64 = 160.0;
const STEP_COIL_OHMS: f64 = 90.0;
const LCU_OHMS: f64 = 2000.0;
/// It holds the line at 0 V between messages, which are too short for a meter.
const LINE_PULL_DOWN_OHMS: f64 = 1000.0;

/// Each step coil is grounded while its bit is set.
const COIL_DRIVERS: [fn(f64) -> f64; 4] = [
    |bits| coil_ohms(bits, 0),
    |bits| coil_ohms(bits, 1),
    |bits| coil_ohms(bits, 2),
    |bits| coil_ohms(bits, 3),
];

fn coil_ohms(bits: f64, coil: u8) -> f64 {
    switch_ohms(f64::from(bits as u8 >> coil & 1))
}

fn title(door: Door) -> &'static str {
    match door {
        Door::Mode => "Mode door",
        Door::AirMix => "Air-mix door",
        Door::PassengerAirMix => "Passenger's air-mix door",
        Door::RearAirMix => "Rear air-mix door",
        Door::Intake => "Intake door",
        Door::Defroster => "Defroster door",
    }
}

/// Each door has four terminals of the amp, from this one.
fn first_terminal(door: Door) -> u8 {
    31 + 4 * door as u8
}

pub(super) fn lay_out(b: &mut Builder, fitted: &Fitted) {
    for door in Door::ALL.iter().copied().filter(|&door| fitted.has(Equipment::Door(door))) {
        if fitted.has(Equipment::DoorMotors(DoorMotors::Lcu)) {
            by_lcu(b, door);
        }
        if fitted.has(Equipment::StepMotor(door)) {
            by_steps(b, door);
        }
        if fitted.has(Equipment::DcMotor(door)) {
            by_polarity(b, door);
        }
        if fitted.has(Equipment::PositionWire(door)) {
            position_sensor(b, door);
        }
    }
}

/// Starts a door's circuit, with the amp and the motor.
fn start(b: &mut Builder, door: Door, motor_place: Place) -> [Placed; 2] {
    let (name, title) = (format!("{}-motor", door.name()), format!("{} motor", title(door)));
    b.circuit(&name, &title);
    [b.ecu(NodeId::Acamp, [0, 0]), b.part(&name, &title, Symbol::Motor, motor_place)]
}

/// The amp passes the ignition's supply on to the motors.
fn motor_supply(b: &mut Builder, amp: Placed) -> End {
    let is_first = b.end_named("acamp-5").is_none();
    let terminal = b.terminal(amp, 5, "Door motor supply");
    if is_first {
        let ignition = Rails::of(b, NodeId::Acamp).ignition;
        b.join(ignition, terminal.inner);
    }
    terminal
}

/// A DC motor between two outputs. Each is at the supply for its own direction, and else at the ground.
fn dc_motor(b: &mut Builder, door: Door, motor: Placed, outputs: [End; 2], [supply, ground]: [Node; 2]) {
    let drive = Variable::door_drive(door);
    let [forward, reverse] = outputs;
    b.branch(supply, forward.inner, Law::Varies(drive, switch_ohms));
    b.branch(forward.inner, ground, Law::Varies(drive, |polarity| switch_ohms(1.0 - polarity)));
    b.branch(supply, reverse.inner, Law::Varies(drive, |polarity| switch_ohms(-polarity)));
    b.branch(reverse.inner, ground, Law::Varies(drive, |polarity| switch_ohms(1.0 + polarity)));

    let [plus, minus] = [b.terminal(motor, 1, "Forward"), b.terminal(motor, 2, "Reverse")];
    b.wire(&format!("{}-motor-wire", door.name()), forward, plus).opened_by(Effect::DoorMotorOpen(door));
    b.wire(&format!("{}-motor-return", door.name()), reverse, minus);
    let (winding_ohms, running_ohms) = (MOTOR_WINDING_OHMS, MOTOR_RUNNING_OHMS);
    b.branch(plus.inner, minus.inner, Law::Motor { winding_ohms, running_ohms, jam: Some(Jam::Door(door)) });
    b.line(Line::Motor(door), forward.inner, plus.inner);
}

/// DOR-10: the amp drives the motor itself.
fn by_polarity(b: &mut Builder, door: Door) {
    let [amp, motor] = start(b, door, [1, 0]);
    let outputs = [(0, "forward"), (1, "reverse")].map(|(place, way)| {
        b.terminal(amp, first_terminal(door) + place, &format!("{}, {way}", title(door)))
    });
    let rails = Rails::of(b, NodeId::Acamp);
    dc_motor(b, door, motor, outputs, [rails.battery, rails.ground]);
}

/// DOR-7: four coils share a supply, and the amp grounds them in turn.
fn by_steps(b: &mut Builder, door: Door) {
    let [amp, motor] = start(b, door, [1, 0]);
    let (supply, common) = (motor_supply(b, amp), b.terminal(motor, 1, "Supply"));
    b.wire(&format!("{}-motor-wire", door.name()), supply, common).opened_by(Effect::DoorMotorOpen(door));
    b.line(Line::Motor(door), supply.inner, common.inner);
    let ground = Rails::of(b, NodeId::Acamp).ground;
    for (coil, driver) in (1..).zip(COIL_DRIVERS) {
        let output =
            b.terminal(amp, first_terminal(door) + coil - 1, &format!("{}, coil {coil}", title(door)));
        let end = b.terminal(motor, 1 + coil, &format!("Coil {coil}"));
        b.branch(common.inner, end.inner, Law::Resistor(STEP_COIL_OHMS));
        b.wire(&format!("{}-motor-coil-{coil}", door.name()), output, end);
        b.branch(output.inner, ground, Law::Varies(Variable::door_drive(door), driver));
    }
}

/// DOR-9: an LCU takes its supply and its orders from the amp, and drives the motor beside it.
fn by_lcu(b: &mut Builder, door: Door) {
    let [amp, motor] = start(b, door, [3, 0]);
    let is_first = b.end_named("acamp-15").is_none();
    let (amp_supply, amp_line) = (motor_supply(b, amp), b.terminal(amp, 15, "LAN signal"));
    let splice = b.fixture("door-line-splice", "Splice of the LAN line", Symbol::Splice, [1, 1]);
    let [to_amp, to_lcus] = [b.terminal(splice, 1, "To the amp"), b.terminal(splice, 2, "To the LCUs")];
    let name = format!("{}-lcu", door.name());
    let lcu = b.part(&name, &format!("{} LCU", title(door)), Symbol::Ecu, [2, 0]);
    let [supply, line, ground, forward, reverse] =
        [(1, "Supply"), (3, "LAN signal"), (2, "Ground"), (4, "Motor, forward"), (5, "Motor, reverse")]
            .map(|(number, label)| b.terminal(lcu, number, label));
    let body = b.ground([2, 1]);

    if is_first {
        let amp_ground = Rails::of(b, NodeId::Acamp).ground;
        b.branch(amp_line.inner, amp_ground, Law::Resistor(LINE_PULL_DOWN_OHMS));
        b.join(to_amp.inner, to_lcus.inner);
    }
    b.wire("door-line", amp_line, to_amp).opened_by(Part::DoorLineOpen);
    b.wire(&format!("{name}-line"), to_lcus, line);
    b.wire(&format!("{name}-supply"), amp_supply, supply);
    b.wire(&format!("{name}-ground"), ground, body);
    b.branch(supply.inner, ground.inner, Law::Resistor(LCU_OHMS));
    b.line(Line::Lcu(door), amp_line.inner, line.inner);
    dc_motor(b, door, motor, [forward, reverse], [supply.inner, ground.inner]);
}

/// DOR-10: a PBR tells the amp where the door stands.
fn position_sensor(b: &mut Builder, door: Door) {
    let (name, title) = (format!("{}-pbr", door.name()), format!("{} position sensor (PBR)", title(door)));
    b.circuit(&name, &title);
    let amp = b.ecu(NodeId::Acamp, [0, 0]);
    let is_first = b.end_named("acamp-22").is_none();
    let at_amp = Three {
        supply: b.terminal(amp, 22, "PBR 5 V supply"),
        signal: b.terminal(amp, first_terminal(door) + 2, &title),
    };
    let amp_ground = b.terminal(amp, 24, "PBR ground");
    if is_first {
        regulator(b, NodeId::Acamp, at_amp.supply);
        let ground = Rails::of(b, NodeId::Acamp).ground;
        b.join(amp_ground.inner, ground);
    }
    let (signal, ground, _) =
        three_wire(b, [&name, &title], (NodeId::Acamp, at_amp), Variable::door_pct(door), POSITION_OHMS);
    b.wire_between(at_amp.signal, signal).opened_by(Effect::DoorPbrOpen(door));
    b.wire(&format!("{name}-ground"), amp_ground, ground);
    b.line(Line::Pbr(door), at_amp.signal.inner, signal.inner);
}
