//! The `Vehicle` service.

use acnet_control::Millis;
use acnet_node::{Access, NodeId, Value, ValueSpec};
use acnet_plant::Plant;
use acnet_proto::v1;
use acnet_proto::v1::vehicle_server;
use acnet_vehicle::Vehicle;
use prost_types::Struct;
use tonic::{Request, Status};

use super::control::Reply;
use super::encode;
use super::stage::note_change;
use crate::host::Shared;
use crate::role::Role;

pub(super) struct VehicleService {
    pub(super) shared: Shared,
    pub(super) vehicle: Vehicle,
}

/// A value's place in the plant's table, its name, and what it is to be.
type Change = (usize, &'static str, Value);

fn find(name: &str, access: Access) -> Result<(usize, &'static ValueSpec), Status> {
    let specs = acnet_plant::values();
    let place = encode::place_of(NodeId::Plant, specs, name)?;
    let spec = &specs[place];
    match spec.access {
        allowed if allowed >= access => Ok((place, spec)),
        Access::Read => Err(encode::invalid(format!("{} can only be read", spec.name))),
        _ => Err(encode::invalid(format!("{} can be set, but not forced or released", spec.name))),
    }
}

impl VehicleService {
    fn check(&self, name: &str, given: &prost_types::Value, access: Access) -> Result<Change, Status> {
        let (place, spec) = find(name, access)?;
        let value = spec.parse(&encode::text(given)).map_err(encode::invalid)?;
        acnet_plant::check(&self.vehicle, spec.name, &value).map_err(Status::failed_precondition)?;
        Ok((place, spec.name, value))
    }

    fn check_all(&self, values: Option<Struct>, access: Access) -> Result<Vec<Change>, Status> {
        let given = values.unwrap_or_default().fields;
        let checked = given.iter().map(|(name, value)| self.check(name, value, access));
        let mut changes = checked.collect::<Result<Vec<_>, _>>()?;
        changes.sort_by_key(|(place, ..)| *place);
        Ok(changes)
    }

    fn with_plant(&self, work: impl FnOnce(&mut Plant, Millis) -> Result<(), String>) -> Result<(), Status> {
        self.shared.visit(|host| match &mut host.role {
            Role::Plant(plant, ..) => work(plant, host.now).map_err(Status::failed_precondition),
            Role::Ecu(..) => Err(Status::unimplemented("only the plant serves Vehicle")),
        })
    }

    fn apply(
        &self,
        changes: &[Change],
        apply: fn(&mut Plant, Millis, &str, &Value) -> Result<(), String>,
    ) -> Result<(), Status> {
        if changes.is_empty() {
            return Err(encode::invalid(r#"there is no value; write {"values": {"NAME": VALUE}}"#));
        }
        self.with_plant(|plant, now| {
            changes.iter().try_for_each(|(_, name, value)| apply(plant, now, name, value))
        })
    }
}

#[tonic::async_trait]
impl vehicle_server::Vehicle for VehicleService {
    async fn set(&self, request: Request<v1::SetRequest>) -> Reply<v1::SetResponse> {
        note_change(&self.shared, &request, "had a value set");
        let request = request.into_inner();
        let mut changes = self.check_all(request.values, Access::Set)?;
        for v1::Assignment { name, value } in request.in_order {
            changes.push(self.check(&name, &value.unwrap_or_default(), Access::Set)?);
        }
        self.apply(&changes, Plant::set)?;
        Ok(v1::SetResponse {}.into())
    }

    async fn force(&self, request: Request<v1::ForceRequest>) -> Reply<v1::ForceResponse> {
        note_change(&self.shared, &request, "had a value forced");
        self.apply(&self.check_all(request.into_inner().values, Access::Force)?, Plant::force)?;
        Ok(v1::ForceResponse {}.into())
    }

    async fn release(&self, request: Request<v1::ReleaseRequest>) -> Reply<v1::ReleaseResponse> {
        note_change(&self.shared, &request, "had a value released");
        let found = request.get_ref().names.iter().map(|name| Ok(find(name, Access::Force)?.1.name));
        let mut names = found.collect::<Result<Vec<_>, Status>>()?;
        self.with_plant(|plant, _| {
            if names.is_empty() {
                names.extend(plant.forced());
            }
            names.into_iter().try_for_each(|name| plant.release(name))
        })?;
        Ok(v1::ReleaseResponse {}.into())
    }

    async fn get_vehicle(&self, _: Request<v1::GetVehicleRequest>) -> Reply<v1::GetVehicleResponse> {
        let vehicle = &self.vehicle;
        let (source, name) = (vehicle.source().to_owned(), vehicle.name().to_owned());
        Ok(v1::GetVehicleResponse { source, name, toml: vehicle.to_toml() }.into())
    }
}
