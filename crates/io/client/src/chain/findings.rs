//! What a snapshot shows of each link. An ECU speaks for itself; an empty seat is judged by its frames and pins.

use acnet_node::{NodeId, Value};
use acnet_vehicle::{RequestPath, Vehicle};

use crate::{Presence, Snapshot};

/// A request wire is active near 0 V, and idles near 5 V.
const WIRE_ACTIVE_BELOW_V: f64 = 2.5;
/// The clutch terminal has the battery's voltage, or none.
const CLUTCH_FED_ABOVE_V: f64 = 5.0;

pub(super) struct Finding {
    pub(super) label: &'static str,
    pub(super) node: NodeId,
    pub(super) on: Option<bool>,
    pub(super) when_on: String,
    pub(super) when_blocked: String,
    pub(super) when_idle: String,
}

impl Finding {
    fn new(label: &'static str, node: NodeId, on: Option<bool>, [when_on, when_off]: [&str; 2]) -> Finding {
        let (when_on, when_off) = (when_on.to_owned(), when_off.to_owned());
        Finding { label, node, on, when_on, when_blocked: when_off.clone(), when_idle: when_off }
    }

    fn because(self, cause: impl Into<String>) -> Finding {
        Finding { when_blocked: cause.into(), ..self }
    }

    /// For a link that ends in a frame: what a running ECU wants counts only if the bus carries it.
    fn sent_as(self, snapshot: &Snapshot, signal: &str) -> Finding {
        let are_both_running =
            [self.node, NodeId::Plant].iter().all(|&node| snapshot.presence(node) == Presence::Running);
        if !are_both_running || self.on == Some(false) || *snapshot.value(signal) != Value::Unknown {
            return self;
        }
        let silence = format!("The {} runs, but its frame is not on the bus.", self.node.title());
        Finding { on: Some(false), when_idle: silence.clone(), ..self.because(silence) }
    }

    /// For a link inside an ECU, which does nothing while it is dead, unpowered or cut off.
    fn inside_ecu(self, snapshot: &Snapshot) -> Finding {
        let title = self.node.title();
        let cause = match snapshot.presence(self.node) {
            Presence::Running if flag(snapshot, &format!("{}.powered", self.node)) == Some(false) => {
                format!("The {title} has no power.")
            }
            Presence::Running if misses_the_key(snapshot, self.node) => {
                format!("The {title} sees the ignition off: its ignition wire is open.")
            }
            Presence::Running => match snapshot.state(self.node).and_then(|state| state.not_ready.as_ref()) {
                Some(reason) => format!("The {title} runs, but {reason}."),
                None => return self,
            },
            Presence::EmptySeat if self.on.is_some() => {
                let cause = format!("{} Its seat is left to another program.", self.when_idle);
                return self.because(cause);
            }
            Presence::EmptySeat => format!("The {title}'s seat is empty, and no stand-in is heard."),
            Presence::Dead => format!("The {title} is not running."),
        };
        Finding { on: Some(false), when_idle: cause.clone(), ..self.because(cause) }
    }
}

fn misses_the_key(snapshot: &Snapshot, node: NodeId) -> bool {
    let pin = match node {
        NodeId::Acamp => "pin.AmpIgnition",
        NodeId::Ecm => "pin.EcmIgnition",
        NodeId::Bcm => "pin.BcmIgnition",
        NodeId::Ipdm => "pin.IpdmIgnition",
        NodeId::Meter => "pin.MeterIgnition",
        NodeId::Plant => return false,
    };
    matches!(name(snapshot, "driver.ignition"), "on" | "run") && name(snapshot, pin) == "off"
}

fn flag(snapshot: &Snapshot, name: &str) -> Option<bool> {
    snapshot.value(name).number().map(|number| number > 0.0)
}

fn name<'a>(snapshot: &'a Snapshot, name: &str) -> &'a str {
    match snapshot.value(name) {
        Value::Name(name) => name,
        _ => "",
    }
}

