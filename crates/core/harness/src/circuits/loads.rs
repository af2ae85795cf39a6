//! What draws power: the clutch, the control valve, the cooling fan, the blower and the rear defogger.

use acnet_model::NodeId;
use acnet_model::fault::{Part, Run};
use acnet_vehicle::Equipment;

use super::supplies::{Rails, ignition_switch};
use super::{CLOSED_OHMS, Fitted, OPEN, SHORT_OHMS, switch_ohms};
use crate::builder::{Builder, End, Place};
use crate::diagram::Symbol;
use crate::netlist::{BATTERY, GROUND, Jam, Law};
use crate::ports::{Input, Load, Path, Pin, Relay, Variable};

/// At 13.5 V these draw what the physical model takes from the battery: 3.5 A, 240 W, 220 W and 14 A.
pub(crate) const CLUTCH_OHMS: f64 = 3.86;
pub(crate) const FAN_OHMS: f64 = 0.76;
pub(crate) const BLOWER_OHMS: f64 = 0.83;
const DEFOGGER_OHMS: f64 = 0.96;
pub(crate) const ECV_OHMS: f64 = 14.0;
pub(crate) const RELAY_COIL_OHMS: f64 = 90.0;
/// A stalled fan draws under the 40 A of its fuse.
const WINDING_OHMS: f64 = 0.4;
const AC_FUSE_OHMS: f64 = 0.007;
const JUMPER_OHMS: f64 = 0.05;

/// A load that is pulsed gets, on average, what it would behind this resistor.
fn pulsed_ohms(load_ohms: f64, duty_pct: f64) -> f64 {
    if duty_pct > 0.0 { CLOSED_OHMS + load_ohms * (100.0 / duty_pct.min(100.0) - 1.0) } else { OPEN }
}

pub(super) fn lay_out(b: &mut Builder, fitted: &Fitted) {
    clutch(b);
    if fitted.has(Equipment::ControlValve) {
        control_valve(b);
    }
    cooling_fan(b);
    blower(b);
    defogger(b);
}

fn fuse(b: &mut Builder, name: &str, title: &str, place: Place) -> [End; 2] {
    let fuse = b.part(name, title, Symbol::Fuse, place);
    [b.terminal(fuse, 1, "Supply side"), b.terminal(fuse, 2, "Load side")]
}

struct RelayEnds {
    coil_in: End,
    coil_out: End,
    supply: End,
    output: End,
}

/// A relay with its coil, which `coil_fault` opens. The caller adds the contacts.
fn relay(
    b: &mut Builder,
    which: Relay,
    [name, title]: [&str; 2],
    place: Place,
    coil_fault: Option<Part>,
) -> RelayEnds {
    let relay = b.part(name, title, Symbol::Relay, place);
    let [supply, output, coil_in, coil_out] =
        [(3, "Contacts, supply"), (5, "Contacts, load"), (1, "Coil, supply"), (2, "Coil, control")]
            .map(|(number, label)| b.terminal(relay, number, label));
    b.netlist.relay_coils[which as usize] = b.netlist.branches.len();
    b.branch(coil_in.inner, coil_out.inner, Law::Resistor(RELAY_COIL_OHMS)).opened_by =
        coil_fault.map(Into::into);
    RelayEnds { coil_in, coil_out, supply, output }
}

/// The ECU's transistor, which grounds a relay's coil.
fn coil_driver(b: &mut Builder, ecu: NodeId, terminal: End, output: Input) {
    let ground = Rails::of(b, ecu).ground;
    b.branch(terminal.inner, ground, Law::Varies(output.into(), switch_ohms));
}

