//! A message as its file has it, and how that becomes one that can be relied on.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use acnet_can::{FdFlags, Id, MAX_FD_BYTES};
use acnet_control::Millis;
use acnet_text::printable;
use can_dbc::{AttributeValue, ByteOrder, MultiplexIndicator, NumericValue, ValDescription, ValueType};

use crate::bits::Field;
use crate::oddities::{Oddities, Oddity};
use crate::signal::{Coding, Scale, Switch};
use crate::{Message, Signal};

const EXTENDED_FLAG: u64 = 1 << 31;
/// Vector's tools keep the signals that are in no message here.
const HOLDER: &str = "VECTOR__INDEPENDENT_SIG_MSG";
const NOBODY: &str = "Vector__XXX";
/// Of `VFrameFormat`, where it is a plain number.
const FD_FORMATS: RangeInclusive<f64> = 14.0..=15.0;
/// Real files nest two or three.
const MOST_NESTED_SWITCHES: usize = 8;

pub(crate) type Attributes = HashMap<String, AttributeValue>;

pub(crate) fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn number(attributes: &Attributes, name: &str) -> Option<f64> {
    match attributes.get(name)? {
        AttributeValue::Uint(number) => Some(*number as f64),
        AttributeValue::Int(number) => Some(*number as f64),
        AttributeValue::Double(number) => Some(*number),
        AttributeValue::String(text) => text.trim().parse().ok(),
    }
}

fn text<'a>(attributes: &'a Attributes, name: &str) -> Option<&'a str> {
    if let Some(AttributeValue::String(text)) = attributes.get(name) { Some(text) } else { None }
}

fn long_name(attributes: &Attributes, attribute: &str, short: &str) -> String {
    text(attributes, attribute).filter(|name| is_identifier(name)).unwrap_or(short).to_owned()
}

fn for_people(quoted: &str) -> String {
    printable(&quoted.replace("\\\"", "\""))
}

pub(crate) struct MessageDraft {
    pub(crate) line: usize,
    /// Its ID as written, with the flag of an extended one.
    number: u64,
    name: String,
    len: u64,
    pub(crate) senders: Vec<String>,
    pub(crate) attributes: Attributes,
    pub(crate) signals: Vec<SignalDraft>,
}

pub(crate) struct SignalDraft {
    line: usize,
    written: can_dbc::Signal,
    pub(crate) comment: String,
    pub(crate) attributes: Attributes,
    pub(crate) names: Vec<ValDescription>,
    pub(crate) is_float: bool,
    /// If `SG_MUL_VAL_` names one.
    pub(crate) switch_name: Option<String>,
    pub(crate) switch_values: Vec<RangeInclusive<u64>>,
}

impl MessageDraft {
    pub(crate) fn new(line: usize, number: u64, written: can_dbc::Message) -> MessageDraft {
        let (name, len, senders) = (written.name, written.size, Vec::from_iter(written.transmitter));
        MessageDraft { line, number, name, len, senders, attributes: Attributes::new(), signals: Vec::new() }
    }

    pub(crate) fn signal(&mut self, name: &str) -> Option<&mut SignalDraft> {
        self.signals.iter_mut().find(|it| it.written.name == name)
    }

    /// Gives it the names that its numbered `choices` stand for, and the defaults of what it lacks.
    pub(crate) fn resolve_attributes(
        &mut self,
        defaults: &Attributes,
        choices: &HashMap<String, Vec<String>>,
    ) {
        for (name, value) in &mut self.attributes {
            if let AttributeValue::Uint(place) = *value
                && let Some(choice) = choices.get(name).and_then(|it| it.get(place as usize))
            {
                *value = AttributeValue::String(choice.clone());
            }
        }
        for (name, default) in defaults {
            self.attributes.entry(name.clone()).or_insert_with(|| default.clone());
        }
    }

    pub(crate) fn finish(self, oddities: &mut Oddities) -> Option<Message> {
        let name = long_name(&self.attributes, "SystemMessageLongSymbol", &self.name);
        let (id, fd) = self.frame_format(&name, oddities)?;
        let mut senders = self.senders.clone();
        senders.retain(|sender| sender != NOBODY);
        senders.dedup();
        // So a restbus can still name them.
        senders.extend(senders.is_empty().then(|| NOBODY.to_owned()));
        let cycle_ms = number(&self.attributes, "GenMsgCycleTime").filter(|&ms| ms > 0.0);
        let cycle_time = cycle_ms.map(|ms| Millis((ms.round() as u64).clamp(1, u32::MAX.into())));
        let mut message =
            Message { id, name, len: self.len as usize, senders, cycle_time, fd, signals: Vec::new() };
        let default_start = number(&self.attributes, "GenSigStartValue");
        let mut drafts = Vec::new();
        for draft in &self.signals {
            let Some(signal) = draft.finish(&message, default_start, oddities) else { continue };
            message.signals.push(signal);
            drafts.push(draft);
        }
        join_switches(&mut message, &drafts, oddities);
        note_overlap(&message, &drafts, oddities);
        Some(message)
    }

