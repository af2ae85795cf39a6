//! `acnet fault`

use acnet_client::{Catalogue, Network, ParamInfo};
use acnet_node::NodeId;
use acnet_node::fault::{COMMON_PARAMS, FaultSpec};
use acnet_runtime::Settings;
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

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let network = settings.network();
    match args {
        Args::List { node } => list(&network, *node).await,
        Args::Inject { node, fault, params, duration } => {
            let name = FaultSpec::find(*node, fault)?.name;
            let duration = duration.clone().map(|time| ("duration".to_owned(), time));
            network.inject(*node, name, &params.iter().cloned().chain(duration).collect::<Vec<_>>()).await?;
            output::line(format!("injected {node} {name}"))
        }
        Args::Clear { node, fault } => {
            let spec =
                node.zip(fault.as_ref()).map(|(node, name)| FaultSpec::find(node, name)).transpose()?;
            let cleared = network.clear_faults(*node, spec.map(|spec| spec.name)).await?;
            let lines: String =
                cleared.iter().map(|fault| format!("cleared {} {fault}\n", fault.node)).collect();
            output::print(if lines.is_empty() { "no such fault was active\n" } else { &lines })
        }
    }
}

async fn list(network: &Network, only: Option<NodeId>) -> Result<()> {
    let snapshot = network.snapshot().await;
    let (active, mut text) = (snapshot.faults(), String::new());
    for node in NodeId::ALL.into_iter().filter(|&node| only.is_none_or(|only| only == node)) {
        let Catalogue { faults, not_applicable } = network.catalogue(node).await?;
        let mut rows = Vec::new();
        for fault in &faults {
            let mark =
                if active.iter().any(|it| it.node == node && it.name == fault.name) { "ACTIVE" } else { "" };
            rows.push([fault.name.clone(), mark.to_owned(), fault.doc.clone()]);
            let own =
                fault.params.iter().filter(|it| COMMON_PARAMS.iter().all(|common| common.name != it.name));
            rows.extend(
                own.filter(|_| only.is_some()).map(|it| [String::new(), String::new(), describe(it)]),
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

fn describe(param: &ParamInfo) -> String {
    let takes = match param.range {
        Some([min, max]) => format!(" From {min} to {max}."),
        None if param.choices.is_empty() => String::new(),
        None => format!(" One of {}.", param.choices.join(", ")),
    };
    format!("  {}={}  {}{takes}", param.name, param.default.as_deref().unwrap_or_default(), param.doc)
}
