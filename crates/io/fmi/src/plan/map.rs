//! The map file beside an FMU: its step, and what its ports and terminals join.

use std::collections::HashMap;

use acnet_can::Bus;
use acnet_model::NodeId;
use acnet_model::framing::Source;
use acnet_text::{Document, Item, Mistake, did_you_mean};

use super::STEPS_NS;
use super::joint::Joint;
use super::model::{Causality, Model, Variable};
use super::terminals::Terminal;

const FORMAT: &str = "1";
const JOINT_KEYS: &[&str] = &["signal", "scale", "offset"];
const JOINT_EXAMPLE: &str = "fan = { signal = \"FanDrive\", scale = 100 }";

/// `None` in a table stands for "none": joined to nothing, on purpose.
#[derive(Default)]
pub(super) struct Map {
    pub(super) step_ns: Option<u64>,
    pub(super) logs: Option<bool>,
    pub(super) ports: HashMap<String, Option<Joint>>,
    pub(super) terminals: HashMap<String, Option<Bus>>,
}

impl Map {
    pub(super) fn parse(
        text: &str,
        model: &Model,
        terminals: &[Terminal],
        seat: NodeId,
    ) -> Result<Map, Mistake> {
        let document = Document::parse(text)?;
        let file = document.root().table("")?;
        if let Some(format) = file.get("format")
            && format.text()? != FORMAT
        {
            return Err(
                format.mistake(format!("this acnet reads map format {FORMAT}, not {}", format.text()?))
            );
        }
        let file = file.only(&["format", "step", "log", "ports", "terminals"])?;
        let mut map =
            Map { step_ns: file.get("step").map(|it| it.read(step_ns)).transpose()?, ..Map::default() };
        if let Some(log) = file.get("log") {
            map.logs = Some(log.read(|text| text.parse().map_err(|_| "`log` must be true or false"))?);
        }
        if let Some(ports) = file.get("ports") {
            map.read_ports(ports, "", model, seat)?;
        }
        if let Some(table) = file.get("terminals") {
            map.read_terminals(table, terminals)?;
        }
        Ok(map)
    }

    fn read_ports(&mut self, table: Item, prefix: &str, model: &Model, seat: NodeId) -> Result<(), Mistake> {
        for item in table.table(JOINT_EXAMPLE)?.members {
            let name = format!("{prefix}{}", item.key);
            let group = format!("{name}.");
            if let Some(port) = model.ports().find(|it| it.name == name) {
                if self.ports.insert(name, joint(item, port, seat)?).is_some() {
                    return Err(item.mistake(format!("`{}` stands twice", port.name)));
                }
            } else if item.is_table() && model.ports().any(|it| it.name.starts_with(&group)) {
                // TOML reads a port's name with dots in it as tables.
                self.read_ports(item, &group, model, seat)?;
            } else {
                let hint = did_you_mean(&name, model.ports().map(|it| it.name.as_str()));
                return Err(item.mistake(format!("the FMU has no input or output `{name}`{hint}")));
            }
        }
        Ok(())
    }

    fn read_terminals(&mut self, table: Item, terminals: &[Terminal]) -> Result<(), Mistake> {
        let paths = || terminals.iter().map(|it| it.path.as_str());
        for (path, item) in table.leaves("Powertrain = \"vcan0\"")? {
            if !paths().any(|it| it == path) {
                let hint = did_you_mean(&path, paths());
                return Err(item.mistake(format!("the FMU has no CAN terminal `{path}`{hint}")));
            }
            let bus =
                item.read(|name| (!is_none(name)).then(|| name.to_ascii_lowercase().parse()).transpose())?;
            self.terminals.insert(path, bus);
        }
        Ok(())
    }
}

fn is_none(name: &str) -> bool {
    name.eq_ignore_ascii_case("none")
}

fn step_ns(text: &str) -> Result<u64, String> {
    let step = humantime::parse_duration(text).ok().and_then(|it| u64::try_from(it.as_nanos()).ok());
    step.filter(|it| STEPS_NS.contains(it))
        .ok_or_else(|| format!("`step` must be a time from 1us to 60s, such as \"10ms\", and not `{text}`"))
}

fn joint(item: Item, port: &Variable, seat: NodeId) -> Result<Option<Joint>, Mistake> {
    let (signal, scale, offset) = if item.is_table() {
        let table = item.table(JOINT_EXAMPLE)?.only(JOINT_KEYS)?;
        (table.require("signal", "FanDrive")?, table.get("scale"), table.get("offset"))
    } else {
        (item, None, None)
    };
    let name = signal.text()?;
    if is_none(&name) {
        return Ok(None);
    }
    let source = Source::find(&name).ok_or_else(|| {
        let hint = Source::hint(&name, port.causality == Causality::Input, seat);
        signal.mistake(format!("there is no signal `{name}`{hint}"))
    })?;
    let plain = Joint::new(port, source, seat).map_err(|cause| signal.mistake(cause))?;
    let joint =
        Joint { scale: scale.map_or(Ok(1.0), number)?, offset: offset.map_or(Ok(0.0), number)?, ..plain };
    match scale {
        Some(scale) if joint.scale == 0.0 => Err(scale.mistake("`scale` cannot be 0")),
        _ => Ok(Some(joint)),
    }
}

fn number(item: Item) -> Result<f64, Mistake> {
    item.read(|text| {
        let number = text.parse().ok().filter(|it: &f64| it.is_finite());
        number.ok_or_else(|| format!("`{}` must be a number, and not `{text}`", item.key))
    })
}
