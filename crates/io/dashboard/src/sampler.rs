//! Asks the six nodes for their state, and feeds the pages.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use acnet_bus::BusConfig;
use acnet_client::{Network, Snapshot, State};
use acnet_control::Millis;
use acnet_node::NodeId;
use acnet_vehicle::Vehicle;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::feed::Feed;
use crate::history::Sample;
use crate::traffic::Monitor;
use crate::{Audience, setup, state};

const PERIOD: Duration = Duration::from_millis(200);
/// With no page open, only the charts need samples.
const IDLE_PERIOD: Duration = Duration::from_secs(1);

/// The nodes are asked together, as the chain would show a false break between answers of different ages.
#[derive(Default)]
struct Roll {
    snapshot: Snapshot,
    answers: JoinSet<(NodeId, Option<State>)>,
    awaited: Vec<NodeId>,
}

impl Roll {
    /// A node that hangs does not hold up the others. It counts as dead once its call has timed out.
    async fn call(&mut self, network: &Network) {
        for node in NodeId::ALL {
            if !self.awaited.contains(&node) {
                let network = network.clone();
                self.answers.spawn(async move { (node, network.state(node).await.ok()) });
                self.awaited.push(node);
            }
        }
        let gather = async {
            while let Some(answer) = self.answers.join_next().await {
                let (node, state) = answer.expect("a call does not panic");
                self.snapshot.put(node, state);
                self.awaited.retain(|&other| other != node);
            }
        };
        timeout(PERIOD, gather).await.unwrap_or_default();
    }
}

/// One run of one plant.
struct Car {
    vehicle: Vehicle,
    identity: (u32, u32),
    time: Millis,
}

fn identity(plant: &State) -> (u32, u32) {
    (plant.pid, plant.vehicle_hash)
}

pub(crate) async fn run(network: &Network, bus: &BusConfig, audience: Audience, feed: &Feed) -> Infallible {
    let (mut roll, mut car, mut monitor) = (Roll::default(), None::<Car>, None);
    loop {
        let started = Instant::now();
        roll.call(network).await;
        let plant = roll.snapshot.state(NodeId::Plant);
        if let Some(plant) = plant {
            match &mut car {
                // In a container every plant has the same pid, but a new one starts its clock again.
                Some(car) if car.identity == identity(plant) && car.time <= plant.time => {
                    car.time = plant.time
                }
                _ => car = meet(network, plant, audience, feed).await,
            }
        }

        // The buses are left alone while nobody looks.
        monitor = feed
            .is_watched()
            .then(|| monitor.take().unwrap_or_else(|| Monitor::start(bus, audience.buses())));
        let speed = plant.map_or(1.0, |plant| plant.speed);
        let frames = monitor.as_ref().map(|monitor| monitor.rows(speed)).unwrap_or_default();
        let state = state::of(car.as_ref().map(|car| &car.vehicle), &roll.snapshot, frames, audience);
        feed.publish(state, plant.map(|plant| Sample::of(plant.time, &roll.snapshot, audience)));

        sleep(PERIOD.saturating_sub(started.elapsed())).await;
        while !feed.is_watched() && started.elapsed() < IDLE_PERIOD {
            sleep(PERIOD).await;
        }
    }
}

async fn meet(network: &Network, plant: &State, audience: Audience, feed: &Feed) -> Option<Car> {
    let vehicle = network.vehicle().await.inspect_err(|error| tracing::warn!("{error}")).ok()?;
    feed.begin_car(setup::of(&vehicle, audience));
    Some(Car { vehicle, identity: identity(plant), time: plant.time })
}
