//! What a snapshot shows of each link. An ECU speaks for itself; an empty seat is judged by its frames and pins.

use acnet_can::Signal;
use acnet_catalog::{CutReason, KNOWN, Key, OffReason, signal_value};
use acnet_model::{NodeId, Value, ValueId};
use acnet_signals::Ignition;
use acnet_signals::can::{AmpClimate, BodyRequests, EngineRequests, MeterRequests};
use acnet_signals::pins::{AmpOutputs, BcmInputs, EcmWires, IpdmInputs, IpdmOutputs, MeterInputs};
use acnet_signals::sensors::is_active;
use acnet_vehicle::{RequestPath, Vehicle};

use crate::{Presence, Snapshot};

/// The clutch terminal has the battery's voltage, or none. No ECU judges it.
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
    fn sent_as(self, snapshot: &Snapshot, signal: &Signal) -> Finding {
        let are_both_running =
            [self.node, NodeId::Plant].iter().all(|&node| snapshot.presence(node) == Presence::Running);
        if !are_both_running || self.on == Some(false) || *seen(snapshot, signal) != Value::Unknown {
            return self;
        }
        let silence = format!("The {} runs, but its frame is not on the bus.", self.node.title());
        Finding { on: Some(false), when_idle: silence.clone(), ..self.because(silence) }
    }

    /// For a link that runs through these connectors.
    fn through(self, snapshot: &Snapshot, connectors: &[&str]) -> Finding {
        let Some(connector) = connectors.iter().find(|it| is_unplugged(snapshot, it)) else { return self };
        let cause = format!("The connector `{connector}` is unplugged.");
        Finding { on: Some(false), when_idle: cause.clone(), ..self.because(cause) }
    }

    /// For a link inside an ECU, which does nothing while it is dead, unpowered or cut off.
    fn inside_ecu(self, snapshot: &Snapshot) -> Finding {
        let title = self.node.title();
        let cause = match snapshot.presence(self.node) {
            Presence::Running if snapshot.is_unpowered(self.node) => {
                format!("The {title} has no power.")
            }
            _ if is_unplugged(snapshot, self.node.name()) => format!("The {title} is unplugged."),
            Presence::Running if misses_the_key(snapshot, self.node) => {
                format!("The {title} sees the ignition off: its ignition wire is open.")
            }
            Presence::Running => match snapshot.state(self.node).and_then(|state| state.not_ready.as_ref()) {
                Some(reason) => format!("The {title} runs, but {reason}."),
                None => return self,
            },
            Presence::EmptySeat | Presence::StandIn if self.on.is_some() => {
                let cause = format!("{} Its seat is left to another program.", self.when_idle);
                return self.because(cause);
            }
            Presence::EmptySeat => format!("The {title}'s seat is empty, and no stand-in is heard."),
            Presence::StandIn => format!("The {title}'s stand-in is not heard."),
            Presence::Dead => format!("The {title} is not running."),
        };
        Finding { on: Some(false), when_idle: cause.clone(), ..self.because(cause) }
    }
}

fn is_unplugged(snapshot: &Snapshot, connector: &str) -> bool {
    matches!(snapshot.value(KNOWN.unplugged), Value::List(names) if names.iter().any(|it| it == connector))
}

fn misses_the_key(snapshot: &Snapshot, node: NodeId) -> bool {
    let pin = node.ecu().and_then(|ecu| seen(snapshot, ecu.ignition.1).name()).and_then(Ignition::named);
    matches!(key(snapshot), Some(Key::On | Key::Run)) && pin == Some(Ignition::Off)
}

/// A signal, as last seen on its bus.
fn seen<'a>(snapshot: &'a Snapshot, signal: &Signal) -> &'a Value {
    snapshot.value(signal_value(signal))
}

/// An ECU's own word, or else what its seat sends.
fn told_or_seen(snapshot: &Snapshot, own: ValueId, signal: &Signal) -> Option<bool> {
    snapshot.value(own).is_on().or(seen(snapshot, signal).is_on())
}

fn key(snapshot: &Snapshot) -> Option<Key> {
    Key::named(snapshot.value(KNOWN.key).name()?)
}

pub(super) fn along_the_path(vehicle: &Vehicle, snapshot: &Snapshot) -> Vec<Finding> {
    let path = vehicle.wiring.request_path;
    let mut findings = vec![ignition(snapshot), blower_on(snapshot, path), ac_on(snapshot, path)];
    let wires = |to, pins| wires(vehicle, snapshot, to, pins);
    match path {
        RequestPath::AmpCan => {}
        RequestPath::EcmWires => {
            findings.push(wires(NodeId::Ecm, [EcmWires::ECM_AC_WIRE, EcmWires::ECM_BLOWER_WIRE]))
        }
        RequestPath::BcmWires => findings.extend([
            wires(NodeId::Bcm, [BcmInputs::BCM_AC_WIRE, BcmInputs::BCM_BLOWER_WIRE]),
            gateway(snapshot, NodeId::Bcm, [BodyRequests::AC_ON, BodyRequests::BLOWER_ON]),
        ]),
        RequestPath::MeterWires => findings.extend([
            wires(NodeId::Meter, [MeterInputs::METER_AC_WIRE, MeterInputs::METER_BLOWER_WIRE]),
            gateway(snapshot, NodeId::Meter, [MeterRequests::METER_AC_ON, MeterRequests::METER_BLOWER_ON]),
        ]),
    }
    findings.extend([request(vehicle, snapshot), relay(snapshot), feed(snapshot), clutch(snapshot)]);
    findings
}

