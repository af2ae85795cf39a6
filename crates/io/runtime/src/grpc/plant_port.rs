//! An ECU's calls to the plant, which keeps its codes, and the faults of its sensors, wires and parts.

use std::error::Error;
use std::time::Duration;

use acnet_model::NodeId;
use acnet_proto::internal::code_memory_client::CodeMemoryClient;
use acnet_proto::v1::control_client::ControlClient;
use acnet_proto::v1::vehicle_client::VehicleClient;
use acnet_proto::{internal, v1};
use acnet_vehicle::Vehicle;
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tonic::{Response, Status};

use acnet_settings::Settings;

/// Less than `acnet` gives the ECU, so that the user learns which of the two is silent.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct PlantPort {
    ecu: NodeId,
    pub(super) address: String,
    channel: Channel,
}

impl PlantPort {
    pub(super) fn new(ecu: NodeId, settings: &Settings) -> anyhow::Result<PlantPort> {
        let address = settings.endpoint(NodeId::Plant);
        let channel = Endpoint::from_shared(format!("http://{address}"))?
            .user_agent(internal::INSIDER)?
            .connect_timeout(PATIENCE)
            .connect_lazy();
        Ok(PlantPort { ecu, address, channel })
    }

    /// The plant's own refusals pass through. They have no source, as they came over the wire.
    async fn call<T>(&self, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T, Status> {
        match timeout(PATIENCE, call).await {
            Ok(Ok(response)) => Ok(response.into_inner()),
            Ok(Err(status)) if status.source().is_none() => Err(Status::new(status.code(), status.message())),
            _ => Err(Status::unavailable(format!(
                "the plant keeps the faults of the {}'s sensors, wires and parts, and does not answer at {}",
                self.ecu.title(),
                self.address
            ))),
        }
    }

    pub(super) async fn inject(
        &self,
        request: v1::InjectFaultRequest,
    ) -> Result<v1::InjectFaultResponse, Status> {
        let request = v1::InjectFaultRequest { node: self.ecu.to_string(), ..request };
        self.call(ControlClient::new(self.channel.clone()).inject_fault(request)).await
    }

    pub(super) async fn clear(&self, name: &str) -> Result<Vec<v1::ActiveFault>, Status> {
        let request =
            v1::ClearFaultsRequest { name: name.to_owned(), node: self.ecu.to_string(), kept_only: false };
        Ok(self.call(ControlClient::new(self.channel.clone()).clear_faults(request)).await?.cleared)
    }

    pub(super) async fn faults(&self) -> Result<Vec<v1::ActiveFault>, Status> {
        let request = v1::GetStateRequest { no_values: true, ..Default::default() };
        let mut faults = self.call(ControlClient::new(self.channel.clone()).get_state(request)).await?.faults;
        faults.retain(|fault| fault.node == self.ecu.name());
        Ok(faults)
    }

    pub(super) async fn read_codes(&self) -> Result<internal::KeptCodes, Status> {
        self.call(
            CodeMemoryClient::new(self.channel.clone())
                .read(internal::ReadRequest { node: self.ecu.to_string() }),
        )
        .await
    }

    pub(super) async fn write_codes(&self, codes: internal::KeptCodes) -> Result<(), Status> {
        let codes = internal::KeptCodes { node: self.ecu.to_string(), ..codes };
        self.call(CodeMemoryClient::new(self.channel.clone()).write(codes)).await.map(drop)
    }
}

/// The vehicle that the plant runs, if its port answers.
pub(crate) async fn plants_vehicle(ecu: NodeId, settings: &Settings) -> Option<Vehicle> {
    let plant = PlantPort::new(ecu, settings).ok()?;
    let file = plant
        .call(VehicleClient::new(plant.channel.clone()).get_vehicle(v1::GetVehicleRequest {}))
        .await
        .ok()?;
    Vehicle::parse(&file.source, &file.toml).ok()
}
