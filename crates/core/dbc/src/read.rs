//! Gathers what a file's statements say of each message.

use std::collections::HashMap;

use acnet_text::Mistake;
use can_dbc::SignalExtendedValueType::SignedOrUnsignedInteger;
use can_dbc::{AttributeDefinition, AttributeValue, AttributeValueType, Comment, Dbc, ValueDescription};

use crate::Message;
use crate::draft::{Attributes, MessageDraft, SignalDraft, is_identifier};
use crate::oddities::{Oddities, Oddity};
use crate::statements::{Statement, is_keyword, split};

/// Eight times what fits in a frame, for the pages of a multiplexed message.
const MOST_SIGNALS_IN_A_MESSAGE: usize = 4096;
/// Vector's tools keep the names of over 32 letters in these.
const LONG_NODE_NAME: &str = "SystemNodeLongSymbol";
/// No other attribute changes a frame or a name.
const ATTRIBUTES: [&str; 7] = [
    "GenMsgCycleTime",
    "GenSigStartValue",
    "VFrameFormat",
    "CANFD_BRS",
    "SystemMessageLongSymbol",
    "SystemSignalLongSymbol",
    LONG_NODE_NAME,
];

pub(crate) struct File {
    pub(crate) nodes: Vec<String>,
    /// Each ID once.
    pub(crate) messages: Vec<Message>,
    pub(crate) oddities: Oddities,
}

#[derive(Default)]
struct Gathered {
    nodes: Vec<String>,
    long_node_names: HashMap<String, String>,
    messages: Vec<MessageDraft>,
    /// Of the last message with that number.
    places: HashMap<u64, usize>,
    defaults: Attributes,
    /// The names of each attribute that is an `ENUM` of messages.
    choices: HashMap<String, Vec<String>>,
    oddities: Oddities,
}

pub(crate) fn read(text: &str) -> Result<File, Mistake> {
    let statements = split(text)?;
    if !statements.iter().any(|it| it.keyword() == "BO_") {
        return Err(Mistake::at(
            1,
            "this is no DBC file, or one with no message: no line is like `BO_ 640 Speed: 8 ABS`",
        ));
    }
    let mut gathered = Gathered::default();
    let mut keyword_before = "";
    for statement in &statements {
        gathered.take_layout(statement, keyword_before)?;
        keyword_before = statement.keyword();
    }
    // These may stand anywhere, even above their message.
    statements.iter().try_for_each(|statement| gathered.take_detail(statement))?;
    Ok(gathered.finish())
}

fn unreadable(statement: &Statement, example: &str) -> Mistake {
    Mistake::at(
        statement.line,
        format!("expected a line like `{example}`, but found `{}`", statement.excerpt()),
    )
}

impl Gathered {
    fn take_layout(&mut self, statement: &Statement, keyword_before: &str) -> Result<(), Mistake> {
        let (line, as_message) = (statement.line, || statement.parse()?.messages.pop());
        match statement.keyword() {
            "BO_" => {
                let parsed = statement.message_number().zip(as_message());
                let (number, message) =
                    parsed.ok_or_else(|| unreadable(statement, "BO_ 640 Speed: 8 ABS"))?;
                self.places.insert(number, self.messages.len());
                self.messages.push(MessageDraft::new(line, number, message));
            }
            "SG_" => {
                let example = r#"SG_ Speed : 7|16@0+ (0.01,0) [0|300] "km/h" ECM"#;
                let signal = as_message().and_then(|mut it| it.signals.pop());
                let signal = signal.ok_or_else(|| unreadable(statement, example))?;
                let message = self.messages.last_mut().filter(|_| matches!(keyword_before, "BO_" | "SG_"));
                let message =
                    message.ok_or_else(|| Mistake::at(line, "this signal stands under no `BO_` message"))?;
                if message.signals.len() == MOST_SIGNALS_IN_A_MESSAGE {
                    let cause =
                        format!("this message is over the limit of {MOST_SIGNALS_IN_A_MESSAGE} signals");
                    return Err(Mistake::at(message.line, cause));
                }
                message.signals.push(SignalDraft::new(line, signal));
            }
            keyword if is_keyword(keyword) => {}
            // It may be a mistyped message, whose signals would then pass for another's.
            _ => {
                return Err(Mistake::at(
                    line,
                    format!("no statement of a DBC begins like `{}`", statement.excerpt()),
                ));
            }
        }
        Ok(())
    }

