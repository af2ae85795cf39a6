//! `acnet fault`

use acnet_car::Car;
use acnet_live::Live;
use acnet_model::fault::{COMMON_PARAMS, Fault, FaultFilter, FaultSpec, Param};
use acnet_model::{Command, NodeId};
use acnet_settings::Settings;
use acnet_vehicle::Vehicle;
use anyhow::Result;

use super::set::assignment;
use crate::output;
use crate::table::columns;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Args {
    /// List the faults that this vehicle can have; for one node, with their parameters
    List { node: Option<NodeId> },
    /// Start a fault
    Inject {
        node: NodeId,
        fault: String,
        /// Such as severity=0.5 or intermittent=0.3
        #[arg(value_name = "KEY=VALUE", value_parser = assignment)]
        params: Vec<(String, String)>,
        /// End it after this much simulated time
        #[arg(long = "for", value_name = "TIME")]
        duration: Option<String>,
    },
    /// End every fault, or a node's, or one; their codes stay
    Clear { node: Option<NodeId>, fault: Option<String> },
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let mut car = Live::new(settings)?;
    match args {
        Args::List { node } => list(&car, *node),
        Args::Inject { node, fault, params, duration } => {
            let name = FaultSpec::find(*node, fault)?.name;
            let duration = duration.clone().map(|time| ("duration".to_owned(), time));
            let fault = Fault::new(&car.vehicle()?, *node, name, params.iter().cloned().chain(duration))?;
            car.apply(&Command::Inject(fault))?;
            output::line(format!("injected {node} {name}"))
        }
        Args::Clear { node, fault } => {
            let cleared = car.apply(&Command::ClearFaults(FaultFilter::new(*node, fault.as_deref())?))?;
            let lines: String =
                cleared.iter().map(|fault| format!("cleared {} {fault}\n", fault.node)).collect();
            output::print(if lines.is_empty() { "no such fault was active\n" } else { &lines })
        }
    }
}

fn list(car: &dyn Car, only: Option<NodeId>) -> Result<()> {
    let (vehicle, active, mut text) = (car.vehicle()?, car.faults(), String::new());
    for node in NodeId::ALL.into_iter().filter(|&node| only.is_none_or(|only| only == node)) {
        let (faults, not_applicable) = FaultSpec::on(&vehicle, node);
        let mut rows = Vec::new();
        for fault in &faults {
            let mark =
                if active.iter().any(|it| it.node == node && it.name == fault.name) { "ACTIVE" } else { "" };
            rows.push([fault.name.to_owned(), mark.to_owned(), fault.doc.to_owned()]);
            let own = fault.params.iter();
            rows.extend(
                own.filter(|_| only.is_some())
                    .map(|it| [String::new(), String::new(), describe(it, node, &vehicle)]),
            );
        }
        text += &format!("{node}\n{}", columns("  ", &rows));
        if only.is_some() && !not_applicable.is_empty() {
            text += "\nNot on this vehicle:\n";
            text.extend(not_applicable.iter().map(|(_, reason)| format!("  {reason}\n")));
        }
        text += "\n";
    }
    text += "Every fault also takes:\n";
    let common: Vec<_> =
        COMMON_PARAMS.iter().map(|it| [format!("{}=", it.name), it.doc.to_owned()]).collect();
    output::print(text + &columns("  ", &common))
}

fn describe(param: &Param, node: NodeId, vehicle: &Vehicle) -> String {
    let choices = param.choices(node, vehicle);
    let takes = match param.range() {
        Some([min, max]) => format!(" From {min} to {max}."),
        None if choices.is_empty() => String::new(),
        None => format!(" One of {}.", choices.join(", ")),
    };
    format!("  {}={}  {}{takes}", param.name, param.default.unwrap_or_default(), param.doc)
}
