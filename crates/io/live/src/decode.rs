//! From protobuf messages to the car's types. A node, value or fault that this release lacks is passed over.

use acnet_car::{Error, State, StoredCode};
use acnet_control::Millis;
use acnet_model::fault::{ActiveFault, FaultSpec};
use acnet_model::{NodeId, Refusal, ValueId};
use acnet_proto::v1;
use acnet_proto::values::decode_all;

/// Refuses another node's state, which is what a wrong port offset can bring.
pub(crate) fn state(node: NodeId, asked: &[ValueId], state: v1::State) -> Result<State, Error> {
    if state.node != node.name() {
        let (title, other) = (node.title(), state.node);
        return Err(
            Refusal::Invalid(format!("{other} answers on the {title}'s port; check --port-offset")).into()
        );
    }
    let code = |dtc: v1::Dtc| StoredCode { name: dtc.code, doc: dtc.description, status: dtc.status as u8 };
    Ok(State {
        node,
        vehicle: state.vehicle,
        vehicle_hash: state.vehicle_hash,
        time: Millis::from_seconds(state.time_s),
        speed: state.speed,
        achieved_speed: state.achieved_speed,
        fast_forward_left: Millis::from_seconds(state.fast_forward_left_s),
        pid: Some(state.pid),
        is_stand_in: state.stand_in,
        not_ready: Some(state.not_ready).filter(|reason| !reason.is_empty()),
        values: decode_all(state.values, asked).collect(),
        faults: faults(state.faults),
        dtcs: state.dtcs.into_iter().map(code).collect(),
        empty_seats: state.empty_seats.iter().filter_map(|name| name.parse().ok()).collect(),
        forced: state.forced.iter().filter_map(|name| acnet_catalog::named(name)).collect(),
    })
}

pub(crate) fn faults(faults: Vec<v1::ActiveFault>) -> Vec<ActiveFault> {
    let decode = |fault: v1::ActiveFault| {
        let node = fault.node.parse().ok()?;
        Some(ActiveFault {
            node,
            name: FaultSpec::find(node, &fault.name).ok()?.name,
            params: fault.params.into_iter().collect(),
            remaining: fault.remaining_s.map(Millis::from_seconds),
            on: !fault.resting,
        })
    };
    faults.into_iter().filter_map(decode).collect()
}
