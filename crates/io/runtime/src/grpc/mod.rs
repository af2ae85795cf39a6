//! A node's gRPC port: its services, reflection and health.

mod code_memory;
mod connections;
mod control;
mod encode;
mod faults;
mod plant_port;
mod stage;
mod state;
mod vehicle;

use std::time::Duration;

use acnet_ecu::Tables;
use acnet_model::NodeId;
use acnet_proto::internal::code_memory_server::CodeMemoryServer;
use acnet_proto::internal::own_vehicle_server::OwnVehicleServer;
use acnet_proto::internal::stage_server::StageServer;
use acnet_proto::v1::control_server::{self, ControlServer};
use acnet_proto::v1::vehicle_server::{self, VehicleServer};
use acnet_vehicle::Vehicle;
use anyhow::Result;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tracing::Instrument;

use self::control::ControlService;
pub(crate) use self::plant_port::plants_vehicle;
use self::stage::StageService;
use self::vehicle::VehicleService;
use crate::host::Shared;
use acnet_settings::Settings;

const MAX_REQUEST_BYTES: usize = 64 * 1024;
const MAX_CALLS_PER_CONNECTION: u32 = 64;
/// A client that has vanished gives its connection and its streams back after two of these.
const KEEP_ALIVE: Duration = Duration::from_secs(20);

/// What the health service says, for the whole port and for each service by name.
pub(crate) struct Health {
    reporter: HealthReporter,
    services: &'static [&'static str],
}

impl Health {
    pub(crate) async fn new(node: NodeId) -> Health {
        let services = match node {
            NodeId::Plant => &[control_server::SERVICE_NAME, vehicle_server::SERVICE_NAME][..],
            _ => &[control_server::SERVICE_NAME],
        };
        let health = Health { reporter: HealthReporter::new(), services };
        health.report(false).await;
        health
    }

    pub(crate) async fn report(&self, is_serving: bool) {
        let status = if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing };
        for service in self.services.iter().chain(&[""]) {
            self.reporter.set_service_status(service, status).await;
        }
    }
}

pub(crate) async fn serve(
    listener: std::net::TcpListener,
    shared: &Shared,
    health: &Health,
    tables: Tables,
    vehicle: &Vehicle,
    settings: &Settings,
) -> Result<()> {
    let control = ControlService::new(shared, vehicle, settings)?;
    let stage = StageService::new(shared, vehicle, &control.empty_seats);
    let car = VehicleService { shared: shared.clone(), vehicle: vehicle.clone() };
    let own_vehicle = OwnVehicleServer::new(car.clone()).max_decoding_message_size(MAX_REQUEST_BYTES);
    let car = (control.node == NodeId::Plant)
        .then(|| VehicleServer::new(car).max_decoding_message_size(MAX_REQUEST_BYTES));
    let code_memory = (control.node == NodeId::Plant).then(|| {
        CodeMemoryServer::new(control.code_copies.clone()).max_decoding_message_size(MAX_REQUEST_BYTES)
    });
    if let Some(keeper) = control.code_keeper.clone() {
        tokio::spawn(async move { keeper.run(&tables).await }.in_current_span());
    }
    let reflection = || {
        let described = tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(acnet_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET);
        let listed = health.services.iter().chain(&[tonic_health::pb::health_server::SERVICE_NAME]);
        listed.fold(described, |builder, name| builder.with_service_name(*name))
    };
    let served = Server::builder()
        .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
        .http2_keepalive_interval(Some(KEEP_ALIVE))
        .http2_keepalive_timeout(Some(KEEP_ALIVE))
        .add_service(ControlServer::new(control).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_optional_service(car)
        .add_service(own_vehicle)
        .add_optional_service(code_memory)
        .add_service(StageServer::new(stage).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(HealthServer::new(HealthService::from_health_reporter(health.reporter.clone())))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .serve_with_incoming(connections::accept(listener)?);
    Ok(served.await?)
}
