//! `acnet run --live`: what a running network can be asked to play.

mod journal;
mod lag;
mod session;
mod tap;

use acnet_bus::Connection;
use acnet_can::Bus;
use acnet_client::{Network, Stage, State};
use acnet_node::NodeId;
use acnet_runtime::{Flag, Settings};
use acnet_scenario::{Error, Outcome, Recording, Run};
use acnet_sim::catalog;
use anyhow::{Result, ensure};
use tokio::runtime::Runtime;

use crate::exit::Failed;
use session::Session;
use tap::Tap;

pub(super) struct Live {
    network: Network,
    /// As it was when this runner came.
    plant: State,
    /// The plant's first. While they are held, no other runner can play.
    stages: Vec<Stage>,
    /// One for each bus, if any scenario sends.
    senders: Vec<Connection>,
    /// Apart from the senders, so that it hears their frames too.
    tap: Option<Tap>,
    runtime: Runtime,
}

/// The network has its own speed and seats, so flags can only agree with it.
fn check_flags(settings: &Settings, plant: &State) -> Result<()> {
    ensure!(
        !settings.is_typed(Flag::Speed) || settings.speed == plant.speed,
        "--speed {} cannot change the running network, which has --speed {}; give it to `acnet up`",
        settings.speed,
        plant.speed
    );
    let names: Vec<_> = plant.empty_seats.iter().map(|seat| seat.name()).collect();
    ensure!(
        !settings.is_typed(Flag::Without) || settings.without == plant.empty_seats,
        "--without cannot change the running network, whose empty seats are: {}; give it to `acnet up`",
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    );
    Ok(())
}

async fn check_ecu(network: &Network, ecu: NodeId, plant: &State) -> Result<()> {
    let state = network.state(ecu).await?;
    if let Some(reason) = state.not_ready {
        return Err(Failed(format!("the {} is not ready: {reason}", ecu.title())).into());
    }
    ensure!(
        state.vehicle_hash == plant.vehicle_hash,
        "the {} runs the vehicle {}, and the plant a different one, {}",
        ecu.title(),
        state.vehicle,
        plant.vehicle
    );
    Ok(())
}

impl Live {
    pub(super) fn connect(settings: &Settings, sends: bool, listens: bool) -> Result<Live> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (network, plant, stages, senders, tap) = runtime.block_on(async {
            let network = Network::for_a_runner(|node| settings.endpoint(node));
            let plant = network.state(NodeId::Plant).await?;
            check_flags(settings, &plant)?;
            let mut stages = vec![network.claim(NodeId::Plant).await?];
            for ecu in NodeId::ECUS.into_iter().filter(|ecu| !plant.empty_seats.contains(ecu)) {
                check_ecu(&network, ecu, &plant).await?;
                stages.push(network.claim(ecu).await?);
            }
            let mut senders = Vec::new();
            for bus in Bus::ALL.into_iter().filter(|_| sends) {
                senders.push(Connection::open(&settings.bus, bus, &[]).await?);
            }
            let tap = if listens { Some(Tap::open(&settings.bus, plant.speed).await?) } else { None };
            anyhow::Ok((network, plant, stages, senders, tap))
        })?;
        Ok(Live { network, plant, stages, senders, tap, runtime })
    }

    /// Of one scenario's runs, the one on the network's vehicle, if the network can play it.
    pub(super) fn choose(&self, runs: &[Run]) -> Result<Run, Error> {
        let source = runs[0].scenario().source();
        let run =
            runs.iter().find(|run| run.vehicle().hash() == self.plant.vehicle_hash).ok_or_else(|| {
                let wanted: Vec<_> = runs.iter().map(|run| run.vehicle().source()).collect();
                let (wanted, running) = (wanted.join(" or "), &self.plant.vehicle);
                let differs = if wanted == *running { ", with other figures" } else { "" };
                Error::Input(format!(
                    "{source} is to run on the vehicle {wanted}, but the network runs {running}{differs}; \
                 give the same --vehicle to both"
                ))
            })?;
        let is_empty = |node| self.plant.empty_seats.contains(&node);
        let unseen = run.scenario().reads().filter(|(_, id)| is_empty(catalog()[*id].owner)).map(|(line, id)| {
            let (name, owner) = (catalog()[id].spec.name, catalog()[id].owner.title());
            format!("{source}:{line}: {name} cannot be seen, as the {owner}'s seat is empty; use a can. or pin. value")
        });
        let seated = run.clone().without(&self.plant.empty_seats);
        Error::gather(unseen.map(|mistake| Err(Error::Input(mistake))).chain([seated.clone()]))?;
        seated
    }

    /// Resets the network and plays. The network is left as the scenario leaves it.
    pub(super) fn play(&mut self, run: &Run, recording: &Recording) -> Result<Outcome> {
        run.play(&mut Session::start(self, run), recording).map_err(|error| match error {
            Error::Target(cause) => anyhow::Error::new(Failed(cause)),
            other => other.into(),
        })
    }
}
