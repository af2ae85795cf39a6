//! Each ECU's battery, ignition and ground, and the panel's lighting.

use acnet_model::NodeId;
use acnet_model::fault::Effect;

use super::switch_ohms;
use crate::builder::{Builder, End, Place};
use crate::diagram::Symbol;
use crate::netlist::{BATTERY, Law, Node};
use crate::ports::{Input, Line, Pin};

const IGNITION_TERMINAL: u8 = 1;
const BATTERY_TERMINAL: u8 = 2;
const GROUND_TERMINAL: u8 = 3;

/// An ECU draws about 0.1 A with the key on, and 2 mA asleep.
const AWAKE_OHMS: f64 = 130.0;
const ASLEEP_OHMS: f64 = 6000.0;
const PANEL_LAMPS_OHMS: f64 = 60.0;

/// The supplies inside an ECU.
#[derive(Clone, Copy)]
pub(super) struct Rails {
    pub(super) ignition: Node,
    pub(super) battery: Node,
    pub(super) ground: Node,
    connector: usize,
}

impl Rails {
    pub(super) fn of(b: &mut Builder, ecu: NodeId) -> Rails {
        let inner = |number| b.end_named(&format!("{ecu}-{number}")).expect("supplies come first").inner;
        let [ignition, battery, ground] = [IGNITION_TERMINAL, BATTERY_TERMINAL, GROUND_TERMINAL].map(inner);
        Rails { ignition, battery, ground, connector: b.connector(ecu.name()) }
    }

    /// Holds a node of the ECU at `volts`, through a resistor.
    pub(super) fn pull_up(&self, b: &mut Builder, node: Node, volts: f64, ohms: f64) {
        b.branch(node, self.ground, Law::Supply { volts, ohms, connector: self.connector });
    }
}

/// The ignition switch. Returns its two terminals: from the battery, and live at ON and START.
pub(super) fn ignition_switch(b: &mut Builder, place: Place) -> [End; 2] {
    let switch = b.fixture("ignition", "Ignition switch", Symbol::Switch, place);
    [b.terminal(switch, 1, "Battery"), b.terminal(switch, 2, "ON or START")]
}

pub(super) fn lay_out(b: &mut Builder) {
    NodeId::ECUS.into_iter().for_each(|ecu| supply(b, ecu));
    let [from, to] =
        ["ignition-1", "ignition-2"].map(|it| b.end_named(it).expect("it feeds every ECU").inner);
    b.branch(from, to, Law::IgnitionSwitch);
    for (pin, ecu) in [(Pin::AmpBattery, NodeId::Acamp), (Pin::EcmBattery, NodeId::Ecm)] {
        let rails = Rails::of(b, ecu);
        b.pin(pin, rails.battery, rails.ground);
    }
    illumination(b);
}

fn supply(b: &mut Builder, ecu: NodeId) {
    b.circuit(&format!("{ecu}-supply"), &format!("{}: power and ground", ecu.title()));
    let post = b.battery([0, 1]);
    let [key_in, key_out] = ignition_switch(b, [1, 0]);
    let unit = b.ecu(ecu, [2, 1]);
    let ignition = b.terminal(unit, IGNITION_TERMINAL, "Ignition supply");
    let battery = b.terminal(unit, BATTERY_TERMINAL, "Battery supply");
    let ground = b.terminal(unit, GROUND_TERMINAL, "Ground");
    let body = b.ground([3, 1]);

    b.cable("ignition-feed", post, key_in);
    b.wire(&format!("{ecu}-ignition-wire"), key_out, ignition).opened_by(Effect::IgnitionWireOpen(ecu));
    b.wire(&format!("{ecu}-battery-wire"), post, battery);
    b.wire(&format!("{ecu}-ground"), ground, body);
    b.branch(ignition.inner, ground.inner, Law::Resistor(AWAKE_OHMS));
    b.branch(battery.inner, ground.inner, Law::Resistor(ASLEEP_OHMS));
    b.line(Line::Ignition(ecu), key_out.outer, ignition.inner);
    b.line(Line::Battery(ecu), BATTERY, battery.inner);
}

fn illumination(b: &mut Builder) {
    b.circuit("illumination", "Panel illumination");
    let post = b.battery([0, 0]);
    let switch = b.part("light-switch", "Light switch", Symbol::Switch, [1, 0]);
    let [switch_in, switch_out] = [b.terminal(switch, 1, "Battery"), b.terminal(switch, 2, "Lights")];
    let amp = b.ecu(NodeId::Acamp, [2, 0]);
    let supply = b.terminal(amp, 12, "Illumination supply");
    let ground = b.terminal(amp, 11, "Illumination ground");
    let body = b.ground([3, 0]);

    b.wire("light-switch-feed", post, switch_in);
    b.branch(switch_in.inner, switch_out.inner, Law::Varies(Input::LightSwitch.into(), switch_ohms));
    b.wire("illumination-wire", switch_out, supply);
    b.branch(supply.inner, ground.inner, Law::Resistor(PANEL_LAMPS_OHMS));
    b.wire("illumination-ground", ground, body);
}
