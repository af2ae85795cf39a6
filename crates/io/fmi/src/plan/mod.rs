//! How an FMU sits in a seat, as its descriptions and its map file say. Nothing here does I/O.

mod joint;
mod map;
mod model;
mod terminals;
mod xml;

use std::ops::RangeInclusive;

use acnet_can::{Bus, Message};
use acnet_model::NodeId;
use acnet_model::framing::Source;
use acnet_text::printable;

use crate::error::listed;
use crate::{Error, Unfit};
pub(crate) use joint::Joint;
use map::Map;
pub(crate) use model::{Causality, Kind, MODEL_FILE, Model, Version};
pub(crate) use terminals::{Confirms, TERMINALS_FILE, Terminal, Timing};

const STEPS_NS: RangeInclusive<u64> = 1_000..=60_000_000_000;
const USUAL_STEP_NS: u64 = 10_000_000;
/// The period of the pins. A model with a longer step answers too late for most rules.
const LONG_STEP_NS: u64 = 100_000_000;

/// What there is to read of an FMU.
pub struct Texts<'a> {
    /// For messages.
    pub file: &'a str,
    pub model: &'a str,
    pub terminals: Option<&'a str>,
    /// Where the map file is, or would be.
    pub map_file: &'a str,
    pub map: Option<&'a str>,
}

#[derive(Debug)]
pub struct Plan {
    pub(crate) seat: NodeId,
    pub(crate) model: Model,
    pub(crate) step_ns: u64,
    /// FMI's `loggingOn`. Without it, an FMU need not even say why it fails.
    pub(crate) logs: bool,
    pub(crate) inputs: Vec<Joint>,
    pub(crate) outputs: Vec<Joint>,
    pub(crate) terminals: Vec<Terminal>,
    warnings: Vec<String>,
}

