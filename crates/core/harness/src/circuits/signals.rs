//! Wires that carry a state: the two requests, the BCM's switches, and the link to the panel.

use acnet_model::NodeId;
use acnet_model::fault::Part;
use acnet_signals::sensors::OPEN_V;
use acnet_vehicle::{Equipment, RequestPath};

use super::supplies::Rails;
use super::{Fitted, OPEN, SHORT_OHMS, switch_ohms};
use crate::builder::{Builder, End};
use crate::diagram::Symbol;
use crate::netlist::{GROUND, Law};
use crate::ports::{Input, Line, Path, Pin};

const PULL_UP_OHMS: f64 = 1000.0;
/// Under that pull-up, the amp's transistor leaves 0.1 V on a wire.
const TRANSISTOR_OHMS: f64 = 20.0;
const PANEL_OHMS: f64 = 4000.0;

fn transistor_ohms(on: f64) -> f64 {
    if on > 0.0 { TRANSISTOR_OHMS } else { OPEN }
}

pub(super) fn lay_out(b: &mut Builder, fitted: &Fitted) {
    for (path, receiver) in [
        (RequestPath::BcmWires, NodeId::Bcm),
        (RequestPath::EcmWires, NodeId::Ecm),
        (RequestPath::MeterWires, NodeId::Meter),
    ] {
        if fitted.has(Equipment::RequestPath(path)) {
            ac_request(b, fitted, receiver);
            blower_request(b, fitted, receiver);
        }
    }
    bcm_switch(
        b,
        ["door-switch", "Driver's door switch"],
        20,
        Input::DoorSwitch,
        Pin::DoorSwitch,
        Part::DoorSwitchOpen,
    );
    let names = ["defogger-switch", "Rear defogger switch"];
    bcm_switch(b, names, 21, Input::DefoggerSwitch, Pin::DefoggerSwitch, Part::DefoggerSwitchOpen);
    if fitted.has(Equipment::PanelLink) {
        panel_link(b);
    }
}

/// REQ-5: the amp grounds a wire to ask. The receiver pulls it up, so the amp's end of a broken one has no voltage.
fn ac_request(b: &mut Builder, fitted: &Fitted, receiver: NodeId) {
    b.circuit("ac-request", "A/C ON signal");
    let has_switch = fitted.has(Equipment::PressureSwitch);
    let unit = b.ecu(receiver, [0, 0]);
    let far = b.terminal(unit, 27, "A/C ON");
    let amp = b.ecu(NodeId::Acamp, [1 + u8::from(has_switch), 0]);
    let near = b.terminal(amp, 4, "A/C ON");

    let ground = Rails::of(b, NodeId::Acamp).ground;
    b.branch(near.inner, ground, Law::Varies(Input::AcOutput.into(), transistor_ohms))
        .opened_by(Part::AcOutputOpen);
    b.pin(Pin::AmpAcWire, near.inner, ground);
    let before_amp = if has_switch { pressure_switch(b, far) } else { far };
    b.wire("ac-wire", before_amp, near).opened_by(Part::AcWireOpen);
    b.belongs_to(Path::AcWire);
    b.branch(far.outer, GROUND, Law::Resistor(SHORT_OHMS)).made_by(Part::AcWireGrounded);

    // A failed input has burnt through behind its terminal, and shorted that.
    let (rails, input) = (Rails::of(b, receiver), b.node());
    rails.pull_up(b, input, fitted.request_idle_v, PULL_UP_OHMS);
    b.join(far.inner, input).opened_by(Part::AcInputFailed);
    b.branch(far.inner, rails.ground, Law::Resistor(SHORT_OHMS)).made_by(Part::AcInputFailed);
    b.pin(Pin::AcWire, input, rails.ground);
}

/// CMP-3: the dual-pressure switch lies in the A/C ON wire. Returns its terminal on the amp's side.
fn pressure_switch(b: &mut Builder, receiver: End) -> End {
    let switch = b.part("pressure-switch", "Dual-pressure switch", Symbol::Switch, [1, 0]);
    let [far, near] = [b.terminal(switch, 1, "To the receiver"), b.terminal(switch, 2, "To the amp")];
    b.wire("pressure-switch-wire", receiver, far);
    b.branch(far.inner, near.inner, Law::Varies(Input::PressureSwitchClosed.into(), switch_ohms));
    b.belongs_to(Path::AcWire);
    near
}

fn blower_request(b: &mut Builder, fitted: &Fitted, receiver: NodeId) {
    b.circuit("blower-request", "Blower ON signal");
    let unit = b.ecu(receiver, [0, 0]);
    let far = b.terminal(unit, 28, "Blower ON");
    let amp = b.ecu(NodeId::Acamp, [1, 0]);
    let near = b.terminal(amp, 18, "Blower ON");

    let ground = Rails::of(b, NodeId::Acamp).ground;
    b.branch(near.inner, ground, Law::Varies(Input::BlowerOutput.into(), transistor_ohms));
    b.pin(Pin::AmpBlowerWire, near.inner, ground);
    b.wire("blower-wire", far, near).opened_by(Part::BlowerWireOpen);
    b.belongs_to(Path::BlowerWire);
    b.branch(far.outer, GROUND, Law::Resistor(SHORT_OHMS)).made_by(Part::BlowerWireGrounded);
    let rails = Rails::of(b, receiver);
    rails.pull_up(b, far.inner, fitted.request_idle_v, PULL_UP_OHMS);
    b.pin(Pin::BlowerWire, far.inner, rails.ground);
}

/// A switch that grounds an input of the BCM. `fault` breaks the wire between them.
fn bcm_switch(b: &mut Builder, [name, title]: [&str; 2], number: u8, input: Input, pin: Pin, fault: Part) {
    b.circuit(name, title);
    let bcm = b.ecu(NodeId::Bcm, [0, 0]);
    let sense = b.terminal(bcm, number, title);
    let switch = b.part(name, title, Symbol::Switch, [1, 0]);
    let [signal, ground] = [b.terminal(switch, 1, "Signal"), b.terminal(switch, 2, "Ground")];
    let body = b.ground([2, 0]);

    let rails = Rails::of(b, NodeId::Bcm);
    rails.pull_up(b, sense.inner, OPEN_V, PULL_UP_OHMS);
    b.pin(pin, sense.inner, rails.ground);
    b.wire(&format!("{name}-wire"), sense, signal).opened_by(fault);
    b.branch(signal.inner, ground.inner, Law::Varies(input.into(), switch_ohms));
    b.wire(&format!("{name}-ground"), ground, body);
}

fn panel_link(b: &mut Builder) {
    b.circuit("panel-link", "Link to the control panel");
    let amp = b.ecu(NodeId::Acamp, [0, 0]);
    let near = b.terminal(amp, 23, "Panel link");
    let panel = b.part("panel", "Control panel", Symbol::Ecu, [1, 0]);
    let [far, ground] = [b.terminal(panel, 1, "Link"), b.terminal(panel, 2, "Ground")];
    let body = b.ground([2, 0]);

    Rails::of(b, NodeId::Acamp).pull_up(b, near.inner, OPEN_V, PULL_UP_OHMS);
    b.wire("panel-link", near, far).opened_by(Part::PanelLinkLost);
    b.branch(far.inner, ground.inner, Law::Resistor(PANEL_OHMS));
    b.wire("panel-ground", ground, body);
    b.line(Line::PanelLink, near.inner, far.inner);
}