fn ignition(snapshot: &Snapshot) -> Finding {
    let (on, text) = match key(snapshot) {
        None => (None, ""),
        Some(Key::Run) => (Some(true), "The ignition is on, and the engine is started."),
        Some(Key::On) => (Some(true), "The ignition is on, but the engine is not started."),
        Some(Key::Acc) => (Some(false), "The ignition is at ACC."),
        Some(Key::Off) => (Some(false), "The ignition is off."),
    };
    Finding::new("Ignition", NodeId::Plant, on, [text; 2])
}

fn blower_on(snapshot: &Snapshot, path: RequestPath) -> Finding {
    let signal =
        if path == RequestPath::AmpCan { AmpClimate::AMP_BLOWER_ON } else { AmpOutputs::BLOWER_WIRE_GROUND };
    let texts = ["A fan speed is selected.", "The A/C amp does not signal blower ON."];
    Finding::new("Blower ON", NodeId::Acamp, told_or_seen(snapshot, KNOWN.amp_blower_on, signal), texts)
        .because("The fan is switched off.")
        .inside_ecu(snapshot)
}

fn ac_on(snapshot: &Snapshot, path: RequestPath) -> Finding {
    let is_by_can = path == RequestPath::AmpCan;
    let signal = if is_by_can { AmpClimate::AMP_AC_ON } else { AmpOutputs::AC_WIRE_GROUND };
    let texts = ["The A/C amp asks for cooling.", "The A/C amp does not ask for cooling."];
    let cause = match snapshot.value(KNOWN.off_reason).name().and_then(OffReason::named) {
        Some(OffReason::SwitchedOff) => "The A/C is switched off.",
        Some(OffReason::FreezeProtection) => {
            "The A/C amp holds it off while the evaporator is cold enough, so that it cannot ice."
        }
        Some(OffReason::IntakeSensor) => "The A/C amp holds it off, as its intake sensor has failed.",
        Some(OffReason::AmbientSensor) => "The A/C amp holds it off, as its ambient sensor has failed.",
        Some(OffReason::None | OffReason::IgnitionOff | OffReason::BlowerOff) | None => texts[1],
    };
    let on = told_or_seen(snapshot, KNOWN.amp_ac_on, signal);
    let finding = Finding::new("A/C ON", NodeId::Acamp, on, texts).because(cause);
    if is_by_can { finding.sent_as(snapshot, signal) } else { finding }.inside_ecu(snapshot)
}

fn wires(vehicle: &Vehicle, snapshot: &Snapshot, to: NodeId, [ac, blower]: [&Signal; 2]) -> Finding {
    let (title, readings) = (to.title(), seen(snapshot, ac).number().zip(seen(snapshot, blower).number()));
    let on = readings.map(|(ac_v, blower_v)| is_active(ac_v) && is_active(blower_v));
    let (ac_v, blower_v) = readings.unwrap_or_default();
    let is_the_ac_wire = is_active(blower_v);
    let (wire, idle_v) = if is_the_ac_wire { ("A/C ON", ac_v) } else { ("blower ON", blower_v) };
    let idle = format!("The {title} reads the {wire} wire as idle, at {idle_v:.1} V");
    let suspect = match vehicle.pressure_switch {
        Some(_) if is_the_ac_wire => "the dual-pressure switch is open, the circuit is broken",
        _ => "its circuit is broken",
    };
    let texts = [&format!("Both request wires are grounded at the {title}."), &format!("{idle}.")];
    Finding::new("Request wires", to, on, texts.map(String::as_str))
        .because(format!("{idle}: {suspect}, or that input has failed."))
        .through(snapshot, &[to.name(), "pressure-switch"])
}

fn gateway(snapshot: &Snapshot, node: NodeId, [ac, blower]: [&Signal; 2]) -> Finding {
    let on = seen(snapshot, ac).is_on().zip(seen(snapshot, blower).is_on()).map(|(ac, blower)| ac && blower);
    let texts = ["carries", "does not carry"]
        .map(|verb| format!("The {}'s last frame {verb} both requests.", node.title()));
    Finding::new("Requests on CAN", node, on, [&texts[0], &texts[1]])
        .sent_as(snapshot, ac)
        .inside_ecu(snapshot)
}

