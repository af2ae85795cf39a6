//! `acnet wait`

use std::time::Duration;

use acnet_can::{Bus, Message, Signal};
use acnet_client::Network;
use acnet_control::Millis;
use acnet_node::{NodeId, Value};
use acnet_runtime::Settings;
use anyhow::Result;
use tokio::time::{sleep, timeout};

use crate::exit::Failed;

const RETRY_GAP: Duration = Duration::from_millis(20);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only these nodes; for an empty seat, the frames of its stand-in [default: all but the empty seats]
    #[arg(value_name = "NODE")]
    nodes: Vec<NodeId>,
    /// Give up after this much real time
    #[arg(long, default_value = "10s", value_name = "TIME")]
    timeout: Millis,
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    until_ready(&settings.network(), &args.nodes, args.timeout.into()).await
}

/// A signal stays known for a second after its frame.
async fn hears_stand_in(network: &Network, seat: NodeId) -> bool {
    let signals = Bus::ALL.into_iter().flat_map(acnet_signals::signals);
    let name = |(message, signal): (&Message, &Signal)| {
        format!("{}.{}", if message.bus == Bus::Vehicle { "can" } else { "pin" }, signal.name)
    };
    let names: Vec<_> = signals.filter(|(message, _)| message.sender == seat.name()).map(name).collect();
    let plant = network.values(NodeId::Plant, &names).await;
    plant.is_ok_and(|plant| plant.values.values().any(|value| *value != Value::Unknown))
}

/// With no node named, it waits for all but the empty seats.
pub(crate) async fn until_ready(network: &Network, named: &[NodeId], limit: Duration) -> Result<()> {
    let nodes = if named.is_empty() { &NodeId::ALL[..] } else { named };
    let mut obstacle = String::new();
    let all_ready = async {
        // The plant comes last: it waits for a missing ECU, which is then the one to name.
        for &node in nodes.iter().rev() {
            obstacle = format!("the {} does not answer", node.title());
            loop {
                match network.values(node, &[] as &[&str]).await.map(|state| state.not_ready) {
                    Ok(None) => break,
                    Ok(Some(reason)) => obstacle = format!("the {} runs, but {reason}", node.title()),
                    Err(error) if network.is_empty_seat(&error).await => {
                        if named.is_empty() || hears_stand_in(network, node).await {
                            break;
                        }
                        obstacle =
                            format!("the {}'s seat is empty, and no stand-in sends its frames", node.title());
                    }
                    Err(error) => obstacle = error.to_string(),
                }
                sleep(RETRY_GAP).await;
            }
        }
    };
    if timeout(limit, all_ready).await.is_ok() {
        return Ok(());
    }
    Err(Failed(format!("gave up after {}: {obstacle}", Millis(limit.as_millis() as u64))).into())
}
