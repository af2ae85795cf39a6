//! `acnet run --live`: what a running network can be asked to play.

mod session;

use acnet_bus::{Connection, Filter};
use acnet_can::Bus;
use acnet_client::Network;
use acnet_node::NodeId;
use acnet_runtime::Settings;
use acnet_scenario::{Error, Outcome, Recording, Run};
use acnet_sim::catalog;
use anyhow::Result;
use tokio::runtime::Runtime;

use crate::exit::Failed;
use session::Session;

pub(super) struct Live {
    network: Network,
    vehicle: String,
    vehicle_hash: u32,
    empty_seats: Vec<NodeId>,
    /// One for each bus, if any scenario sends.
    senders: Vec<Connection>,
    /// Apart from the senders, so that it hears their frames too.
    listener: Option<Connection>,
    runtime: Runtime,
}

impl Live {
    pub(super) fn connect(settings: &Settings, sends: bool, listens: bool) -> Result<Live> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (network, plant, senders, listener) = runtime.block_on(async {
            let network = settings.network();
            let plant = network.state(NodeId::Plant).await?;
            for ecu in NodeId::ECUS.into_iter().filter(|ecu| !plant.empty_seats.contains(ecu)) {
                let state = network.state(ecu).await?;
                if let Some(reason) = state.not_ready {
                    return Err(Failed(format!("the {} is not ready: {reason}", ecu.title())).into());
                }
                anyhow::ensure!(
                    state.vehicle_hash == plant.vehicle_hash,
                    "the {} runs the vehicle {}, and the plant a different one, {}",
                    ecu.title(),
                    state.vehicle,
                    plant.vehicle
                );
            }
            let (mut senders, mut listener) = (Vec::new(), None);
            for bus in Bus::ALL.into_iter().filter(|_| sends) {
                senders.push(Connection::open(&settings.bus, bus, &[]).await?);
            }
            if listens {
                listener = Some(Connection::open(&settings.bus, Bus::Vehicle, &[Filter::ALL]).await?);
            }
            Ok((network, plant, senders, listener))
        })?;
        let (vehicle, vehicle_hash, empty_seats) = (plant.vehicle, plant.vehicle_hash, plant.empty_seats);
        Ok(Live { network, vehicle, vehicle_hash, empty_seats, senders, listener, runtime })
    }

    /// Of one scenario's runs, the one on the network's vehicle, if the network can play it.
    pub(super) fn choose(&self, runs: &[Run]) -> Result<Run, Error> {
        let source = runs[0].scenario().source();
        let run = runs.iter().find(|run| run.vehicle().hash() == self.vehicle_hash).ok_or_else(|| {
            let wanted: Vec<_> = runs.iter().map(|run| run.vehicle().source()).collect();
            let (wanted, running) = (wanted.join(" or "), &self.vehicle);
            let differs = if wanted == *running { ", with other figures" } else { "" };
            Error::Input(format!(
                "{source} is to run on the vehicle {wanted}, but the network runs {running}{differs}; \
                 give the same --vehicle to both"
            ))
        })?;
        let is_empty = |node| self.empty_seats.contains(&node);
        let unseen = run.scenario().reads().filter(|(_, id)| is_empty(catalog()[*id].owner)).map(|(line, id)| {
            let (name, owner) = (catalog()[id].spec.name, catalog()[id].owner.title());
            format!("{source}:{line}: {name} cannot be seen, as the {owner}'s seat is empty; use a can. or pin. value")
        });
        let homeless = run.injections().filter(|(_, fault)| is_empty(fault.site())).map(|(line, fault)| {
            let (name, site) = (fault.name(), fault.site().title());
            format!("{source}:{line}: {name} is a fault inside the {site}, whose seat is empty")
        });
        Error::gather(unseen.chain(homeless).map(|mistake| Err::<(), _>(Error::Input(mistake))))?;
        Ok(run.clone())
    }

    /// Resets the network and plays. The network is left as the scenario leaves it.
    pub(super) fn play(&mut self, run: &Run, recording: &Recording) -> Result<Outcome> {
        let mut session = Session::start(self, run).map_err(Failed)?;
        let outcome = run.play(&mut session, recording).map_err(|error| match error {
            Error::Target(cause) => anyhow::Error::new(Failed(cause)),
            other => other.into(),
        })?;
        session.finish().map_err(Failed)?;
        Ok(outcome)
    }
}
