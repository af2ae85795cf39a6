//! The parameters of faults: what each takes, and reading what the user gave.

use acnet_can::{Bus, Message, Signal};
use acnet_control::Millis;
use acnet_signals::Door;
use acnet_text::did_you_mean;
use acnet_vehicle::{Equipment, Vehicle};

use super::{FaultSpec, LeakPlace};
use crate::{NodeId, Refusal, SeatSpec, ValueSpec};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ParamKind {
    Number {
        min: f64,
        max: f64,
        whole: bool,
    },
    /// A span of simulated time, such as `500ms`.
    Time {
        min: Millis,
        max: Millis,
    },
    /// A door, a side, a place, a message or a signal: one of [`Param::choices`].
    Door,
    Side,
    LeakPlace,
    Message,
    Signal,
    /// A value of the chosen signal.
    SignalValue,
    /// Any whole number from 0.
    Seed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Param {
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: ParamKind,
    /// Where there is none, `doc` says what leaving it out means.
    pub default: Option<&'static str>,
}

const YEAR: Millis = Millis(365 * 24 * 3_600_000);

pub(super) const DURATION: Param = Param {
    name: "duration",
    doc: "How long the fault lasts, in simulated time; without it, until cleared.",
    kind: ParamKind::Time { min: Millis(1), max: YEAR },
    default: None,
};
pub(super) const INTERMITTENT: Param = Param::number(
    "intermittent",
    [0.0, 1.0],
    "1",
    "The share of the time that the fault is on, drawn anew every 500 ms.",
);
const SEED: Param =
    Param { name: "seed", doc: "The seed of those draws.", kind: ParamKind::Seed, default: Some("0") };

/// The parameters that every fault takes.
pub const COMMON_PARAMS: &[Param] = &[DURATION, INTERMITTENT, SEED];

impl Param {
    pub(super) const fn number(
        name: &'static str,
        [min, max]: [f64; 2],
        default: &'static str,
        doc: &'static str,
    ) -> Param {
        Param { name, doc, kind: ParamKind::Number { min, max, whole: false }, default: Some(default) }
    }

    /// The least and the greatest, for a number.
    pub fn range(&self) -> Option<[f64; 2]> {
        match self.kind {
            ParamKind::Number { min, max, .. } => Some([min, max]),
            _ => None,
        }
    }

    /// The names that it takes on this node and vehicle; empty for a number or a time.
    pub fn choices(&self, node: NodeId, vehicle: &Vehicle) -> Vec<&'static str> {
        match self.kind {
            ParamKind::Door => vehicle.wiring.doors().map(Door::name).collect(),
            ParamKind::Side => ["driver", "passenger"][..vehicle.wiring.sun_sensors].to_vec(),
            ParamKind::LeakPlace => LeakPlace::NAMES.to_vec(),
            ParamKind::Message => messages(node, vehicle).iter().map(|message| message.name).collect(),
            ParamKind::Signal => signals(node, vehicle).map(|(_, signal)| signal.name).collect(),
            _ => Vec::new(),
        }
    }
}

pub(super) fn messages(node: NodeId, vehicle: &Vehicle) -> Vec<&'static Message> {
    SeatSpec::of(node, vehicle).sends_on(Bus::Vehicle).collect()
}

/// The node's signals on the vehicle bus, without counters and checksums.
pub(super) fn signals(
    node: NodeId,
    vehicle: &Vehicle,
) -> impl Iterator<Item = (&'static Message, &'static Signal)> + use<> {
    messages(node, vehicle)
        .into_iter()
        .flat_map(|message| message.content().iter().map(move |signal| (message, signal)))
}

/// What the user gave for one fault.
pub(super) struct Given<'a> {
    pub(super) vehicle: &'a Vehicle,
    pub(super) node: NodeId,
    fault: &'static str,
    params: Vec<(&'static str, String)>,
}