    /// Its ID, and its flags if it is CAN FD. `None` if no frame can be this message.
    fn frame_format(&self, name: &str, oddities: &mut Oddities) -> Option<(Id, Option<FdFlags>)> {
        let mut note = |kind, text: String| oddities.note(kind, self.line, format!("{name} {text}"));
        let (raw, len) = (self.number & !EXTENDED_FLAG, self.len);
        if name == HOLDER {
            note(Oddity::Holder, "holds the signals that are in no message, and is left out".to_owned());
            return None;
        }
        let Some(extended) = u32::try_from(raw).ok().and_then(Id::extended) else {
            note(Oddity::ImpossibleMessage, format!("has the ID {raw:X} of over 29 bits, and is left out"));
            return None;
        };
        if len > MAX_FD_BYTES as u64 {
            note(
                Oddity::ImpossibleMessage,
                format!("has {len} bytes, which no frame holds, and is left out"),
            );
            return None;
        }
        let is_flagged = self.number & EXTENDED_FLAG != 0;
        let id = Id::standard(extended.raw()).filter(|_| !is_flagged).unwrap_or(extended);
        if id.is_extended() && !is_flagged {
            note(
                Oddity::IdWithoutFlag,
                format!("has the ID {raw:X} but no extended flag, and is taken as extended"),
            );
        }
        let is_marked_fd = text(&self.attributes, "VFrameFormat").is_some_and(|it| it.ends_with("CAN_FD"))
            || number(&self.attributes, "VFrameFormat").is_some_and(|it| FD_FORMATS.contains(&it));
        if len > 8 && !is_marked_fd {
            note(Oddity::LongWithoutFd, format!("has {len} bytes, and is taken as CAN FD"));
        }
        let switches_bit_rate = number(&self.attributes, "CANFD_BRS") != Some(0.0);
        Some((
            id,
            (is_marked_fd || len > 8).then_some(FdFlags { switches_bit_rate, is_error_passive: false }),
        ))
    }
}

impl SignalDraft {
    pub(crate) fn new(line: usize, written: can_dbc::Signal) -> SignalDraft {
        let (comment, attributes, names, switch_values) = Default::default();
        SignalDraft {
            line,
            written,
            comment,
            attributes,
            names,
            is_float: false,
            switch_name: None,
            switch_values,
        }
    }

    /// Without its switch. `message` has the signals before it.
    fn finish(
        &self,
        message: &Message,
        default_start: Option<f64>,
        oddities: &mut Oddities,
    ) -> Option<Signal> {
        let written = &self.written;
        let name = long_name(&self.attributes, "SystemSignalLongSymbol", &written.name);
        let field = Field::new(
            written.start_bit,
            written.size,
            written.byte_order == ByteOrder::BigEndian,
            message.len,
        );
        let flaw = match written.size {
            bits @ (0 | 65..) => Some(format!("has {bits} bits, where 1 to 64 can be read")),
            bits if self.is_float && bits != 32 && bits != 64 => {
                Some(format!("is a float of {bits} bits, not 32 or 64"))
            }
            _ if field.is_none() => Some(format!("reaches past the end of its {} bytes", message.len)),
            _ if !(written.factor + written.offset).is_finite() => Some("has no finite scale".to_owned()),
            _ => None,
        };
        let mut leave_out = |kind, flaw: &str| {
            oddities.note(kind, self.line, format!("{name} of {} {flaw}, and is left out", message.name));
            None
        };
        if let Some(flaw) = flaw {
            return leave_out(Oddity::ImpossibleSignal, &flaw);
        }
        if message.signals.iter().any(|earlier| earlier.name == name) {
            return leave_out(Oddity::SameSignalName, "has the name of an earlier signal");
        }
        let [min, max] = [written.min, written.max].map(|limit| match limit {
            NumericValue::Uint(number) => number as f64,
            NumericValue::Int(number) => number as f64,
            NumericValue::Double(number) => number,
        });
        let mut signal = Signal {
            name,
            comment: for_people(&self.comment),
            unit: for_people(&written.unit),
            field: field?,
            coding: match written.value_type {
                _ if self.is_float => Coding::Float,
                ValueType::Signed => Coding::Signed,
                ValueType::Unsigned => Coding::Unsigned,
            },
            scale: Scale::new(written.factor, written.offset),
            // `[0|0]` stands for no limits.
            limits: (min < max).then_some([min, max]),
            start_raw: 0,
            names: Default::default(),
            switch: None,
        };
        // A signed signal's raw values are written with their sign, or as plain bits.
        let bits_of = |number: f64| {
            let plain = (0.0..=signal.field.largest() as f64).contains(&number).then_some(number as u64);
            signal.raw_of_unscaled(number).or(plain)
        };
        let start_raw = number(&self.attributes, "GenSigStartValue").or(default_start).and_then(bits_of);
        let names =
            self.names.iter().filter_map(|it| Some((bits_of(it.id as f64)?, for_people(&it.description))));
        (signal.start_raw, signal.names) = (start_raw.unwrap_or(0), names.collect());
        Some(signal)
    }