pub(super) fn along_the_path(vehicle: &Vehicle, snapshot: &Snapshot) -> Vec<Finding> {
    let path = vehicle.wiring.request_path;
    let mut findings = vec![ignition(snapshot), blower_on(snapshot, path), ac_on(snapshot, path)];
    match path {
        RequestPath::AmpCan => {}
        RequestPath::EcmWires => findings.push(wires(vehicle, snapshot, NodeId::Ecm, "Ecm")),
        RequestPath::BcmWires => findings.extend([
            wires(vehicle, snapshot, NodeId::Bcm, "Bcm"),
            gateway(snapshot, NodeId::Bcm, ["can.AcOn", "can.BlowerOn"]),
        ]),
        RequestPath::MeterWires => findings.extend([
            wires(vehicle, snapshot, NodeId::Meter, "Meter"),
            gateway(snapshot, NodeId::Meter, ["can.MeterAcOn", "can.MeterBlowerOn"]),
        ]),
    }
    findings.extend([request(vehicle, snapshot), relay(snapshot), feed(snapshot), clutch(snapshot)]);
    findings
}

fn ignition(snapshot: &Snapshot) -> Finding {
    let (on, text) = match name(snapshot, "driver.ignition") {
        "" => (None, ""),
        "run" => (Some(true), "The ignition is on, and the engine is started."),
        "on" => (Some(true), "The ignition is on, but the engine is not started."),
        "acc" => (Some(false), "The ignition is at ACC."),
        _ => (Some(false), "The ignition is off."),
    };
    Finding::new("Ignition", NodeId::Plant, on, [text; 2])
}

/// The amp's own word, or else what its seat puts on CAN or on the wire.
fn from_amp(snapshot: &Snapshot, path: RequestPath, [own, on_can, on_wire]: [&str; 3]) -> Option<bool> {
    flag(snapshot, own).or(flag(snapshot, if path == RequestPath::AmpCan { on_can } else { on_wire }))
}

fn blower_on(snapshot: &Snapshot, path: RequestPath) -> Finding {
    let on = from_amp(snapshot, path, ["acamp.blower_on", "can.AmpBlowerOn", "pin.BlowerWireGround"]);
    let texts = ["A fan speed is selected.", "The A/C amp does not signal blower ON."];
    Finding::new("Blower ON", NodeId::Acamp, on, texts)
        .because("The fan is switched off.")
        .inside_ecu(snapshot)
}

fn ac_on(snapshot: &Snapshot, path: RequestPath) -> Finding {
    let on = from_amp(snapshot, path, ["acamp.ac_on", "can.AmpAcOn", "pin.AcWireGround"]);
    let cause = match name(snapshot, "acamp.off_reason") {
        "switched-off" => "The A/C is switched off.",
        "freeze-protection" => {
            "The A/C amp holds it off while the evaporator is cold enough, so that it cannot ice."
        }
        "intake-sensor" => "The A/C amp holds it off, as its intake sensor has failed.",
        "ambient-sensor" => "The A/C amp holds it off, as its ambient sensor has failed.",
        _ => "The A/C amp does not ask for cooling.",
    };
    let texts = ["The A/C amp asks for cooling.", "The A/C amp does not ask for cooling."];
    let finding = Finding::new("A/C ON", NodeId::Acamp, on, texts).because(cause);
    let finding =
        if path == RequestPath::AmpCan { finding.sent_as(snapshot, "can.AmpAcOn") } else { finding };
    finding.inside_ecu(snapshot)
}

fn wires(vehicle: &Vehicle, snapshot: &Snapshot, to: NodeId, pin_prefix: &str) -> Finding {
    let volts = |wire| snapshot.value(&format!("pin.{pin_prefix}{wire}Wire")).number();
    let (title, readings) = (to.title(), volts("Ac").zip(volts("Blower")));
    let on = readings.map(|(ac_v, blower_v)| ac_v.max(blower_v) < WIRE_ACTIVE_BELOW_V);
    let (ac_v, blower_v) = readings.unwrap_or_default();
    let (wire, idle_v) =
        if blower_v < WIRE_ACTIVE_BELOW_V { ("A/C ON", ac_v) } else { ("blower ON", blower_v) };
    let idle = format!("The {wire} wire is idle at the {title}, at {idle_v:.1} V");
    let suspect = match (&vehicle.pressure_switch, wire) {
        (Some(_), "A/C ON") => "the dual-pressure switch is open, or the circuit is broken",
        _ => "its circuit is broken",
    };
    let texts = [&format!("Both request wires are grounded at the {title}."), &format!("{idle}.")];
    Finding::new("Request wires", to, on, texts.map(String::as_str)).because(format!("{idle}: {suspect}."))
}

