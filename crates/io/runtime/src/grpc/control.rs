//! The `Control` service.

use std::sync::Arc;

use acnet_model::{Command, NodeId, Soak, ValueId};
use acnet_proto::v1;
use acnet_proto::v1::control_server::Control;
use acnet_vehicle::Vehicle;
use tokio::sync::Semaphore;
use tonic::{Request, Response, Status};
use tracing::info;

use super::code_memory::{CodeKeeper, Copies};
use super::connections::InUse;
use super::encode;
use super::plant_port::PlantPort;
use super::stage::{note_change, note_change_of};
use super::state::{Asked, MAX_WATCHERS, States};
use crate::host::Shared;
use acnet_settings::Settings;

pub(super) type Reply<T> = Result<Response<T>, Status>;

#[derive(Clone)]
pub(super) struct ControlService {
    pub(super) node: NodeId,
    pub(super) values: &'static [ValueId],
    pub(super) shared: Shared,
    pub(super) vehicle: Vehicle,
    /// An ECU's only.
    pub(super) plant: Option<PlantPort>,
    pub(super) code_keeper: Option<CodeKeeper>,
    /// The plant's only.
    pub(super) code_copies: Copies,
    pub(super) empty_seats: Vec<NodeId>,
    pub(super) watchers: Arc<Semaphore>,
}

impl ControlService {
    pub(super) fn new(
        shared: &Shared,
        vehicle: &Vehicle,
        settings: &Settings,
    ) -> anyhow::Result<ControlService> {
        let (node, values) = shared.visit(|host| (host.node.id(), host.node.values()));
        let (plant, empty_seats) = match node {
            NodeId::Plant => (None, settings.without.clone()),
            ecu => (Some(PlantPort::new(ecu, settings)?), Vec::new()),
        };
        let watchers = Arc::new(Semaphore::new(MAX_WATCHERS));
        Ok(ControlService {
            node,
            values,
            shared: shared.clone(),
            vehicle: vehicle.clone(),
            code_keeper: plant
                .as_ref()
                .filter(|_| !shared.lock().node.is_stand_in())
                .map(|plant| CodeKeeper::new(shared, plant)),
            plant,
            code_copies: Copies::default(),
            empty_seats,
            watchers,
        })
    }

    /// Whatever an answer says of the codes still holds after a kill that follows it.
    pub(super) async fn flush_codes(&self) {
        if let Some(keeper) = &self.code_keeper {
            keeper.flush().await;
        }
    }
}

#[tonic::async_trait]
impl Control for ControlService {
    async fn list_faults(&self, request: Request<v1::ListFaultsRequest>) -> Reply<v1::ListFaultsResponse> {
        Ok(self.catalogue(encode::node(&request.get_ref().node)?.unwrap_or(self.node)).into())
    }

    async fn inject_fault(&self, request: Request<v1::InjectFaultRequest>) -> Reply<v1::InjectFaultResponse> {
        note_change_of(encode::node(&request.get_ref().node)?, &self.shared, &request, "was given a fault");
        self.inject(request.into_inner()).await.map(Response::new)
    }

    async fn clear_faults(&self, request: Request<v1::ClearFaultsRequest>) -> Reply<v1::ClearFaultsResponse> {
        note_change_of(
            encode::node(&request.get_ref().node)?,
            &self.shared,
            &request,
            "had its faults cleared",
        );
        Ok(v1::ClearFaultsResponse { cleared: self.clear(request.get_ref()).await? }.into())
    }

    async fn get_state(&self, request: Request<v1::GetStateRequest>) -> Reply<v1::State> {
        let v1::GetStateRequest { names, values_only, no_values, kept_only } = request.into_inner();
        let ids = if no_values { Vec::new() } else { self.ids(&names)? };
        Ok(self.state(&Asked { ids, values_only, kept_only }).await.into())
    }

    type WatchStateStream = States;

    async fn watch_state(&self, request: Request<v1::WatchStateRequest>) -> Reply<States> {
        self.watch(InUse::by(&request), request.into_inner()).map(Response::new)
    }

    async fn read_dtcs(&self, _: Request<v1::ReadDtcsRequest>) -> Reply<v1::ReadDtcsResponse> {
        let dtcs = encode::dtcs(self.shared.visit(|host| host.node.dtcs()));
        self.flush_codes().await;
        Ok(v1::ReadDtcsResponse { dtcs }.into())
    }

    async fn clear_dtcs(&self, request: Request<v1::ClearDtcsRequest>) -> Reply<v1::ClearDtcsResponse> {
        note_change(&self.shared, &request, "had its codes cleared");
        self.shared.apply(&Command::ClearCodes(self.node)).map_err(encode::refusal)?;
        self.flush_codes().await;
        Ok(v1::ClearDtcsResponse {}.into())
    }

    async fn reset(&self, request: Request<v1::ResetRequest>) -> Reply<v1::ResetResponse> {
        note_change(&self.shared, &request, "was reset");
        let command = match request.into_inner().parked {
            None => Command::Reset(self.node),
            Some(_) if self.node != NodeId::Plant => {
                return Err(encode::invalid("only the plant can be parked"));
            }
            Some(v1::Parked { ambient_c, humidity_pct }) => {
                let usual = Soak::at(ambient_c);
                Command::Park(Soak { humidity_pct: humidity_pct.unwrap_or(usual.humidity_pct), ..usual })
            }
        };
        self.clear_in_plant("").await?;
        let (_, now) = self.shared.apply(&command).map_err(encode::refusal)?;
        self.code_copies.erase();
        self.flush_codes().await;
        info!("reset");
        Ok(v1::ResetResponse { time_s: now.seconds() }.into())
    }
}