impl<'a> Given<'a> {
    pub(super) fn new(
        vehicle: &'a Vehicle,
        node: NodeId,
        spec: &FaultSpec,
        typed: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Given<'a>, Refusal> {
        let names: Vec<_> = spec.all_params().map(|param| param.name).collect();
        let mut given = Given { vehicle, node, fault: spec.name, params: Vec::new() };
        for (key, text) in typed {
            let key = key.as_ref().trim();
            let Some(&name) = names.iter().find(|name| name.eq_ignore_ascii_case(key)) else {
                let hint = did_you_mean(key, names.iter().copied());
                return Err(
                    given.bad(format!("there is no parameter `{key}`{hint} It takes {}", names.join(", ")))
                );
            };
            if given.params.iter().any(|(known, _)| *known == name) {
                return Err(given.bad(format!("{name} is given twice")));
            }
            given.params.push((name, text.as_ref().trim().to_owned()));
        }
        Ok(given)
    }

    pub(super) fn into_params(self) -> Vec<(&'static str, String)> {
        self.params
    }

    pub(super) fn bad(&self, cause: impl std::fmt::Display) -> Refusal {
        Refusal::Invalid(format!("{}: {cause}", self.fault))
    }

    /// Refuses the fault, for the reason given, unless `applies`.
    pub(super) fn require(&self, applies: bool, otherwise: &str) -> Result<(), Refusal> {
        let (fault, vehicle) = (self.fault, self.vehicle.source());
        let refusal = || Refusal::NotFitted(format!("{fault} does not apply to {vehicle}: {otherwise}"));
        applies.then_some(()).ok_or_else(refusal)
    }

    /// The same, unless the vehicle has that equipment.
    pub(super) fn needs(&self, equipment: Equipment, otherwise: &str) -> Result<(), Refusal> {
        self.require(self.vehicle.has(equipment), otherwise)
    }

    pub(super) fn text(&self, param: &Param) -> Option<&str> {
        let typed = self.params.iter().find(|(name, _)| *name == param.name);
        typed.map(|(_, text)| text.as_str()).or(param.default)
    }

    pub(super) fn number_if_any(&self, param: &Param) -> Result<Option<f64>, Refusal> {
        let (ParamKind::Number { min, max, whole }, Some(text)) = (param.kind, self.text(param)) else {
            return Ok(None);
        };
        let spec = ValueSpec::number(param.name, "", [min, max], usize::from(!whole), "");
        spec.parse(text).map(|value| value.number()).map_err(|cause| self.bad(cause))
    }

    /// For a parameter that has a default.
    pub(super) fn number(&self, param: &Param) -> Result<f64, Refusal> {
        Ok(self.number_if_any(param)?.unwrap_or_default())
    }

    pub(super) fn time_if_any(&self, param: &Param) -> Result<Option<Millis>, Refusal> {
        let (ParamKind::Time { min, max }, Some(text)) = (param.kind, self.text(param)) else {
            return Ok(None);
        };
        let name = param.name;
        match text.parse::<Millis>() {
            Ok(time) if (min..=max).contains(&time) => Ok(Some(time)),
            Ok(_) if max == YEAR => Err(self.bad(format!("{name} goes from {min} to a year, not {text}"))),
            Ok(_) => Err(self.bad(format!("{name} goes from {min} to {max}, not {text}"))),
            Err(cause) => Err(self.bad(format!("{name}: {cause}"))),
        }
    }

    /// For a parameter that has a default.
    pub(super) fn time(&self, param: &Param) -> Result<Millis, Refusal> {
        Ok(self.time_if_any(param)?.unwrap_or_default())
    }

    pub(super) fn seed(&self) -> Result<u64, Refusal> {
        let text = self.text(&SEED).unwrap_or_default();
        text.parse().map_err(|_| self.bad(format!("seed is a whole number from 0, not `{text}`")))
    }

    /// The place of the given name among [`Param::choices`].
    pub(super) fn choice(&self, param: &Param) -> Result<Option<usize>, Refusal> {
        let Some(text) = self.text(param) else { return Ok(None) };
        let choices = param.choices(self.node, self.vehicle);
        choices.iter().position(|name| name.eq_ignore_ascii_case(text)).map(Some).ok_or_else(|| {
            let (node, vehicle, what) = (self.node, self.vehicle.source(), param.name);
            let hint = did_you_mean(text, choices.iter().copied());
            self.bad(format!(
                "{node} of {vehicle} has no {what} `{text}`{hint} It has {}",
                choices.join(", ")
            ))
        })
    }
}
