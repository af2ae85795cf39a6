//! The nodes, and the messages that every ECU must have.
//!
//! An ECU is a node of the vehicle bus other than the tester. Its messages are found by a prefix that they share:
//! the sender of `AmpDiagResponse` has `AmpDiagRequest`, `AmpEcho` and the pin `AmpIgnition`.

use std::fmt::Write;

use can_dbc::{Comment, Dbc, Message};
use heck::ToUpperCamelCase;

use crate::Result;

pub(crate) fn write(code: &mut String, vehicle: &Dbc, harness: &Dbc) -> Result {
    let messages: Vec<_> = vehicle.messages.iter().chain(&harness.messages).collect();
    let ecus: Vec<_> =
        vehicle.nodes.iter().map(|node| node.0.as_str()).filter(|name| *name != "tester").collect();
    let variants = ecus.iter().map(|ecu| ecu.to_upper_camel_case()).collect::<Vec<_>>();
    let (list, paths, count) = (variants.join(", "), variants.join(", Self::"), ecus.len());
    let rows =
        ecus.iter().map(|ecu| row(ecu, title(vehicle, ecu)?, &messages)).collect::<Result<String>>()?;
    let senders: String = messages.iter().map(|message| sender(message) + ",").collect();
    let logics: String =
        ecus.iter().zip(&variants).map(|(ecu, it)| format!("{it}: ecu_{ecu}::{it},")).collect();
    let functional = layout(&messages, "ObdRequest")?;
    Ok(writeln!(
        code,
        "/// A node, in the order of their ports.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum NodeId {{ Plant, {list} }}
        impl NodeId {{
            pub const ALL: [Self; 1 + {count}] = [Self::Plant, Self::{paths}];
            pub const ECUS: [Self; {count}] = [Self::{paths}];
        }}
        /// Hands a macro each ECU with the type of its logic, as in `Ecm: ecu_ecm::Ecm,`.
        #[macro_export]
        macro_rules! with_ecus {{ ($then:ident) => {{ $then! {{ {logics} }} }} }}
        const ECUS: [EcuLayout; {count}] = [{rows}];
        const SENDERS: [Sender; MESSAGE_COUNT] = [{senders}];
        /// Diagnostic requests for every ECU at once, OBD-II's among them.
        pub const FUNCTIONAL_REQUEST: &Message = {functional};"
    )?)
}

fn title<'a>(dbc: &'a Dbc, ecu: &str) -> Result<&'a str> {
    let found = dbc.comments.iter().find_map(|comment| match comment {
        Comment::Node { name, comment } if name == ecu => Some(comment),
        _ => None,
    });
    Ok(found.ok_or(format!("{ecu} has no comment, which is its name in running text"))?)
}

fn layout(messages: &[&Message], name: &str) -> Result<String> {
    let index =
        messages.iter().position(|it| it.name == name).ok_or(format!("there is no message {name}"))?;
    Ok(format!("&LAYOUTS[{index}]"))
}

fn row(ecu: &str, title: &str, messages: &[&Message]) -> Result<String> {
    let mut own = messages.iter().filter(|message| message.transmitter.as_deref() == Some(ecu));
    let prefix = own.find_map(|message| message.name.strip_suffix("DiagResponse"));
    let prefix = prefix.ok_or(format!("{ecu} sends no message whose name ends in DiagResponse"))?;
    let [request, response, echo] =
        ["DiagRequest", "DiagResponse", "Echo"].map(|suffix| layout(messages, &format!("{prefix}{suffix}")));
    let pin = format!("{prefix}Ignition");
    let ignition = messages.iter().enumerate().find_map(|(index, message)| {
        let place = message.signals.iter().position(|signal| signal.name == pin)?;
        Some(format!("(&LAYOUTS[{index}], &LAYOUTS[{index}].signals[{place}])"))
    });
    Ok(format!(
        "EcuLayout {{ name: {ecu:?}, title: {title:?}, request: {}, response: {}, echo: {}, ignition: {} }},",
        request?,
        response?,
        echo?,
        ignition.ok_or(format!("there is no signal {pin}"))?
    ))
}

fn sender(message: &Message) -> String {
    match message.transmitter.as_deref().unwrap_or_default() {
        "tester" => "Sender::Tester".to_owned(),
        "pacer" => "Sender::Pacer".to_owned(),
        node => format!("Sender::Node(NodeId::{})", node.to_upper_camel_case()),
    }
}
