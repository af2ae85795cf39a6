//! A running network as a [`Car`], over gRPC and the buses. Protobuf types stop here.
//!
//! Its calls block, so async code makes them through `spawn_blocking`.

mod buses;
mod commands;
mod decode;
mod play;
mod port;
mod roll;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use acnet_bus::BusConfig;
use acnet_can::{Bus, Frame};
use acnet_car::{Car, Error, Hearing, SharedCar, Snapshot, State, Wanted};
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, NodeId, Refusal, Sent};
use acnet_settings::Settings;
use acnet_vehicle::Vehicle;
use tokio::runtime::Runtime;

use buses::Buses;
pub use play::{Follower, Session, Stages};
use port::Port;
use roll::Roll;

/// Each port and bus is connected when it is first used, and again after a loss.
pub struct Live {
    buses: Buses,
    /// Only for [`Live::reach`].
    probes: Buses,
    roll: Roll,
    network: Arc<Network>,
}

/// What the handles of one [`Live`] share.
struct Network {
    ports: [Port; NodeId::ALL.len()],
    bus: BusConfig,
    /// The clock counts from the Unix epoch, as the buses' timestamps do, but never jumps.
    started: (Instant, Millis),
    /// It runs while any handle waits. `None` only once it is dropped.
    runtime: Option<Runtime>,
}

impl Drop for Network {
    /// An ordinary drop would panic in async code, where the last handle may well end.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Network {
    fn port(&self, node: NodeId) -> &Port {
        &self.ports[node as usize]
    }

    fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("it is only taken by drop").block_on(work)
    }

    fn instant_of(&self, time: Millis) -> tokio::time::Instant {
        (self.started.0 + Duration::from(time - self.started.1)).into()
    }
}

impl Live {
    /// The network that those settings name. It need not be running yet.
    pub fn new(settings: &Settings) -> io::Result<Live> {
        Live::as_agent("acnet", settings)
    }

    fn as_agent(user_agent: &'static str, settings: &Settings) -> io::Result<Live> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ports = {
            let _context = runtime.enter();
            NodeId::ALL.map(|node| Port::new(node, settings.endpoint(node), user_agent))
        };
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let started = (Instant::now(), millis(since_epoch));
        Ok(Live::of(Arc::new(Network { ports, bus: settings.bus.clone(), started, runtime: Some(runtime) })))
    }

    /// Fails if that bus is not there. It sends nothing, so it can do a real bus no harm.
    pub fn reach(&mut self, bus: Bus) -> Result<(), Error> {
        let config = BusConfig { allow_hardware: true, ..self.network.bus.clone() };
        self.network.wait(self.probes.sender(&config, bus)).map(drop)
    }

    fn of(network: Arc<Network>) -> Live {
        Live { buses: Buses::default(), probes: Buses::default(), roll: Roll::default(), network }
    }
}

fn millis(span: Duration) -> Millis {
    Millis(span.as_millis() as u64)
}

impl Car for Live {
    /// The plant's; or while that is away, that of the first ECU that runs.
    fn vehicle(&self) -> Result<Vehicle, Error> {
        let ask = |node| self.network.wait(self.network.port(node).vehicle());
        ask(NodeId::Plant).or_else(|away| {
            let mut answers = NodeId::ECUS.into_iter().map(ask);
            answers.find(|it| !it.as_ref().is_err_and(Error::is_not_running)).and_then(Result::ok).ok_or(away)
        })
    }

    fn apply(&mut self, command: &Command) -> Result<Vec<ActiveFault>, Error> {
        match (self.network.wait(commands::apply(&self.network, command)), command) {
            (Err(absent @ Error::NotRunning { node, .. }), Command::Inject(fault))
                if node != NodeId::Plant =>
            {
                let cause = fault.needs_its_process();
                // For an ECU that has died, it is a good request with nobody to take it.
                Err(if self.is_empty_seat(&absent) {
                    Refusal::NotFitted(cause).into()
                } else {
                    Error::Failed(cause)
                })
            }
            (outcome, _) => outcome,
        }
    }

    fn state(&self, node: NodeId, wanted: Wanted) -> Result<State, Error> {
        self.network.wait(self.network.port(node).state(wanted))
    }

    fn now(&self) -> Millis {
        self.network.started.1 + millis(self.network.started.0.elapsed())
    }

    fn advance(&mut self, until: Millis) -> Result<(), Error> {
        self.network.wait(async { tokio::time::sleep_until(self.network.instant_of(until)).await });
        Ok(())
    }

    fn fast_forward(&mut self, span: Millis) -> Result<(), Error> {
        self.network.wait(self.network.port(NodeId::Plant).fast_forward(span))
    }

    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Error> {
        self.network.wait(self.buses.send(&self.network.bus, bus, frame))
    }

    fn receive(&mut self, until: Millis, frames: &mut Vec<Sent>) -> Result<(), Error> {
        self.network.wait(self.buses.receive(self.network.instant_of(until), frames));
        Ok(())
    }

    fn listen(&mut self, wanted: &[Hearing]) -> Result<(), Error> {
        self.network.wait(self.buses.listen(&self.network.bus, wanted))
    }

    fn snapshot(&self) -> Snapshot {
        let mut roll = Roll::default();
        self.network.wait(roll.call(&self.network.ports, Duration::MAX));
        roll.snapshot
    }

    fn glance(&mut self) -> Snapshot {
        self.network.wait(self.roll.call(&self.network.ports, roll::GLANCE));
        self.roll.snapshot.clone()
    }
}

impl SharedCar for Live {
    fn handle(&self) -> Box<dyn SharedCar> {
        Box::new(Live::of(self.network.clone()))
    }
}
