//! The faults that every seat has: loss of power, and those of its frames on the vehicle bus.

use acnet_can::{Message, Signal};
use acnet_control::Millis;
use acnet_signals::can;

use super::params::{Given, messages, signals};
use super::{Effect, FaultSpec, NetworkEffect, Param, ParamKind};
use crate::{Refusal, ValueSpec};

const MESSAGE: Param = Param {
    name: "message",
    doc: "One of the ECU's messages, by DBC name or hex ID; without it, all that the fault can reach.",
    kind: ParamKind::Message,
    default: None,
};
const DELAY: Param = Param {
    name: "delay",
    doc: "How late each frame is.",
    kind: ParamKind::Time { min: Millis(1), max: Millis(10_000) },
    default: Some("500ms"),
};
const FACTOR: Param = Param::number("factor", [0.1, 1000.0], "5", "The period is this many times its own.");
const LENGTH: Param = Param {
    name: "length",
    doc: "Data bytes; without it, one too few.",
    kind: ParamKind::Number { min: 0.0, max: 8.0, whole: true },
    default: None,
};
const SIGNAL: Param = Param {
    name: "signal",
    doc: "One of the ECU's signals, by DBC name; without it, the message's first, or the ECU's main one.",
    kind: ParamKind::Signal,
    default: None,
};
const VALUE: Param = Param {
    name: "value",
    doc: "What the signal sticks at, in its own unit; without it, the value that it has.",
    kind: ParamKind::SignalValue,
    default: None,
};
const EVERY: Param = Param {
    name: "every",
    doc: "The time between the extra frames.",
    kind: ParamKind::Time { min: Millis(1), max: Millis(1000) },
    default: Some("1ms"),
};

pub(super) const EVERY_SEAT: &[FaultSpec] = &[
    FaultSpec {
        name: "power-loss",
        doc: "The ECU has no supply: its outputs drop, and it starts afresh afterwards, with its codes.",
        params: &[],
        build: |_| Ok(Effect::PowerLoss),
    },
    FaultSpec {
        name: "bus-off",
        doc: "The ECU neither sends nor hears anything on the vehicle bus.",
        params: &[],
        build: |_| Ok(Effect::Network(None, NetworkEffect::BusOff)),
    },
    FaultSpec {
        name: "message-drop",
        doc: "Its frames are lost.",
        params: &[MESSAGE],
        build: |given| Ok(Effect::Network(message(given)?, NetworkEffect::Drop)),
    },
    FaultSpec {
        name: "message-delay",
        doc: "Its frames come late, in order.",
        params: &[MESSAGE, DELAY],
        build: |given| Ok(Effect::Network(message(given)?, NetworkEffect::Delay(given.time(&DELAY)?))),
    },
    FaultSpec {
        name: "message-period",
        doc: "Its frames come at the wrong rate.",
        params: &[MESSAGE, FACTOR],
        build: |given| Ok(Effect::Network(message(given)?, NetworkEffect::Period(given.number(&FACTOR)?))),
    },
    FaultSpec {
        name: "wrong-length",
        doc: "Its frames have the wrong number of bytes.",
        params: &[MESSAGE, LENGTH],
        build: wrong_length,
    },
    FaultSpec {
        name: "signal-stuck",
        doc: "A signal stops following its source, in frames that are otherwise valid.",
        params: &[MESSAGE, SIGNAL, VALUE],
        build: signal_stuck,
    },
    FaultSpec {
        name: "bad-counter",
        doc: "The rolling counter stands still.",
        params: &[MESSAGE],
        build: |given| Ok(Effect::Network(protected(given, "counter")?, NetworkEffect::BadCounter)),
    },
    FaultSpec {
        name: "bad-checksum",
        doc: "The checksum is wrong.",
        params: &[MESSAGE],
        build: |given| Ok(Effect::Network(protected(given, "checksum")?, NetworkEffect::BadChecksum)),
    },
    FaultSpec {
        name: "babble",
        doc: "The ECU floods the bus with one of its messages, by default the one of lowest ID.",
        params: &[MESSAGE, EVERY],
        build: |given| {
            let message = message(given)?.or(messages(given.node, given.vehicle).first().copied());
            Ok(Effect::Network(message, NetworkEffect::Babble(given.time(&EVERY)?)))
        },
    },
];

fn message(given: &Given) -> Result<Option<&'static Message>, Refusal> {
    let own = messages(given.node, given.vehicle);
    let hex = given.text(&MESSAGE).map(str::to_ascii_lowercase);
    let id = hex.and_then(|text| u32::from_str_radix(text.trim_start_matches("0x"), 16).ok());
    match own.iter().find(|message| Some(message.id.raw()) == id) {
        Some(message) => Ok(Some(message)),
        None => Ok(given.choice(&MESSAGE)?.map(|place| own[place])),
    }
}

/// The given message, or all of the ECU's.
fn reached(given: &Given, aim: Option<&'static Message>) -> Vec<&'static Message> {
    aim.map_or_else(|| messages(given.node, given.vehicle), |message| vec![message])
}

fn protected(given: &Given, field: &str) -> Result<Option<&'static Message>, Refusal> {
    let aim = message(given)?;
    let reason = match aim {
        Some(message) => format!("{} has no {field}", message.name),
        None => format!("no frame of its {} has a {field}", given.node.title()),
    };
    given.require(reached(given, aim).iter().any(|message| message.protected), &reason)?;
    Ok(aim)
}

fn wrong_length(given: &Given) -> Result<Effect, Refusal> {
    let aim = message(given)?;
    let length = given.number_if_any(&LENGTH)?.map(|bytes| bytes as usize);
    match reached(given, aim).iter().find(|message| Some(message.len) == length) {
        Some(message) => Err(given.bad(format!("{} is the right length of {}", message.len, message.name))),
        None => Ok(Effect::Network(aim, NetworkEffect::Length(length))),
    }
}

/// What sticks when no signal is named. An ECU that sends none of these has its first stuck.
const MAIN_SIGNALS: &[&Signal] = &[
    can::AmpClimate::ECV_DUTY,
    can::EcmClimate::REFRIGERANT_PRESSURE,
    can::BodyRequests::AC_ON,
    can::PowerStatus::AC_RELAY,
    can::MeterSpeed::VEHICLE_SPEED,
];

fn signal_stuck(given: &Given) -> Result<Effect, Refusal> {
    let aim = message(given)?;
    let chosen = given.choice(&SIGNAL)?;
    let own = || signals(given.node, given.vehicle);
    let main_signal = own().map(|(_, signal)| signal).find(|signal| MAIN_SIGNALS.contains(signal));
    let is_main = |signal: &Signal| main_signal.is_none_or(|main| main == signal);
    let found = own().enumerate().find(|(place, (message, signal))| {
        let is_named = chosen.map_or(aim.is_some() || is_main(signal), |chosen| chosen == *place);
        is_named && aim.is_none_or(|aim| aim == *message)
    });
    let Some((_, (message, signal))) = found else {
        let [message, signal] = [&MESSAGE, &SIGNAL].map(|param| given.text(param).unwrap_or_default());
        return Err(given.bad(format!("{signal} is no signal of {message}")));
    };
    let raw = given
        .text(&VALUE)
        .map(|text| ValueSpec::parse_raw(signal, text))
        .transpose()
        .map_err(|it| given.bad(it))?;
    Ok(Effect::Network(Some(message), NetworkEffect::Stuck(signal, raw)))
}
