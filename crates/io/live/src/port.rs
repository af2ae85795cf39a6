//! One node's gRPC port.

use std::error::Error as _;
use std::time::Duration;

use acnet_car::{Error, State, Wanted};
use acnet_control::Millis;
use acnet_model::{NodeId, Refusal, ValueId};
use acnet_proto::internal::own_vehicle_client::OwnVehicleClient;
use acnet_proto::internal::stage_client::StageClient;
use acnet_proto::v1::control_client::ControlClient;
use acnet_proto::{internal, v1};
use acnet_vehicle::Vehicle;
use tokio::task::yield_now;
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, ConnectError, Response, Status};

use crate::decode;

/// How long a node has to answer. An ECU gives the plant less, so that its own answer can name the cause.
pub(crate) const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, Clone)]
pub(crate) struct Port {
    pub(crate) node: NodeId,
    address: String,
    pub(crate) channel: Channel,
}

pub(crate) fn names(ids: &[ValueId]) -> Vec<String> {
    ids.iter().map(|id| id.name.to_owned()).collect()
}

impl Port {
    /// `address` is a checked `HOST:PORT`. It needs a tokio runtime.
    pub(crate) fn new(node: NodeId, address: String, user_agent: &'static str) -> Port {
        let endpoint = Endpoint::from_shared(format!("http://{address}")).expect("a HOST:PORT");
        let endpoint = endpoint.user_agent(user_agent).expect("a name in ASCII");
        Port { node, address, channel: endpoint.connect_timeout(PATIENCE).connect_lazy() }
    }

    pub(crate) fn control(&self) -> ControlClient<Channel> {
        ControlClient::new(self.channel.clone())
    }

    pub(crate) async fn state(&self, wanted: Wanted<'_>) -> Result<State, Error> {
        let (ids, request) = match wanted {
            Wanted::Everything => (
                acnet_catalog::values_of(self.node),
                v1::GetStateRequest { kept_only: true, ..Default::default() },
            ),
            Wanted::Values(ids) => {
                let (names, no_values) = (names(ids), ids.is_empty());
                (ids, v1::GetStateRequest { names, no_values, values_only: true, kept_only: true })
            }
        };
        decode::state(self.node, ids, self.call(self.control().get_state(request)).await?)
    }

    pub(crate) async fn vehicle(&self) -> Result<Vehicle, Error> {
        let file =
            self.call(OwnVehicleClient::new(self.channel.clone()).get(internal::VehicleRequest {})).await?;
        Vehicle::parse(&file.source, &file.toml).map_err(|cause| {
            Error::Failed(format!("this release cannot read the {}'s vehicle: {cause}", self.node.title()))
        })
    }

    pub(crate) async fn fast_forward(&self, span: Millis) -> Result<(), Error> {
        let request = internal::FastForwardRequest { span_ms: span.0 };
        self.call(StageClient::new(self.channel.clone()).fast_forward(request)).await.map(drop)
    }

    pub(crate) async fn call<T>(
        &self,
        call: impl Future<Output = Result<Response<T>, Status>>,
    ) -> Result<T, Error> {
        // The runtime runs only during calls. It first gets a turn, to see a connection that has closed since the last.
        for _ in 0..3 {
            yield_now().await;
        }
        self.within(PATIENCE, call).await.map(Response::into_inner)
    }

    pub(crate) async fn within<T>(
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

    pub(crate) fn no_answer(&self) -> Error {
        Error::NoAnswer { node: self.node, address: self.address.clone() }
    }

    fn error(&self, status: &Status) -> Error {
        // A status that came over the wire has no source.
        let mut causes = std::iter::successors(status.source(), |&cause| cause.source());
        let text = status.message().to_owned();
        match status.code() {
            _ if causes.any(|cause| cause.is::<ConnectError>()) => {
                Error::NotRunning { node: self.node, address: Some(self.address.clone()) }
            }
            _ if status.source().is_some() => self.no_answer(),
            Code::NotFound => Refusal::Unknown(text).into(),
            Code::AlreadyExists | Code::InvalidArgument | Code::OutOfRange => Refusal::Invalid(text).into(),
            Code::FailedPrecondition => Refusal::NotFitted(text).into(),
            Code::Unavailable | Code::ResourceExhausted => Error::Failed(text),
            _ => self.no_answer(),
        }
    }
}
