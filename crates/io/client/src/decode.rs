//! From protobuf messages to this crate's types. A node that this release does not know is passed over.

use std::collections::BTreeMap;

use acnet_control::Millis;
use acnet_node::{NodeId, Value};
use acnet_proto::v1;
use prost_types::value::Kind;

use crate::{ActiveFault, Catalogue, Dtc, Error, FaultInfo, ParamInfo, State};

/// Refuses another node's state, which is what a wrong port offset can bring.
pub(crate) fn state(node: NodeId, state: v1::State) -> Result<State, Error> {
    if state.node != node.name() {
        let (title, other) = (node.title(), state.node);
        return Err(Error::Refused(format!("{other} answers on the {title}'s port; check --port-offset")));
    }
    Ok(State {
        node,
        vehicle: state.vehicle,
        vehicle_hash: state.vehicle_hash,
        time: Millis::from_seconds(state.time_s),
        speed: state.speed,
        achieved_speed: state.achieved_speed,
        pid: state.pid,
        not_ready: Some(state.not_ready).filter(|reason| !reason.is_empty()),
        values: values(state.values),
        faults: faults(state.faults),
        dtcs: dtcs(state.dtcs),
        empty_seats: state.empty_seats.iter().filter_map(|name| name.parse().ok()).collect(),
        forced: state.forced,
    })
}

pub fn values(values: Option<prost_types::Struct>) -> BTreeMap<String, Value> {
    values.unwrap_or_default().fields.into_iter().map(|(name, it)| (name, value(it))).collect()
}

fn value(given: prost_types::Value) -> Value {
    match given.kind {
        Some(Kind::BoolValue(flag)) => Value::Flag(flag),
        Some(Kind::NumberValue(number)) => Value::Number(number),
        Some(Kind::StringValue(name)) => Value::Name(name.into()),
        Some(Kind::ListValue(list)) => {
            Value::List(list.values.into_iter().map(|item| value(item).to_string().into()).collect())
        }
        _ => Value::Unknown,
    }
}

pub(crate) fn faults(faults: Vec<v1::ActiveFault>) -> Vec<ActiveFault> {
    let decode = |fault: v1::ActiveFault| {
        Some(ActiveFault {
            node: fault.node.parse().ok()?,
            name: fault.name,
            params: fault.params.into_iter().collect(),
            remaining: fault.remaining_s.map(Millis::from_seconds),
            on: !fault.resting,
        })
    };
    faults.into_iter().filter_map(decode).collect()
}

pub(crate) fn dtcs(dtcs: Vec<v1::Dtc>) -> Vec<Dtc> {
    let decode = |dtc: v1::Dtc| Dtc {
        code: dtc.code,
        doc: dtc.description,
        failing: dtc.failing,
        status: dtc.status as u8,
        snapshot: values(dtc.snapshot),
    };
    dtcs.into_iter().map(decode).collect()
}

pub(crate) fn catalogue(list: v1::ListFaultsResponse) -> Catalogue {
    let param = |param: v1::Parameter| ParamInfo {
        name: param.name,
        doc: param.description,
        default: param.default_value,
        range: param.min.zip(param.max).map(Into::into),
        choices: param.choices,
    };
    let fault = |fault: v1::FaultInfo| FaultInfo {
        name: fault.name,
        doc: fault.description,
        params: fault.params.into_iter().map(param).collect(),
    };
    Catalogue {
        faults: list.faults.into_iter().map(fault).collect(),
        not_applicable: list.not_applicable.into_iter().map(|it| (it.name, it.reason)).collect(),
    }
}
