//! The CAN terminals of FMI-LS-BUS, from terminalsAndIcons.xml.

use acnet_can::Bus;
use roxmltree::Node;

use super::model::{Causality, Kind, Model, Variable};
use super::xml::{self, children, is_true};
use crate::Unfit;
use crate::operations::LONGEST_CLASSIC_BYTES;

pub(crate) const TERMINALS_FILE: &str = "terminalsAndIcons/terminalsAndIcons.xml";
const BUS_TERMINAL: &str = "org.fmi-ls-bus.network-terminal";
/// Before 1.0, one parameter of this name stood for every terminal's `BusNotifications`.
const SHARED_NOTIFICATIONS: &str = "org.fmi_standard.fmi_ls_bus.Can_BusNotifications";
const MOST_TERMINALS: usize = 64;

/// The numbers are value references.
#[derive(Debug, Clone)]
pub(crate) struct Terminal {
    /// With the names of the terminals around it, joined by dots.
    pub(crate) path: String,
    /// The bus that it is named after, until the plan has settled which it joins.
    pub(crate) bus: Option<Bus>,
    pub(crate) rx_clock: u32,
    pub(crate) rx_data: u32,
    pub(crate) most_rx_bytes: usize,
    pub(crate) tx_clock: u32,
    pub(crate) tx_data: u32,
    pub(crate) timing: Timing,
    pub(crate) confirms: Confirms,
}

/// When `Tx_Clock` ticks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    /// The FMU ticks it. acnet ticks the others.
    Triggered,
    /// Once, after each interval that the FMU announces.
    Countdown,
    /// Again and again. Without `first_s`, the first tick is after one interval.
    Repeating { first_s: Option<f64>, interval_s: Option<f64>, is_constant: bool },
}

/// Whether each frame that it sends is owed a Confirm.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Confirms {
    Known(bool),
    /// The FMU works that out, in this Boolean.
    Calculated(u32),
}

/// The CAN terminals, and the paths of those for other kinds of bus.
pub(super) fn parse(text: &str, model: &Model) -> Result<(Vec<Terminal>, Vec<String>), Unfit> {
    let invalid = |cause| Unfit::Xml { file: TERMINALS_FILE, cause };
    let document = xml::parse(text).map_err(invalid)?;
    let (mut terminals, mut foreign) = (Vec::new(), Vec::new());
    for element in document.descendants().filter(|it| it.attribute("terminalKind") == Some(BUS_TERMINAL)) {
        if terminals.len() + foreign.len() == MOST_TERMINALS {
            return Err(invalid(format!("it has more than the limit of {MOST_TERMINALS} bus terminals")));
        }
        let mut names: Vec<_> = element.ancestors().filter_map(|it| it.attribute("name")).collect();
        names.reverse();
        let path = names.join(".");
        match read(element, &path, model) {
            Ok(Some(terminal)) => terminals.push(terminal),
            Ok(None) => foreign.push(path),
            Err(cause) => return Err(Unfit::Terminal { terminal: path, cause }),
        }
    }
    Ok((terminals, foreign))
}

/// `None` if it is not for CAN.
fn read(element: Node, path: &str, model: &Model) -> Result<Option<Terminal>, String> {
    let required = |name| member(element, name, model)?.ok_or_else(|| format!("it has no member {name}"));
    let (rx_data, rx_clock) = (required("Rx_Data")?, required("Rx_Clock")?);
    let (tx_data, tx_clock) = (required("Tx_Data")?, required("Tx_Clock")?);
    let (Kind::Binary { mime_type, most_bytes }, Kind::Binary { .. }, Kind::Clock { .. }) =
        (&rx_data.kind, &tx_data.kind, &rx_clock.kind)
    else {
        return Err("Rx_Data and Tx_Data must be of type Binary, and Rx_Clock a Clock".to_owned());
    };
    if mime_type.contains("fmi-ls-bus") && !mime_type.contains(".can") {
        return Ok(None);
    }
    if *most_bytes < LONGEST_CLASSIC_BYTES {
        return Err(format!(
            "Rx_Data has a maxSize of {most_bytes}, and one frame takes {LONGEST_CLASSIC_BYTES} bytes"
        ));
    }
    if !model.has_event_mode {
        return Err("its clocks need an FMU with hasEventMode=\"true\"".to_owned());
    }
    let name = element.attribute("name").unwrap_or_default();
    Ok(Some(Terminal {
        path: path.to_owned(),
        bus: name.to_ascii_lowercase().parse().ok(),
        rx_clock: rx_clock.reference,
        rx_data: rx_data.reference,
        most_rx_bytes: *most_bytes,
        tx_clock: tx_clock.reference,
        tx_data: tx_data.reference,
        timing: timing(tx_clock).ok_or("Tx_Clock must be a triggered output Clock, or a time-based input")?,
        confirms: confirms(element, model)?,
    }))
}

fn member<'a>(terminal: Node, name: &str, model: &'a Model) -> Result<Option<&'a Variable>, String> {
    let found =
        children(terminal, "TerminalMemberVariable").find(|it| it.attribute("memberName") == Some(name));
    let Some(variable) = found.and_then(|it| it.attribute("variableName")) else { return Ok(None) };
    model
        .variable(variable)
        .map(Some)
        .ok_or_else(|| format!("its {name} is `{variable}`, which the FMU lacks"))
}

fn timing(clock: &Variable) -> Option<Timing> {
    let Kind::Clock { ref variability, interval_s, shift_s } = clock.kind else { return None };
    let repeating = |first_s, is_constant| Timing::Repeating { first_s, interval_s, is_constant };
    match (clock.causality, variability.as_str()) {
        (Causality::Output, _) => Some(Timing::Triggered),
        (Causality::Input, "countdown") => Some(Timing::Countdown),
        (Causality::Input, "constant") => Some(repeating(Some(shift_s), interval_s.is_some())),
        (Causality::Input, "fixed" | "tunable") => Some(repeating(Some(shift_s), false)),
        (Causality::Input, "changing") => Some(repeating(None, false)),
        _ => None,
    }
}

fn confirms(terminal: Node, model: &Model) -> Result<Confirms, String> {
    let mut places = children(terminal, "Terminal").chain([terminal]);
    let own = places.find_map(|it| member(it, "BusNotifications", model).transpose()).transpose()?;
    Ok(match own.or_else(|| model.variable(SHARED_NOTIFICATIONS)) {
        None => Confirms::Known(false),
        Some(Variable { start: Some(start), .. }) => Confirms::Known(is_true(Some(start))),
        Some(variable) => Confirms::Calculated(variable.reference),
    })
}