/// REQ-2: the clutch is fed from the ignition, through a fuse and a relay that sit in the IPDM E/R.
fn clutch(b: &mut Builder) {
    b.circuit("clutch", "Compressor clutch");
    let post = b.battery([0, 1]);
    let [key_in, key_out] = ignition_switch(b, [0, 0]);
    let [fuse_in, fuse_out] = fuse(b, "ac-fuse", "A/C fuse, 10 A", [1, 0]);
    let relay = relay(b, Relay::Ac, ["ac-relay", "A/C relay"], [2, 0], None);
    let ipdm = b.ecu(NodeId::Ipdm, [3, 0]);
    let [feed, control] = [b.terminal(ipdm, 11, "Clutch"), b.terminal(ipdm, 12, "A/C relay control")];
    let compressor = b.part("compressor", "Compressor clutch", Symbol::Coil, [4, 0]);
    let [coil, case] = [b.terminal(compressor, 1, "Clutch coil"), b.stud(compressor, 2, "Case")];
    let body = b.ground([4, 1]);

    b.cable("ignition-feed", post, key_in);
    b.cable("ac-fuse-feed", key_out, fuse_in);
    b.load(Load::AcFuse, fuse_in.inner, fuse_out.inner, Law::Resistor(AC_FUSE_OHMS))
        .opened_by(Part::AcFuseBlown);
    b.belongs_to(Path::AcFuse);
    b.cable("ac-relay-feed", fuse_out, relay.supply);
    b.cable("ac-relay-coil-feed", fuse_in, relay.coil_in);
    b.track("ac-relay-control", relay.coil_out, control);
    coil_driver(b, NodeId::Ipdm, control, Input::AcRelayOutput);
    let [supply, output] = [relay.supply.inner, relay.output.inner];
    b.branch(supply, output, Law::Varies(Variable::contacts(Relay::Ac), switch_ohms))
        .opened_by(Part::AcRelayOpen);
    b.branch(supply, output, Law::Resistor(CLOSED_OHMS)).made_by(Part::AcRelayWelded);
    b.track("ac-relay-output", relay.output, feed);
    let ipdm_ground = Rails::of(b, NodeId::Ipdm).ground;
    b.pin(Pin::ClutchFeed, feed.inner, ipdm_ground);

    b.wire("clutch-wire", feed, coil).opened_by(Part::ClutchWireOpen).corrodes_as(Run::ClutchWire);
    b.belongs_to(Path::ClutchWire);
    b.branch(feed.outer, GROUND, Law::Resistor(SHORT_OHMS)).made_by(Part::ClutchWireShorted);
    b.load(Load::Clutch, coil.inner, case.inner, Law::Resistor(CLUTCH_OHMS));
    b.cable("compressor-ground", case, body).corrodes_as(Run::CompressorGround);
    b.branch(BATTERY, coil.inner, Law::Jumper(JUMPER_OHMS));
}

fn control_valve(b: &mut Builder) {
    b.circuit("ecv", "Compressor control valve");
    let ipdm = b.ecu(NodeId::Ipdm, [0, 0]);
    let drive = b.terminal(ipdm, 13, "Control valve");
    let valve = b.part("ecv", "Control valve (ECV)", Symbol::Coil, [1, 0]);
    let [supply, ground] = [b.terminal(valve, 1, "Drive"), b.terminal(valve, 2, "Ground")];
    let body = b.ground([2, 0]);

    let battery = Rails::of(b, NodeId::Ipdm).battery;
    b.branch(battery, drive.inner, Law::Varies(Input::EcvPct.into(), |pct| pulsed_ohms(ECV_OHMS, pct)));
    b.wire("ecv-wire", drive, supply).corrodes_as(Run::EcvWire);
    b.load(Load::Ecv, supply.inner, ground.inner, Law::Resistor(ECV_OHMS)).opened_by(Part::EcvOpen);
    b.wire("ecv-ground", ground, body);
}

