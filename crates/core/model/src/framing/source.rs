//! What a plain port can be joined to, and by which names.

use std::collections::HashMap;
use std::sync::LazyLock;

use acnet_can::{Bus, Message, Signal};
use acnet_signals::{MESSAGES, Sender};
use acnet_text::did_you_mean;

use crate::NodeId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantity {
    Signal(&'static Signal),
    /// Seconds since the message's last good frame.
    Age,
    /// Whether the message has timed out.
    Lost,
}

/// Something of a message.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Source {
    pub message: &'static Message,
    pub quantity: Quantity,
}

impl Source {
    pub fn all() -> impl Iterator<Item = Source> {
        let of_the_car = |it: &&Message| !it.signals.is_empty() && Sender::of(it) != Sender::Pacer;
        MESSAGES.iter().filter(of_the_car).flat_map(|message| {
            let quantities =
                message.signals.iter().map(Quantity::Signal).chain([Quantity::Age, Quantity::Lost]);
            quantities.map(move |quantity| Source { message, quantity })
        })
    }

    /// In any letter case. A signal needs no `can.` or `pin.`, and `_` may stand for the dot.
    pub fn find(typed: &str) -> Option<Source> {
        static BY_NAME: LazyLock<HashMap<String, Source>> = LazyLock::new(|| {
            let spellings = |source: Source| {
                let (family, name) = source.family_and_name();
                [source.name(), format!("{family}.{name}"), format!("{family}_{name}")]
                    .map(|spelling| (spelling.to_ascii_lowercase(), source))
            };
            Source::all().flat_map(spellings).collect()
        });
        BY_NAME.get(&typed.to_ascii_lowercase()).copied()
    }

    /// The end of an error message, with the nearest name that such a port could have.
    pub fn hint(typed: &str, is_input: bool, seat: NodeId) -> String {
        let possible = Source::all().filter(|it| it.objection(is_input, seat).is_none());
        did_you_mean(typed, Vec::from_iter(possible.map(Source::name)).iter().map(String::as_str))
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
    pub fn name(self) -> String {
        match (self.quantity, self.family_and_name()) {
            (Quantity::Signal(signal), _) => signal.name.to_owned(),
            (_, (family, name)) => format!("{family}.{name}"),
        }
    }

    /// Why a port of that direction cannot have it, if so.
    pub fn objection(self, is_input: bool, seat: NodeId) -> Option<&'static str> {
        match (is_input, self.quantity, seat.sends(self.message)) {
            (true, _, false) => None,
            (true, _, true) => Some("it is an input, and this seat sends that message itself"),
            (_, Quantity::Age | Quantity::Lost, _) => Some("it is an output, and that is only for inputs"),
            (_, _, false) => Some("it is an output, and this seat does not send that signal"),
            (_, Quantity::Signal(signal), true) if self.message.content().contains(signal) => None,
            _ => Some("acnet adds counters and checksums itself"),
        }
    }
}
