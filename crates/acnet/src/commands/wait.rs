//! `acnet wait`

use std::sync::Arc;
use std::time::Duration;

use acnet_can::Bus;
use acnet_car::{Car, Wanted};
use acnet_control::Millis;
use acnet_live::Live;
use acnet_model::{NodeId, Value};
use acnet_settings::Settings;
use anyhow::Result;
use tokio::task::spawn_blocking;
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
    until_ready(settings, &args.nodes, args.timeout.into()).await
}

/// A signal stays known for a second after its frame.
fn hears_stand_in(car: &dyn Car, seat: NodeId) -> bool {
    let signals =
        Bus::ALL.into_iter().flat_map(acnet_signals::signals).filter(|(message, _)| seat.sends(message));
    let ids: Vec<_> = signals.map(|(_, signal)| acnet_catalog::signal_value(signal)).collect();
    let plant = car.state(NodeId::Plant, Wanted::Values(&ids));
    plant.is_ok_and(|plant| plant.values.values().any(|value| *value != Value::Unknown))
}

/// Why a node is not ready, if it is not.
fn obstacle(car: &dyn Car, node: NodeId, needs_stand_in: bool) -> Option<String> {
    let title = node.title();
    match car.state(node, Wanted::Values(&[])) {
        Ok(state) => state.not_ready.map(|reason| format!("the {title} runs, but {reason}")),
        Err(error) if car.is_empty_seat(&error) => (needs_stand_in && !hears_stand_in(car, node))
            .then(|| format!("the {title}'s seat is empty, and no stand-in sends its frames")),
        Err(error) => Some(error.to_string()),
    }
}

/// With no node named, it waits for all but the empty seats.
pub(crate) async fn until_ready(settings: &Settings, named: &[NodeId], limit: Duration) -> Result<()> {
    let (car, is_named) = (Arc::new(Live::new(settings)?), !named.is_empty());
    let mut latest = String::new();
    let all_ready = async {
        // The plant comes last: it waits for a missing ECU, which is then the one to name.
        for &node in if is_named { named } else { &NodeId::ALL }.iter().rev() {
            latest = format!("the {} does not answer", node.title());
            let look = |car: Arc<Live>| spawn_blocking(move || obstacle(&*car, node, is_named));
            while let Some(found) = look(car.clone()).await? {
                latest = found;
                sleep(RETRY_GAP).await;
            }
        }
        Ok(())
    };
    match timeout(limit, all_ready).await {
        Ok(ready) => ready,
        Err(_) => Err(Failed(format!("gave up after {}: {latest}", Millis(limit.as_millis() as u64))).into()),
    }
}