/// The battery, a fuse, and a relay whose coil an ECU grounds at `terminal`.
struct RelayFeed {
    /// The start of every name, such as `fan`, and of every title.
    name: [&'static str; 2],
    relay: Relay,
    fuse_amps: u8,
    ecu: NodeId,
    terminal: u8,
    output: Input,
    /// It opens the coil.
    fault: Part,
}

impl RelayFeed {
    /// Returns the relay's load side.
    fn lay_out(self, b: &mut Builder) -> End {
        let [name, title] = self.name;
        let post = b.battery([0, 0]);
        let fuse_title = format!("{title} fuse, {} A", self.fuse_amps);
        let [fuse_in, fuse_out] = fuse(b, &format!("{name}-fuse"), &fuse_title, [1, 0]);
        let (relay_name, relay_title) = (format!("{name}-relay"), format!("{title} relay"));
        let relay = relay(b, self.relay, [&relay_name, &relay_title], [2, 0], Some(self.fault));
        let ecu = b.ecu(self.ecu, [2, 1]);
        let control = b.terminal(ecu, self.terminal, &format!("{relay_title} control"));

        b.cable(&format!("{name}-fuse-feed"), post, fuse_in);
        b.join(fuse_in.inner, fuse_out.inner);
        b.cable(&format!("{relay_name}-feed"), fuse_out, relay.supply);
        b.wire(&format!("{relay_name}-coil-feed"), fuse_out, relay.coil_in);
        b.wire(&format!("{relay_name}-control"), relay.coil_out, control);
        coil_driver(b, self.ecu, control, self.output);
        b.branch(
            relay.supply.inner,
            relay.output.inner,
            Law::Varies(Variable::contacts(self.relay), switch_ohms),
        );
        relay.output
    }
}

fn motor(b: &mut Builder, name: &str, title: &str, place: Place) -> [End; 2] {
    let motor = b.part(name, title, Symbol::Motor, place);
    [b.terminal(motor, 1, "Supply"), b.terminal(motor, 2, "Return")]
}

/// The IPDM E/R closes the relay for any duty, and pulses the motor's return.
fn cooling_fan(b: &mut Builder) {
    b.circuit("fan", "Cooling fan");
    let feed = RelayFeed {
        name: ["fan", "Cooling fan"],
        relay: Relay::Fan,
        fuse_amps: 40,
        ecu: NodeId::Ipdm,
        terminal: 14,
        output: Input::FanPct,
        fault: Part::FanRelayOpen,
    };
    let feed = feed.lay_out(b);
    let [supply, back] = motor(b, "fan", "Cooling fan motor", [3, 0]);
    let ipdm = b.placed(NodeId::Ipdm.name());
    let [drive, ground] = [b.terminal(ipdm, 15, "Fan motor return"), b.terminal(ipdm, 16, "Fan ground")];
    let body = b.ground([1, 1]);

    b.cable("fan-wire", feed, supply).corrodes_as(Run::FanWire);
    let law = Law::Motor { winding_ohms: WINDING_OHMS, running_ohms: FAN_OHMS, jam: Some(Jam::Fan) };
    b.load(Load::Fan, supply.inner, back.inner, law);
    b.cable("fan-return", back, drive);
    b.branch(drive.inner, ground.inner, Law::Varies(Input::FanPct.into(), |pct| pulsed_ohms(FAN_OHMS, pct)));
    b.cable("fan-ground", ground, body).corrodes_as(Run::FanGround);
}

/// The BCM closes the relay, and the amp pulses the motor's return.
fn blower(b: &mut Builder) {
    b.circuit("blower", "Blower");
    let feed = RelayFeed {
        name: ["blower", "Blower"],
        relay: Relay::Blower,
        fuse_amps: 30,
        ecu: NodeId::Bcm,
        terminal: 12,
        output: Input::BlowerRelayOutput,
        fault: Part::BlowerRelayOpen,
    };
    let feed = feed.lay_out(b);
    let [supply, back] = motor(b, "blower", "Blower motor", [3, 0]);
    let amp = b.ecu(NodeId::Acamp, [4, 0]);
    let [drive, ground] = [b.terminal(amp, 19, "Blower motor return"), b.terminal(amp, 20, "Blower ground")];
    let body = b.ground([4, 1]);

    b.cable("blower-feed", feed, supply).corrodes_as(Run::BlowerFeed);
    let law = Law::Motor { winding_ohms: WINDING_OHMS, running_ohms: BLOWER_OHMS, jam: None };
    b.load(Load::Blower, supply.inner, back.inner, law).opened_by(Part::BlowerOpen);
    b.cable("blower-return", back, drive);
    b.branch(
        drive.inner,
        ground.inner,
        Law::Varies(Input::BlowerPct.into(), |pct| pulsed_ohms(BLOWER_OHMS, pct)),
    );
    b.cable("blower-ground", ground, body).corrodes_as(Run::BlowerGround);
}

fn defogger(b: &mut Builder) {
    b.circuit("defogger", "Rear defogger");
    let feed = RelayFeed {
        name: ["defogger", "Defogger"],
        relay: Relay::Defogger,
        fuse_amps: 20,
        ecu: NodeId::Bcm,
        terminal: 13,
        output: Input::DefoggerRelayOutput,
        fault: Part::DefoggerRelayOpen,
    };
    let feed = feed.lay_out(b);
    let grid = b.part("defogger", "Rear window's grid", Symbol::Heater, [3, 0]);
    let [supply, ground] = [b.terminal(grid, 1, "Supply"), b.terminal(grid, 2, "Ground")];
    let body = b.ground([4, 0]);

    b.cable("defogger-wire", feed, supply);
    b.load(Load::Defogger, supply.inner, ground.inner, Law::Resistor(DEFOGGER_OHMS));
    b.cable("defogger-ground", ground, body);
}
