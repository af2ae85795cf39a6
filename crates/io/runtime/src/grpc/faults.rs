//! Listing, injecting and clearing faults. For outside clients, an ECU's port passes on those that the plant keeps.

use acnet_model::fault::{Fault, FaultFilter, FaultSpec, Param};
use acnet_model::{Command, NodeId};
use acnet_proto::v1;
use tonic::Status;
use tracing::info;

use super::control::ControlService;
use super::encode;

impl ControlService {
    pub(super) fn catalogue(&self, node: NodeId) -> v1::ListFaultsResponse {
        let parameter = |param: &Param| v1::Parameter {
            name: param.name.to_owned(),
            description: param.doc.to_owned(),
            default_value: param.default.map(str::to_owned),
            choices: param.choices(node, &self.vehicle).into_iter().map(str::to_owned).collect(),
            min: param.range().map(|[min, _]| min),
            max: param.range().map(|[_, max]| max),
        };
        let info = |spec: &FaultSpec| v1::FaultInfo {
            name: spec.name.to_owned(),
            description: spec.doc.to_owned(),
            params: spec.all_params().map(parameter).collect(),
        };
        let (fitting, others) = FaultSpec::on(&self.vehicle, node);
        let others =
            others.into_iter().map(|(name, reason)| v1::NotApplicable { name: name.to_owned(), reason });
        v1::ListFaultsResponse {
            faults: fitting.into_iter().map(info).collect(),
            not_applicable: others.collect(),
        }
    }

    /// The node that a request names. Only the plant's port speaks for others.
    fn named(&self, name: &str) -> Result<Option<NodeId>, Status> {
        match encode::node(name)? {
            Some(other) if other != self.node && self.node != NodeId::Plant => {
                Err(encode::invalid(format!("this is the port of {}, not of {other}", self.node)))
            }
            named => Ok(named),
        }
    }

    /// The first of `others` that has a fault of that name, or else this node.
    fn owner_among(&self, others: &[NodeId], name: &str) -> NodeId {
        others.iter().copied().find(|&other| FaultSpec::find(other, name).is_ok()).unwrap_or(self.node)
    }

    pub(super) async fn inject(
        &self,
        request: v1::InjectFaultRequest,
    ) -> Result<v1::InjectFaultResponse, Status> {
        let node =
            self.named(&request.node)?.unwrap_or_else(|| self.owner_among(&self.empty_seats, &request.name));
        let given = request.params.iter().flat_map(|params| &params.fields);
        let duration = (!request.duration.is_empty()).then(|| ("duration", request.duration.clone()));
        let params = given.map(|(key, value)| (key.as_str(), encode::text(value))).chain(duration);
        let fault = Fault::new(&self.vehicle, node, &request.name, params).map_err(encode::refusal)?;
        if fault.keeper() != self.node {
            return match &self.plant {
                Some(plant) => plant.inject(request).await,
                None => Err(Status::failed_precondition(fault.needs_its_process())),
            };
        }
        info!("injected {node} {}", fault.name());
        let active = encode::fault(fault.active());
        self.shared.apply(&Command::Inject(fault)).map_err(encode::refusal)?;
        Ok(v1::InjectFaultResponse { fault: Some(active) })
    }

    pub(super) async fn clear(
        &self,
        request: &v1::ClearFaultsRequest,
    ) -> Result<Vec<v1::ActiveFault>, Status> {
        let node = self.named(&request.node)?;
        let others = if self.node == NodeId::Plant { &NodeId::ECUS[..] } else { &[] };
        let find = |name| FaultSpec::find(node.unwrap_or_else(|| self.owner_among(others, name)), name);
        let spec = Some(&*request.name).filter(|name| !name.is_empty()).map(find).transpose();
        let filter = FaultFilter { node, name: spec.map_err(encode::refusal)?.map(|spec| spec.name) };
        let (ended, _) = self.shared.apply(&Command::ClearFaults(filter)).map_err(encode::refusal)?;
        ended.iter().for_each(|fault| info!("cleared {} {}", fault.node, fault.name));
        let mut cleared: Vec<_> = ended.into_iter().map(encode::fault).collect();
        if !request.kept_only {
            cleared.extend(self.clear_in_plant(&request.name).await?);
        }
        Ok(cleared)
    }

    /// A plant that is silent on the harness too is gone, and its faults with it.
    pub(super) async fn clear_in_plant(&self, name: &str) -> Result<Vec<v1::ActiveFault>, Status> {
        let Some(plant) = &self.plant else { return Ok(Vec::new()) };
        match plant.clear(name).await {
            Err(_) if !self.shared.visit(|host| host.hears_plant()) => Ok(Vec::new()),
            cleared => cleared,
        }
    }
}