    fn take_detail(&mut self, statement: &Statement) -> Result<(), Mistake> {
        let is_of_interest =
            || statement.text.split('"').nth(1).is_some_and(|name| ATTRIBUTES.contains(&name));
        let parsed = match statement.keyword() {
            _ if statement.quotes_a_statement => {
                let stray = || {
                    Mistake::at(statement.line, "a quote opens here, and takes in the statements after it")
                };
                Some(statement.parse().ok_or_else(stray)?)
            }
            // Without these two, values would be wrong.
            "SIG_VALTYPE_" => {
                Some(statement.parse().ok_or_else(|| unreadable(statement, "SIG_VALTYPE_ 640 Speed : 1;"))?)
            }
            "SG_MUL_VAL_" => Some(
                statement.parse().ok_or_else(|| unreadable(statement, "SG_MUL_VAL_ 640 Speed Page 1-3;"))?,
            ),
            "BU_" | "BO_TX_BU_" | "VAL_" | "CM_" => statement.parse(),
            "BA_" | "BA_DEF_" | "BA_DEF_DEF_" if is_of_interest() => statement.parse(),
            _ => return Ok(()),
        };
        let Some(mut parsed) = parsed else {
            let text = format!("`{}` cannot be read, and is left out", statement.excerpt());
            self.oddities.note(Oddity::Unreadable, statement.line, text);
            return Ok(());
        };
        self.take_general(&mut parsed);
        let place = statement.message_number().and_then(|number| self.places.get(&number));
        let is_taken = place.and_then(|&place| take_particular(&mut self.messages[place], parsed)).is_some();
        // Files often speak of signals that have since been deleted. Only here could a slip change a value.
        if !is_taken && matches!(statement.keyword(), "SIG_VALTYPE_" | "SG_MUL_VAL_") {
            let text = format!("`{}` names no signal of the file, and is left out", statement.excerpt());
            self.oddities.note(Oddity::Unreadable, statement.line, text);
        }
        Ok(())
    }

    /// What is about no one message.
    fn take_general(&mut self, parsed: &mut Dbc) {
        self.nodes.extend(parsed.nodes.drain(..).map(|node| node.0));
        self.defaults.extend(parsed.attribute_defaults.drain(..).map(|it| (it.name, it.value)));
        if let Some(AttributeDefinition::Message(name, AttributeValueType::Enum(choices))) =
            parsed.attribute_definitions.pop()
        {
            self.choices.insert(name, choices);
        }
        if let Some(attribute) = parsed.attribute_values_node.pop().filter(|it| it.name == LONG_NODE_NAME)
            && let AttributeValue::String(long_name) = attribute.value
            && is_identifier(&long_name)
        {
            self.long_node_names.insert(attribute.node_name, long_name);
        }
    }

    fn finish(mut self) -> File {
        let in_full = |node: &mut String| {
            self.long_node_names.get(node).into_iter().for_each(|long| node.clone_from(long))
        };
        let mut kept: Vec<Option<Message>> = Vec::new();
        let mut places = HashMap::new();
        for mut draft in self.messages {
            draft.resolve_attributes(&self.defaults, &self.choices);
            let line = draft.line;
            let Some(mut message) = draft.finish(&mut self.oddities) else { continue };
            message.senders.iter_mut().for_each(in_full);
            if let Some(earlier) = places.insert(message.id, kept.len()).and_then(|place| kept[place].take())
            {
                let text = format!(
                    "{} has the ID {} of {}, and takes its place",
                    message.name, message.id, earlier.name
                );
                self.oddities.note(Oddity::SameId, line, text);
            }
            kept.push(Some(message));
        }
        self.nodes.iter_mut().for_each(in_full);
        File { nodes: self.nodes, messages: kept.into_iter().flatten().collect(), oddities: self.oddities }
    }
}

/// One statement about a message, or about one of its signals. `None` if there is no such signal.
fn take_particular(message: &mut MessageDraft, mut parsed: Dbc) -> Option<()> {
    if let Some(senders) = parsed.message_transmitters.pop() {
        message.senders.extend(senders.transmitter);
    } else if let Some(attribute) = parsed.attribute_values_message.pop() {
        message.attributes.insert(attribute.name, attribute.value);
    } else if let Some(attribute) = parsed.attribute_values_signal.pop() {
        message.signal(&attribute.signal_name)?.attributes.insert(attribute.name, attribute.value);
    } else if let Some(Comment::Signal { name, comment, .. }) = parsed.comments.pop() {
        message.signal(&name)?.comment = comment;
    } else if let Some(ValueDescription::Signal { name, value_descriptions, .. }) =
        parsed.value_descriptions.pop()
    {
        message.signal(&name)?.names = value_descriptions;
    } else if let Some(kind) = parsed.signal_extended_value_type_list.pop() {
        message.signal(&kind.signal_name)?.is_float =
            kind.signal_extended_value_type != SignedOrUnsignedInteger;
    } else if let Some(multiplexing) = parsed.extended_multiplex.pop() {
        let signal = message.signal(&multiplexing.signal_name)?;
        signal.switch_name = Some(multiplexing.multiplexor_signal_name);
        signal.switch_values.extend(multiplexing.mappings.iter().map(|it| it.min_value..=it.max_value));
    }
    Some(())
}