    fn is_switch(&self) -> bool {
        use MultiplexIndicator::{Multiplexor, MultiplexorAndMultiplexedSignal};
        matches!(self.written.multiplexer_indicator, Multiplexor | MultiplexorAndMultiplexedSignal(_))
    }

    /// The N of `mN`.
    fn page_number(&self) -> Option<u64> {
        use MultiplexIndicator::{MultiplexedSignal, MultiplexorAndMultiplexedSignal};
        match self.written.multiplexer_indicator {
            MultiplexedSignal(number) | MultiplexorAndMultiplexedSignal(number) => Some(number),
            _ => None,
        }
    }
}

/// `drafts` are those of the message's signals.
fn join_switches(message: &mut Message, drafts: &[&SignalDraft], oddities: &mut Oddities) {
    let is_outermost = |&place: &usize| drafts[place].is_switch() && drafts[place].page_number().is_none();
    let only_switch = <[usize; 1]>::try_from(Vec::from_iter((0..drafts.len()).filter(is_outermost))).ok();
    for (signal, draft) in message.signals.iter_mut().zip(drafts) {
        signal.switch = match (&draft.switch_name, draft.page_number().zip(only_switch)) {
            (Some(name), _) => {
                let place = drafts.iter().position(|it| it.written.name == *name);
                place.map(|place| Switch { place, values: draft.switch_values.clone() })
            }
            (None, simple) => simple.map(|(number, [place])| Switch { place, values: vec![number..=number] }),
        };
    }
    let mut orphans = Vec::new();
    for (place, draft) in drafts.iter().enumerate() {
        // Switches that depend on each other in a circle have no end.
        let depth = message.switches_of(&message.signals[place]).take(MOST_NESTED_SWITCHES + 1).count();
        let is_multiplexed = draft.switch_name.is_some() || draft.page_number().is_some();
        if is_multiplexed && !(1..=MOST_NESTED_SWITCHES).contains(&depth) {
            message.signals[place].switch = None;
            orphans.push(draft);
        }
    }
    if let Some(first) = orphans.first() {
        let (name, signal) = (&message.name, &first.written.name);
        let text = format!(
            "{signal} of {name} is multiplexed, but by no one signal marked `M`, so it and its like are read from every frame"
        );
        oddities.note(Oddity::NoSwitch, first.line, text);
    }
}

/// Only the first of a message.
fn note_overlap(message: &Message, drafts: &[&SignalDraft], oddities: &mut Oddities) {
    let (signals, masks) =
        (&message.signals, Vec::from_iter(message.signals.iter().map(|it| it.field.mask())));
    let exclude_each_other = |one: &Switch, other: &Switch| {
        let has_start_of =
            |one: &Switch, other: &Switch| other.values.iter().any(|range| one.takes(*range.start()));
        one.place == other.place && !has_start_of(one, other) && !has_start_of(other, one)
    };
    let are_apart = |one, other| {
        message
            .switches_of(one)
            .any(|one| message.switches_of(other).any(|other| exclude_each_other(one, other)))
    };
    let mut pairs = (0..signals.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let overlap = |&(one, other): &(usize, usize)| {
        masks[one].shares_a_bit_with(&masks[other]) && !are_apart(&signals[one], &signals[other])
    };
    if let Some((earlier, later)) = pairs.find(overlap) {
        let (name, one, other) = (&message.name, &signals[later].name, &signals[earlier].name);
        oddities.note(
            Oddity::Overlap,
            drafts[later].line,
            format!("{one} of {name} overlaps {other}; both are read"),
        );
    }
}