impl Plan {
    pub fn read(texts: &Texts, seat: NodeId) -> Result<Plan, Error> {
        let unfit = |cause| Error::Unfit { file: texts.file.to_owned(), cause };
        seat.ecu().ok_or(Unfit::NoSeat).map_err(unfit)?;
        let model = Model::parse(texts.model).map_err(unfit)?;
        let terminals = texts.terminals.filter(|_| model.version == Version::Fmi3);
        let terminals = terminals.map(|text| terminals::parse(text, &model)).transpose().map_err(unfit)?;
        let (terminals, foreign) = terminals.unwrap_or_default();
        let map = texts.map.map(|text| Map::parse(text, &model, &terminals, seat)).transpose();
        let map = map.map_err(|mistake| Error::Map(mistake.in_file(texts.map_file)))?.unwrap_or_default();

        let step_ns = step_ns(&model, &map, texts.map_file).map_err(unfit)?;
        let warnings =
            foreign.iter().map(|it| format!("its terminal `{it}` is not for CAN, and joins nothing"));
        let (inputs, outputs, warnings) = (Vec::new(), Vec::new(), warnings.collect());
        let logs = map.logs.unwrap_or(true);
        let mut plan = Plan { seat, model, step_ns, logs, inputs, outputs, terminals, warnings };
        plan.join_terminals(&map, texts.map_file).map_err(unfit)?;
        plan.join_ports(&map, texts.map_file).map_err(unfit)?;
        plan.check_outputs(texts.map_file).map_err(unfit)?;
        if step_ns > LONG_STEP_NS && map.step_ns.is_none() {
            let (step_s, map_file) = (step_ns as f64 / 1e9, texts.map_file);
            plan.warnings
                .push(format!("its step of {step_s} s is long for an ECU; {map_file} can set `step`"));
        }
        for warning in &mut plan.warnings {
            *warning = printable(&format!("{}: {warning}", texts.file));
        }
        Ok(plan)
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether acnet sends that message of the seat's on the FMU's behalf.
    pub(crate) fn frames(&self, message: &Message) -> bool {
        !self.has_terminal() || self.outputs.iter().any(|it| it.source.message == message)
    }

    pub(crate) fn has_terminal(&self) -> bool {
        self.terminals.iter().any(|it| it.bus.is_some())
    }

    fn has_terminal_on(&self, bus: Bus) -> bool {
        self.terminals.iter().any(|it| it.bus == Some(bus))
    }

    fn join_terminals(&mut self, map: &Map, map_file: &str) -> Result<(), Unfit> {
        let bus_of_a_sole_one = (self.terminals.len() == 1).then_some(Bus::Vehicle);
        let mut taken = Vec::new();
        for terminal in &mut self.terminals {
            let refuse = |cause| Unfit::Terminal { terminal: terminal.path.clone(), cause };
            let advice =
                format!("under [terminals] in {map_file}, set it to \"vcan0\", \"vcan1\" or \"none\"");
            let bus =
                map.terminals.get(&terminal.path).copied().or(terminal.bus.or(bus_of_a_sole_one).map(Some));
            let bus = bus.ok_or_else(|| refuse(format!("nothing says which bus it joins; {advice}")))?;
            if let Some(bus) = bus.filter(|it| taken.contains(it)) {
                return Err(refuse(format!("another terminal joins {bus} already; {advice}")));
            }
            taken.extend(bus);
            terminal.bus = bus;
        }
        Ok(())
    }

    fn join_ports(&mut self, map: &Map, map_file: &str) -> Result<(), Unfit> {
        let mut loose = Vec::new();
        for port in self.model.ports() {
            let joint = match (map.ports.get(&port.name), Source::find(&port.name)) {
                (Some(mapped), _) => mapped.clone(),
                (None, Some(source)) => {
                    Joint::new(port, source, self.seat).map_err(|cause| self.warnings.push(cause)).ok()
                }
                (None, None) => {
                    loose.push(port.name.as_str());
                    None
                }
            };
            let Some(joint) = joint else { continue };
            if port.causality == Causality::Input {
                self.inputs.push(joint);
            } else if let Some(first) = self.outputs.iter().find(|it| it.source == joint.source) {
                let (first, map) = (first.port.clone(), map_file.to_owned());
                return Err(Unfit::TwoOutputs {
                    signal: joint.source.name(),
                    first,
                    second: joint.port,
                    map,
                });
            } else {
                self.outputs.push(joint);
            }
        }
        if !loose.is_empty() {
            self.warnings.push(format!("these ports join no signal: {}", listed(loose)));
        }
        Ok(())
    }

    fn check_outputs(&mut self, map_file: &str) -> Result<(), Unfit> {
        let unfed = Source::all().filter(|source| {
            source.objection(false, self.seat).is_none()
                && (self.frames(source.message) || !self.has_terminal_on(source.message.bus))
                && self.outputs.iter().all(|it| it.source != *source)
        });
        let unfed: Vec<_> = unfed.map(Source::name).collect();
        let signals = listed(unfed.iter().map(String::as_str));
        if self.outputs.is_empty() && !self.has_terminal() {
            let outputs = self.model.ports().filter(|it| it.causality == Causality::Output);
            let outputs = listed(outputs.map(|it| it.name.as_str()));
            return Err(Unfit::NoOutput { seat: self.seat, outputs, signals, map: map_file.to_owned() });
        }
        if !unfed.is_empty() {
            self.warnings.push(format!("no port feeds these signals: {signals}"));
        }
        Ok(())
    }
}

fn step_ns(model: &Model, map: &Map, map_file: &str) -> Result<u64, Unfit> {
    let (None, Some(step_s)) = (map.step_ns, model.step_s) else {
        return Ok(map.step_ns.unwrap_or(USUAL_STEP_NS));
    };
    let step_ns = Some((step_s * 1e9).round() as u64).filter(|it| STEPS_NS.contains(it));
    step_ns.ok_or_else(|| Unfit::Step { step_s, map: map_file.to_owned() })
}
