//! The calls.

mod faults;
mod stage;

use std::error::Error as _;
use std::time::Duration;

use acnet_node::NodeId;
use acnet_proto::v1;
use acnet_proto::v1::control_client::ControlClient;
use acnet_proto::v1::vehicle_client::VehicleClient;
use acnet_vehicle::Vehicle;
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, ConnectError, Response, Status, Streaming};

use crate::{Dtc, Error, Snapshot, State, decode};
pub use stage::{Cue, Record, Stage, Watched};

/// How long a node has to answer. An ECU gives the plant less, so that its own answer can name the cause.
const PATIENCE: Duration = Duration::from_secs(3);

/// The six nodes' ports. Each connects when it is first used, and again after a loss.
#[derive(Debug, Clone)]
pub struct Network {
    ports: Vec<Port>,
}

#[derive(Debug, Clone)]
struct Port {
    node: NodeId,
    address: String,
    channel: Channel,
}

impl Port {
    fn control(&self) -> ControlClient<Channel> {
        ControlClient::new(self.channel.clone())
    }

    fn vehicle(&self) -> VehicleClient<Channel> {
        VehicleClient::new(self.channel.clone())
    }

    async fn call<T>(&self, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T, Error> {
        self.within(PATIENCE, call).await.map(Response::into_inner)
    }

    async fn within<T>(
        &self,
        limit: Duration,
        call: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Error> {
        // In halves: if it was this process that stood still, the node has the second to answer in.
        let mut call = std::pin::pin!(call);
        for _ in 0..2 {
            if let Ok(answer) = timeout(limit / 2, &mut call).await {
                return answer.map_err(|status| self.error(&status));
            }
        }
        Err(self.no_answer())
    }

    fn no_answer(&self) -> Error {
        Error::NoAnswer { node: self.node, address: self.address.clone() }
    }

    fn error(&self, status: &Status) -> Error {
        // A status that came over the wire has no source.
        let mut causes = std::iter::successors(status.source(), |&cause| cause.source());
        match status.code() {
            _ if causes.any(|cause| cause.is::<ConnectError>()) => {
                Error::NotRunning { node: self.node, address: self.address.clone() }
            }
            _ if status.source().is_some() => self.no_answer(),
            Code::NotFound
            | Code::AlreadyExists
            | Code::InvalidArgument
            | Code::FailedPrecondition
            | Code::OutOfRange => Error::Refused(status.message().to_owned()),
            Code::Unavailable | Code::ResourceExhausted => Error::Failed(status.message().to_owned()),
            _ => self.no_answer(),
        }
    }
}

/// A stream of one node's states.
#[derive(Debug)]
pub struct Watch {
    port: Port,
    interval: Duration,
    states: Streaming<v1::State>,
}

impl Watch {
    /// After an error the stream is over: call [`Network::watch`] again.
    pub async fn next(&mut self) -> Result<State, Error> {
        let state = self.port.within(self.interval + PATIENCE, self.states.message()).await?;
        decode::state(self.port.node, state.ok_or_else(|| self.port.no_answer())?)
    }
}

fn owned(names: &[impl AsRef<str>]) -> Vec<String> {
    names.iter().map(|name| name.as_ref().to_owned()).collect()
}

fn fields(pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Option<prost_types::Struct>, Error> {
    let mut object = prost_types::Struct::default();
    for (key, text) in pairs {
        if object.fields.insert(key.as_ref().to_owned(), text.as_ref().into()).is_some() {
            return Err(Error::Refused(format!("{} is given twice", key.as_ref())));
        }
    }
    Ok(Some(object))
}

impl Network {
    /// `address` gives a node's `HOST:PORT`. It needs a tokio runtime.
    ///
    /// # Panics
    /// If an address is not of that form.
    pub fn new(address: impl Fn(NodeId) -> String) -> Network {
        Network::as_agent("acnet", address)
    }

    fn as_agent(user_agent: &'static str, address: impl Fn(NodeId) -> String) -> Network {
        let port = |node| {
            let address = address(node);
            let endpoint = Endpoint::from_shared(format!("http://{address}")).expect("a HOST:PORT");
            let endpoint = endpoint.user_agent(user_agent).expect("a name in ASCII");
            let channel = endpoint.connect_timeout(PATIENCE).connect_lazy();
            Port { node, address, channel }
        };
        Network { ports: NodeId::ALL.map(port).into() }
    }

    fn port(&self, node: NodeId) -> &Port {
        &self.ports[node as usize]
    }

    /// The vehicle that the plant runs.
    pub async fn vehicle(&self) -> Result<Vehicle, Error> {
        let plant = self.port(NodeId::Plant);
        let file = plant.call(plant.vehicle().get_vehicle(v1::GetVehicleRequest {})).await?;
        Vehicle::parse(&file.source, &file.toml)
            .map_err(|cause| Error::Failed(format!("this release cannot read the plant's vehicle: {cause}")))
    }

    /// All of a node's values, with its faults and codes.
    pub async fn state(&self, node: NodeId) -> Result<State, Error> {
        self.get_state(node, v1::GetStateRequest::default()).await
    }

    /// Those values, or all for no names, without faults and codes.
    pub async fn values(&self, node: NodeId, names: &[impl AsRef<str>]) -> Result<State, Error> {
        self.get_state(node, v1::GetStateRequest { names: owned(names), values_only: true }).await
    }

    async fn get_state(&self, node: NodeId, request: v1::GetStateRequest) -> Result<State, Error> {
        let port = self.port(node);
        decode::state(node, port.call(port.control().get_state(request)).await?)
    }

    /// Those values at an interval; for no names, the whole [`Network::state`].
    pub async fn watch(&self, node: NodeId, names: &[&str], interval: Duration) -> Result<Watch, Error> {
        let port = self.port(node);
        let request = v1::WatchStateRequest {
            names: owned(names),
            values_only: !names.is_empty(),
            interval: format!("{}ms", interval.as_millis()),
        };
        let states = port.call(port.control().watch_state(request)).await?;
        Ok(Watch { port: port.clone(), interval, states })
    }

    /// Whether the error only means that the node's seat was left to another program.
    pub async fn is_empty_seat(&self, error: &Error) -> bool {
        let Error::NotRunning { node, .. } = error else { return false };
        let plant = self.values(NodeId::Plant, &["driver.ignition"]).await;
        plant.is_ok_and(|plant| plant.empty_seats.contains(node))
    }

    /// Asks all six at once.
    pub async fn snapshot(&self) -> Snapshot {
        let ask = |node| {
            let network = self.clone();
            (node, tokio::spawn(async move { network.state(node).await }))
        };
        let mut snapshot = Snapshot::default();
        for (node, answer) in NodeId::ALL.map(ask) {
            snapshot.put(node, answer.await.ok().and_then(Result::ok));
        }
        snapshot
    }

    /// Each name with its value's text. All are checked first, and then applied in order.
    pub async fn set(&self, values: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<(), Error> {
        let in_order = values.iter().map(|(name, text)| v1::Assignment {
            name: name.as_ref().to_owned(),
            value: Some(text.as_ref().into()),
        });
        let request = v1::SetRequest { values: None, in_order: in_order.collect() };
        let plant = self.port(NodeId::Plant);
        plant.call(plant.vehicle().set(request)).await.map(drop)
    }

    pub async fn force(&self, values: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<(), Error> {
        let plant = self.port(NodeId::Plant);
        plant.call(plant.vehicle().force(v1::ForceRequest { values: fields(values)? })).await.map(drop)
    }

    /// For no names, all that are forced.
    pub async fn release(&self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        let plant = self.port(NodeId::Plant);
        plant.call(plant.vehicle().release(v1::ReleaseRequest { names: owned(names) })).await.map(drop)
    }

    pub async fn dtcs(&self, node: NodeId) -> Result<Vec<Dtc>, Error> {
        let port = self.port(node);
        Ok(decode::dtcs(port.call(port.control().read_dtcs(v1::ReadDtcsRequest {})).await?.dtcs))
    }

    pub async fn clear_dtcs(&self, node: NodeId) -> Result<(), Error> {
        let port = self.port(node);
        port.call(port.control().clear_dtcs(v1::ClearDtcsRequest {})).await.map(drop)
    }

    /// One node back to power-on, with no faults or codes.
    pub async fn reset(&self, node: NodeId) -> Result<(), Error> {
        let port = self.port(node);
        port.call(port.control().reset(v1::ResetRequest::default())).await.map(drop)
    }

    /// Resets the plant to a scenario's starting state.
    pub async fn park(&self, ambient_c: f64, humidity_pct: f64) -> Result<(), Error> {
        let parked = Some(v1::Parked { ambient_c, humidity_pct: Some(humidity_pct) });
        let plant = self.port(NodeId::Plant);
        plant.call(plant.control().reset(v1::ResetRequest { parked })).await.map(drop)
    }
}