fn gateway(snapshot: &Snapshot, node: NodeId, [ac, blower]: [&str; 2]) -> Finding {
    let on = flag(snapshot, ac).zip(flag(snapshot, blower)).map(|(ac, blower)| ac && blower);
    let texts = ["carries", "does not carry"]
        .map(|verb| format!("The {}'s last frame {verb} both requests.", node.title()));
    Finding::new("Requests on CAN", node, on, [&texts[0], &texts[1]])
        .sent_as(snapshot, ac)
        .inside_ecu(snapshot)
}

fn request(vehicle: &Vehicle, snapshot: &Snapshot) -> Finding {
    let on = flag(snapshot, "ecm.compressor_request").or(flag(snapshot, "can.CompressorRequest"));
    let cause = match name(snapshot, "ecm.cut_reason") {
        "" | "none" => "The ECM does not receive A/C ON and blower ON.".to_owned(),
        reason => {
            let meaning = match reason {
                "high-pressure" | "low-pressure" => &pressure_cut(vehicle, snapshot, reason),
                "pressure-sensor" => "that sensor has failed",
                "cranking" => "the starter is turning",
                "engine-stopped" if name(snapshot, "driver.ignition") == "run" => "it reads no engine speed",
                "engine-stopped" => "the engine does not run",
                "overheating" => "the coolant is too hot",
                "high-load" => "the pedal is floored",
                _ => &format!("the engine turns at {} rpm", snapshot.value("ecm.engine_rpm")),
            };
            format!("The ECM cuts it ({reason}): {meaning}.")
        }
    };
    let texts = ["The ECM requests the compressor.", "The ECM does not request the compressor."];
    let is_for_oil = flag(snapshot, "ecm.oil_circulation") == Some(true);
    let texts =
        if is_for_oil { ["The ECM runs it for some seconds, to circulate oil.", texts[1]] } else { texts };
    Finding::new("Compressor request", NodeId::Ecm, on, texts)
        .because(cause)
        .sent_as(snapshot, "can.CompressorRequest")
        .inside_ecu(snapshot)
}

/// With the end of the cut, since hysteresis holds it at pressures that would not start it.
fn pressure_cut(vehicle: &Vehicle, snapshot: &Snapshot, reason: &str) -> String {
    let number = |name| snapshot.value(name).number().unwrap_or_default();
    let reading = format!("its sensor reads {:.2} MPa", number("ecm.pressure_mpa"));
    let Some(band) = &vehicle.ecm.pressure_cut else { return reading };
    let at_speed =
        vehicle.ecm.pressure_cut_at_speed.as_ref().filter(|it| number("ecm.engine_rpm") >= it.from_rpm);
    let end_mpa = match reason {
        "high-pressure" => at_speed.map_or(band.high_mpa, |it| it.high_mpa) - band.high_hysteresis_mpa,
        _ => band.low_mpa + band.low_hysteresis_mpa,
    };
    format!("{reading}, and the cut ends at {end_mpa:.2} MPa")
}

fn relay(snapshot: &Snapshot) -> Finding {
    let on = flag(snapshot, "ipdm.ac_relay").or(flag(snapshot, "pin.AcRelayCoil"));
    let cause = match flag(snapshot, "ipdm.compressor_request") {
        Some(true) => "The IPDM E/R holds the A/C relay open for a test.",
        _ => "The IPDM E/R does not receive the ECM's request.",
    };
    let texts = ["The IPDM E/R energises the A/C relay.", "The IPDM E/R does not energise the A/C relay."];
    Finding::new("A/C relay", NodeId::Ipdm, on, texts).because(cause).inside_ecu(snapshot)
}

fn feed(snapshot: &Snapshot) -> Finding {
    let volts = snapshot.value("pin.ClutchFeed").number();
    let reading = format!("The clutch terminal has {:.1} V", volts.unwrap_or_default());
    let on = volts.map(|volts| volts > CLUTCH_FED_ABOVE_V);
    Finding::new("Contacts and fuse", NodeId::Ipdm, on, [&format!("{reading}."); 2].map(String::as_str))
        .because(format!("{reading}: the relay's contacts or the fuse are open."))
}

fn clutch(snapshot: &Snapshot) -> Finding {
    let texts = ["The clutch is engaged.", "The clutch is open."];
    Finding::new("Clutch", NodeId::Plant, flag(snapshot, "plant.clutch"), texts)
        .because("The clutch does not engage: its wire or its coil is open, or it slips.")
}
