//! `acnet wait`

use std::time::Duration;

use acnet_client::Network;
use acnet_control::Millis;
use acnet_node::NodeId;
use acnet_runtime::Settings;
use anyhow::Result;
use tokio::time::{sleep, timeout};

use crate::exit::Failed;

const RETRY_GAP: Duration = Duration::from_millis(20);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only these nodes [default: all but the empty seats]
    #[arg(value_name = "NODE")]
    nodes: Vec<NodeId>,
    /// Give up after this much real time
    #[arg(long, default_value = "10s", value_name = "TIME")]
    timeout: Millis,
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let nodes = if args.nodes.is_empty() { &NodeId::ALL[..] } else { &args.nodes };
    until_ready(&settings.network(), nodes, args.timeout.into()).await
}

pub(crate) async fn until_ready(network: &Network, nodes: &[NodeId], limit: Duration) -> Result<()> {
    let mut obstacle = String::new();
    let all_ready = async {
        // The plant comes last: it waits for a missing ECU, which is then the one to name.
        for &node in nodes.iter().rev() {
            obstacle = format!("the {} does not answer", node.title());
            loop {
                match network.values(node, &[] as &[&str]).await.map(|state| state.not_ready) {
                    Ok(None) => break,
                    Ok(Some(reason)) => obstacle = format!("the {} runs, but {reason}", node.title()),
                    Err(error) if network.is_empty_seat(&error).await => break,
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