fn request(vehicle: &Vehicle, snapshot: &Snapshot) -> Finding {
    let on = told_or_seen(snapshot, KNOWN.ecm_request, EngineRequests::COMPRESSOR_REQUEST);
    let reason =
        snapshot.value(KNOWN.cut_reason).name().and_then(CutReason::named).unwrap_or(CutReason::None);
    let cause = match meaning(reason, vehicle, snapshot) {
        Some(meaning) => format!("The ECM cuts it ({}): {meaning}.", reason.name()),
        None => "The ECM does not receive A/C ON and blower ON.".to_owned(),
    };
    let when_on = match snapshot.value(KNOWN.oil_circulation).is_on() {
        Some(true) => "The ECM runs it for some seconds, to circulate oil.",
        _ => "The ECM requests the compressor.",
    };
    Finding::new("Compressor request", NodeId::Ecm, on, [when_on, "The ECM does not request the compressor."])
        .because(cause)
        .sent_as(snapshot, EngineRequests::COMPRESSOR_REQUEST)
        .inside_ecu(snapshot)
}

fn meaning(reason: CutReason, vehicle: &Vehicle, snapshot: &Snapshot) -> Option<String> {
    let text = match reason {
        CutReason::None => return None,
        CutReason::HighPressure | CutReason::LowPressure => &pressure_cut(reason, vehicle, snapshot),
        CutReason::PressureSensor => "that sensor has failed",
        CutReason::Cranking => "the starter is turning",
        CutReason::EngineStopped if key(snapshot) == Some(Key::Run) => "it reads no engine speed",
        CutReason::EngineStopped => "the engine does not run",
        CutReason::Overheating => "the coolant is too hot",
        CutReason::HighLoad => "the pedal is floored",
        CutReason::HighRpm | CutReason::LowRpm => {
            &format!("the engine turns at {} rpm", snapshot.value(KNOWN.ecm_engine_rpm))
        }
    };
    Some(text.to_owned())
}

/// With the end of the cut, since hysteresis holds it at pressures that would not start it.
fn pressure_cut(reason: CutReason, vehicle: &Vehicle, snapshot: &Snapshot) -> String {
    let number = |id| snapshot.value(id).number().unwrap_or_default();
    let reading = format!("its sensor reads {:.2} MPa", number(KNOWN.ecm_pressure_mpa));
    let Some(band) = &vehicle.ecm.pressure_cut else { return reading };
    let end_mpa = match reason {
        CutReason::LowPressure => band.low_cut_ends_mpa(),
        _ => band.high_cut_ends_mpa(vehicle.ecm.high_limit_mpa(band, number(KNOWN.ecm_engine_rpm))),
    };
    format!("{reading}, and the cut ends at {end_mpa:.2} MPa")
}

fn relay(snapshot: &Snapshot) -> Finding {
    let on = told_or_seen(snapshot, KNOWN.ac_relay, IpdmOutputs::AC_RELAY_COIL);
    let cause = match snapshot.value(KNOWN.ipdm_request).is_on() {
        Some(true) => "The IPDM E/R holds the A/C relay open for a test.",
        _ => "The IPDM E/R does not receive the ECM's request.",
    };
    let texts = ["The IPDM E/R energises the A/C relay.", "The IPDM E/R does not energise the A/C relay."];
    Finding::new("A/C relay", NodeId::Ipdm, on, texts).because(cause).inside_ecu(snapshot)
}

fn feed(snapshot: &Snapshot) -> Finding {
    let volts = seen(snapshot, IpdmInputs::CLUTCH_FEED).number();
    let reading = format!("The clutch terminal has {:.1} V", volts.unwrap_or_default());
    let on = volts.map(|volts| volts > CLUTCH_FED_ABOVE_V);
    let source = match snapshot.value(KNOWN.clutch_jumper).is_on() {
        Some(true) if on == Some(true) => ", which may come from the jumper lead",
        _ => "",
    };
    Finding::new(
        "Contacts and fuse",
        NodeId::Ipdm,
        on,
        [&format!("{reading}{source}."); 2].map(String::as_str),
    )
    .because(format!("{reading}: the relay's contacts or the fuse are open."))
    .through(snapshot, &["ac-fuse", "ac-relay"])
}

fn clutch(snapshot: &Snapshot) -> Finding {
    let texts = ["The clutch is engaged.", "The clutch is open."];
    let cause = match snapshot.value(KNOWN.clutch_powered).is_on() {
        Some(true) => "its coil has the voltage, so the clutch itself has failed",
        _ if is_unplugged(snapshot, "compressor") => "it is unplugged",
        _ => {
            "too little voltage reaches it; its wire or ground is broken or corroded, or the battery is weak"
        }
    };
    Finding::new("Clutch", NodeId::Plant, snapshot.value(KNOWN.clutch).is_on(), texts)
        .because(format!("The clutch does not engage: {cause}."))
}
