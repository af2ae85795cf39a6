//! What a plain port can be joined to, and by which names.

use acnet_can::{Bus, Message, Signal};
use acnet_model::NodeId;
use acnet_signals::{MESSAGES, Sender};

use super::model::{Causality, Kind, Variable};
use crate::native::Scalar;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Quantity {
    Signal(&'static Signal),
    /// Seconds since the message's last good frame.
    Age,
    /// Whether the message has timed out.
    Lost,
}

/// Something of a message.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Source {
    pub(crate) message: &'static Message,
    pub(crate) quantity: Quantity,
}

/// A port with its source. In both directions, the source is the port × `scale` + `offset`.
#[derive(Debug, Clone)]
pub(crate) struct Joint {
    pub(crate) port: String,
    pub(crate) reference: u32,
    pub(crate) scalar: Scalar,
    pub(crate) source: Source,
    pub(crate) scale: f64,
    pub(crate) offset: f64,
}

impl Source {
    pub(super) fn all() -> impl Iterator<Item = Source> {
        let of_the_car = |it: &&Message| !it.signals.is_empty() && Sender::of(it) != Sender::Pacer;
        MESSAGES.iter().filter(of_the_car).flat_map(|message| {
            let quantities =
                message.signals.iter().map(Quantity::Signal).chain([Quantity::Age, Quantity::Lost]);
            quantities.map(move |quantity| Source { message, quantity })
        })
    }

    pub(super) fn find(typed: &str) -> Option<Source> {
        Source::all().find(|source| {
            let (family, name) = source.family_and_name();
            let is_bare = matches!(source.quantity, Quantity::Signal(_)) && typed.eq_ignore_ascii_case(name);
            let is_it = |(first, rest): (&str, &str)| {
                first.eq_ignore_ascii_case(family) && rest.eq_ignore_ascii_case(name)
            };
            is_bare || typed.split_once(['.', '_']).is_some_and(is_it)
        })
    }

    fn family_and_name(self) -> (&'static str, &'static str) {
        match self.quantity {
            Quantity::Signal(signal) if self.message.bus == Bus::Vehicle => ("can", signal.name),
            Quantity::Signal(signal) => ("pin", signal.name),
            Quantity::Age => ("age", self.message.name),
            Quantity::Lost => ("lost", self.message.name),
        }
    }

    /// The shortest that finds it.
    pub(super) fn name(self) -> String {
        match (self.quantity, self.family_and_name()) {
            (Quantity::Signal(signal), _) => signal.name.to_owned(),
            (_, (family, name)) => format!("{family}.{name}"),
        }
    }

    /// Why a port of that direction cannot have it, if so.
    pub(super) fn objection(self, causality: Causality, seat: NodeId) -> Option<&'static str> {
        match (causality, self.quantity, seat.sends(self.message)) {
            (Causality::Input, _, false) => None,
            (Causality::Input, _, true) => Some("it is an input, and this seat sends that message itself"),
            (_, Quantity::Age | Quantity::Lost, _) => Some("it is an output, and that is only for inputs"),
            (_, _, false) => Some("it is an output, and this seat does not send that signal"),
            (_, Quantity::Signal(signal), true) if self.message.content().contains(signal) => None,
            _ => Some("acnet adds counters and checksums itself"),
        }
    }
}

impl Joint {
    /// With no scale or offset.
    pub(super) fn new(port: &Variable, source: Source, seat: NodeId) -> Result<Joint, String> {
        let refuse = |cause| format!("`{}` cannot join {}: {cause}", port.name, source.name());
        let Kind::Scalar(scalar) = port.kind else {
            return Err(refuse("a port must be one number, Boolean or enumeration, with no clock"));
        };
        if let Some(cause) = source.objection(port.causality, seat) {
            return Err(refuse(cause));
        }
        Ok(Joint {
            port: port.name.clone(),
            reference: port.reference,
            scalar,
            source,
            scale: 1.0,
            offset: 0.0,
        })
    }
}
