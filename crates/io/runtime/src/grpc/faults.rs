//! Listing, injecting and clearing faults, wherever they are kept.

use acnet_node::NodeId;
use acnet_node::fault::{ActiveFault, COMMON_PARAMS, Fault, FaultSpec, Param, ParamKind};
use acnet_proto::v1;
use tonic::Status;
use tracing::info;

use super::control::ControlService;
use super::encode;

impl ControlService {
    pub(super) fn catalogue(&self, node: NodeId) -> v1::ListFaultsResponse {
        let parameter = |param: &Param| {
            let (min, max) = match param.kind {
                ParamKind::Number { min, max, .. } => (Some(min), Some(max)),
                _ => (None, None),
            };
            v1::Parameter {
                name: param.name.to_owned(),
                description: param.doc.to_owned(),
                default_value: param.default.map(str::to_owned),
                choices: param.choices(node, &self.vehicle).into_iter().map(str::to_owned).collect(),
                min,
                max,
            }
        };
        let mut list = v1::ListFaultsResponse::default();
        for spec in FaultSpec::of(node) {
            let name = spec.name.to_owned();
            match Fault::plain(&self.vehicle, node, spec.name) {
                Ok(_) => list.faults.push(v1::FaultInfo {
                    name,
                    description: spec.doc.to_owned(),
                    params: spec.params.iter().chain(COMMON_PARAMS).map(parameter).collect(),
                }),
                Err(why) => list.not_applicable.push(v1::NotApplicable { name, reason: why.to_string() }),
            }
        }
        list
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
        if fault.site() != self.node {
            let Some(plant) = &self.plant else {
                return Err(Status::failed_precondition(format!(
                    "{} happens inside the {}, so only a running ecu-{node} can take it",
                    fault.name(),
                    node.title()
                )));
            };
            return plant.inject(request).await;
        }
        info!("injected {node} {}", fault.name());
        let active =
            encode::fault(ActiveFault { remaining: fault.duration(), on: true, fault: fault.clone() });
        self.shared.visit(|host| {
            let now = host.now;
            host.node().inject(now, fault);
        });
        Ok(v1::InjectFaultResponse { fault: Some(active) })
    }

    pub(super) async fn clear(
        &self,
        request: &v1::ClearFaultsRequest,
    ) -> Result<Vec<v1::ActiveFault>, Status> {
        let node = self.named(&request.node)?;
        let name = Some(request.name.as_str()).filter(|name| !name.is_empty());
        if let Some(name) = name {
            let others = if self.node == NodeId::Plant { &NodeId::ECUS[..] } else { &[] };
            FaultSpec::find(node.unwrap_or_else(|| self.owner_among(others, name)), name)
                .map_err(encode::refusal)?;
        }
        let mut cleared = Vec::new();
        for fault in self.shared.visit(|host| host.node().clear_faults(node, name)) {
            info!("cleared {} {}", fault.node(), fault.name());
            cleared.push(encode::fault(ActiveFault { fault, remaining: None, on: true }));
        }
        cleared.extend(self.clear_in_plant(&request.name).await?);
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
