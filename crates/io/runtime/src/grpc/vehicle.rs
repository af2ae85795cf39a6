//! The `Vehicle` service.

use acnet_model::service::Job;
use acnet_model::{Access, Assignment, Command};
use acnet_proto::internal::{self, own_vehicle_server::OwnVehicle};
use acnet_proto::v1;
use acnet_proto::v1::vehicle_server;
use acnet_vehicle::Vehicle;
use prost_types::Struct;
use tonic::{Request, Status};

use super::control::Reply;
use super::encode;
use super::stage::note_change;
use crate::host::Shared;

#[derive(Clone)]
pub(super) struct VehicleService {
    pub(super) shared: Shared,
    pub(super) vehicle: Vehicle,
}

impl VehicleService {
    fn read(&self, name: &str, given: &prost_types::Value, access: Access) -> Result<Assignment, Status> {
        Assignment::parse(encode::find(&*self.shared.lock().node, name)?, &encode::text(given), access)
            .map_err(encode::refusal)
    }

    /// An object has no order, so they take that of the plant's values.
    fn read_all(&self, values: Option<Struct>, access: Access) -> Result<Vec<Assignment>, Status> {
        let given = values.unwrap_or_default().fields;
        let read = given.iter().map(|(name, value)| self.read(name, value, access));
        let mut assignments = read.collect::<Result<Vec<_>, _>>()?;
        assignments.sort_by_key(|assignment| assignment.id);
        Ok(assignments)
    }

    fn apply(&self, command: Command) -> Result<(), Status> {
        if matches!(&command, Command::Set(given) | Command::Force(given) if given.is_empty()) {
            return Err(encode::invalid(r#"there is no value; write {"values": {"NAME": VALUE}}"#));
        }
        self.shared.apply(&command).map(drop).map_err(encode::refusal)
    }
}

#[tonic::async_trait]
impl vehicle_server::Vehicle for VehicleService {
    async fn set(&self, request: Request<v1::SetRequest>) -> Reply<v1::SetResponse> {
        note_change(&self.shared, &request, "had a value set");
        let request = request.into_inner();
        let mut assignments = self.read_all(request.values, Access::Set)?;
        for v1::Assignment { name, value } in request.in_order {
            assignments.push(self.read(&name, &value.unwrap_or_default(), Access::Set)?);
        }
        self.apply(Command::Set(assignments))?;
        Ok(v1::SetResponse {}.into())
    }

    async fn force(&self, request: Request<v1::ForceRequest>) -> Reply<v1::ForceResponse> {
        note_change(&self.shared, &request, "had a value forced");
        self.apply(Command::Force(self.read_all(request.into_inner().values, Access::Force)?))?;
        Ok(v1::ForceResponse {}.into())
    }

    async fn release(&self, request: Request<v1::ReleaseRequest>) -> Reply<v1::ReleaseResponse> {
        note_change(&self.shared, &request, "had a value released");
        let named = request.get_ref().names.iter().map(|name| encode::find(&*self.shared.lock().node, name));
        self.apply(Command::Release(named.collect::<Result<_, _>>()?))?;
        Ok(v1::ReleaseResponse {}.into())
    }

    async fn service(&self, request: Request<v1::ServiceRequest>) -> Reply<v1::ServiceResponse> {
        note_change(&self.shared, &request, "was given a job");
        let v1::ServiceRequest { action, part, grams } = request.into_inner();
        let (part, grams) = (Some(&*part).filter(|it| !it.is_empty()), grams.map(|it| it.to_string()));
        let job = Job::new(&action, part, grams.as_deref()).map_err(encode::refusal)?;
        self.apply(Command::Service(job))?;
        Ok(v1::ServiceResponse { duration_s: job.duration(&self.vehicle).seconds() }.into())
    }

    async fn get_vehicle(&self, _: Request<v1::GetVehicleRequest>) -> Reply<v1::GetVehicleResponse> {
        let vehicle = &self.vehicle;
        let (source, name) = (vehicle.source().to_owned(), vehicle.name().to_owned());
        Ok(v1::GetVehicleResponse { source, name, toml: vehicle.to_toml() }.into())
    }
}

#[tonic::async_trait]
impl OwnVehicle for VehicleService {
    async fn get(&self, _: Request<internal::VehicleRequest>) -> Reply<internal::VehicleFile> {
        Ok(internal::VehicleFile { source: self.vehicle.source().to_owned(), toml: self.vehicle.to_toml() }
            .into())
    }
}
