//! Each command as gRPC calls, straight to the nodes that carry it out.

use acnet_car::Error;
use acnet_model::fault::{ActiveFault, FaultFilter};
use acnet_model::{Assignment, Command, NodeId, Refusal};
use acnet_proto::v1;
use acnet_proto::v1::vehicle_client::VehicleClient;
use acnet_proto::values::encode;

use crate::port::names;
use crate::{Network, decode};

pub(crate) async fn apply(network: &Network, command: &Command) -> Result<Vec<ActiveFault>, Error> {
    let plant = network.port(NodeId::Plant);
    let mut car = VehicleClient::new(plant.channel.clone());
    match command {
        Command::Set(assignments) => {
            let assignment =
                |it: &Assignment| v1::Assignment { name: it.id.name.into(), value: Some(encode(&it.value)) };
            let request =
                v1::SetRequest { values: None, in_order: assignments.iter().map(assignment).collect() };
            plant.call(car.set(request)).await?;
        }
        Command::Force(assignments) => {
            let values = fields(assignments.iter().map(|it| (it.id.name, encode(&it.value))))?;
            plant.call(car.force(v1::ForceRequest { values })).await?;
        }
        Command::Release(ids) => {
            plant.call(car.release(v1::ReleaseRequest { names: names(ids) })).await?;
        }
        Command::Service(job) => {
            let request = v1::ServiceRequest {
                action: job.action().name().to_owned(),
                part: job.part().map_or("", |part| part.name).to_owned(),
                grams: job.grams(),
            };
            plant.call(car.service(request)).await?;
        }
        Command::Inject(fault) => {
            let request = v1::InjectFaultRequest {
                node: fault.node().to_string(),
                name: fault.name().to_owned(),
                params: fields(fault.params().iter().map(|(key, text)| (*key, text.as_str().into())))?,
                duration: String::new(),
            };
            let keeper = network.port(fault.keeper());
            keeper.call(keeper.control().inject_fault(request)).await?;
        }
        Command::ClearFaults(filter) => return clear_faults(network, *filter).await,
        Command::ClearCodes(ecu) => {
            let ecu = network.port(*ecu);
            ecu.call(ecu.control().clear_dtcs(v1::ClearDtcsRequest {})).await?;
        }
        // An ECU's port sees to the plant's part.
        Command::Reset(node) => {
            let node = network.port(*node);
            node.call(node.control().reset(v1::ResetRequest::default())).await?;
        }
        Command::Park(soak) => {
            let parked =
                Some(v1::Parked { ambient_c: soak.ambient_c, humidity_pct: Some(soak.humidity_pct) });
            plant.call(plant.control().reset(v1::ResetRequest { parked })).await?;
        }
    }
    Ok(Vec::new())
}

fn fields<'a>(
    pairs: impl Iterator<Item = (&'a str, prost_types::Value)>,
) -> Result<Option<prost_types::Struct>, Refusal> {
    let mut object = prost_types::Struct::default();
    for (key, value) in pairs {
        if object.fields.insert(key.to_owned(), value).is_some() {
            return Err(Refusal::Invalid(format!("{key} is given twice")));
        }
    }
    Ok(Some(object))
}

/// A node that does not answer is an error, but does not keep the others' faults from ending. One that is not
/// running has none, which is worth an error only if nobody is there, or if the plant's own were meant.
async fn clear_faults(network: &Network, filter: FaultFilter) -> Result<Vec<ActiveFault>, Error> {
    let request = v1::ClearFaultsRequest {
        node: filter.node.map(|node| node.to_string()).unwrap_or_default(),
        name: filter.name.unwrap_or_default().to_owned(),
        kept_only: true,
    };
    let (mut ended, mut errors, mut has_answer) = (Vec::new(), Vec::new(), false);
    // The plant comes last, and even if it cannot have such a fault: it tells a dead ECU from no network.
    let ecus = filter.keepers().iter().filter(|&node| node != NodeId::Plant);
    for keeper in ecus.chain([NodeId::Plant]).map(|node| network.port(node)) {
        if has_answer && !filter.keepers().contains(keeper.node) {
            continue;
        }
        match keeper.call(keeper.control().clear_faults(request.clone())).await {
            Ok(answer) => {
                ended.extend(decode::faults(answer.cleared));
                has_answer = true;
            }
            Err(error) => errors.push(error),
        }
    }
    ended.sort_by_key(|fault| fault.node);
    let counts = |error: &Error| match error {
        Error::NotRunning { node: NodeId::Plant, .. } if filter.node.is_none() => true,
        Error::NotRunning { .. } => !has_answer && filter.node.is_some(),
        _ => true,
    };
    errors.into_iter().find(counts).map_or(Ok(ended), Err)
}
