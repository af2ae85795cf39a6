//! What the page shows of one moment.

use acnet_car::{Link, Presence, Snapshot, StoredCode, explain};
use acnet_model::NodeId;
use acnet_model::fault::ActiveFault;
use acnet_vehicle::Vehicle;
use serde_json::{Value as Json, json};

use crate::Audience;

/// A node that does not answer has no values in it.
pub fn of(vehicle: Option<&Vehicle>, snapshot: &Snapshot, frames: Vec<Json>, audience: Audience) -> Json {
    let plant = snapshot.state(NodeId::Plant);
    let values = NodeId::ALL.iter().filter_map(|&node| snapshot.state(node)).flat_map(|state| &state.values);
    let values = values.filter(|(id, _)| audience.sees(id.name)).map(|(id, it)| (id.name, id.to_json(it)));
    let mut state = json!({
        "timeS": plant.map(|plant| plant.time.seconds()),
        "speed": plant.map(|plant| plant.speed),
        "achievedSpeed": plant.map(|plant| plant.achieved_speed),
        "fastForwardS": plant.map(|plant| plant.fast_forward_left.seconds()),
    });
    state["values"] = values.collect();
    state["frames"] = frames.into();
    if audience == Audience::Instructor {
        state["nodes"] = NodeId::ECUS.iter().map(|&node| ecu(node, snapshot)).collect();
        state["faults"] = snapshot.faults().into_iter().map(fault).collect();
        state["forced"] = plant.iter().flat_map(|plant| &plant.forced).map(|id| id.name).collect();
        state["chain"] = vehicle.map(|vehicle| chain(vehicle, snapshot)).into();
    }
    state
}

fn ecu(node: NodeId, snapshot: &Snapshot) -> Json {
    let state = snapshot.state(node);
    let not_ready = state.and_then(|state| state.not_ready.as_ref());
    let health = match snapshot.presence(node) {
        Presence::Dead => "dead",
        Presence::EmptySeat | Presence::StandIn => "empty-seat",
        Presence::Running if snapshot.is_unpowered(node) => "unpowered",
        Presence::Running if not_ready.is_some() => "not-ready",
        Presence::Running => "running",
    };
    let code = |dtc: &StoredCode| json!({ "code": dtc.name, "doc": dtc.doc, "failing": dtc.is_failing() });
    let dtcs: Json = state.iter().flat_map(|state| &state.dtcs).map(code).collect();
    json!({ "node": node.name(), "health": health, "notReady": not_ready, "dtcs": dtcs })
}

fn fault(fault: &ActiveFault) -> Json {
    json!({
        "node": fault.node.name(),
        "name": fault.name,
        "text": fault.to_string(),
        "remainingS": fault.remaining.map(|left| left.seconds()),
        "on": fault.on,
    })
}

fn chain(vehicle: &Vehicle, snapshot: &Snapshot) -> Json {
    let explanation = explain(vehicle, snapshot);
    let link = |link: &Link| json!({ "state": link.state.name(), "detail": link.detail });
    let links: Json = explanation.links.iter().map(link).collect();
    json!({ "compressorOn": explanation.compressor_on, "summary": explanation.summary, "links": links })
}
