use acnet_model::NodeId;
use acnet_model::fault::{COMMON_PARAMS, Fault, FaultSpec, Param, ParamKind};
use acnet_model::service::Job;
use acnet_vehicle::Vehicle;

use super::{head, section, vehicles};

const INTRODUCTION: &str = "\
`acnet fault inject NODE FAULT [KEY=VALUE…]` starts a fault. Each works with no parameters.
`acnet fault list` shows those that apply to the running vehicle, with the names that their parameters take.
A [repair](../workshop.md#jobs) is given for the default door, side or place, and under \"Every ECU\" for the amp.";

pub(crate) fn page() -> String {
    let is_shared =
        |spec: &FaultSpec| NodeId::ECUS.iter().all(|&node| FaultSpec::find(node, spec.name).is_ok());
    let mut page = head("Faults", INTRODUCTION);
    let common = COMMON_PARAMS.iter().map(|it| [format!("`{}`", it.name), takes(it), it.doc.to_owned()]);
    page += &section("## Parameters of every fault", ["name", "takes", "meaning"], common);
    for node in NodeId::ALL {
        let rows = FaultSpec::of(node)
            .filter(|spec| !is_shared(spec))
            .map(|spec| row(node, spec, vehicles(|vehicle| Fault::plain(vehicle, node, spec.name).is_ok())));
        page +=
            &section(&format!("## {node}"), ["fault", "effect", "parameters", "vehicles", "repair"], rows);
    }
    let rows = FaultSpec::of(NodeId::Ecm)
        .filter(|spec| is_shared(spec))
        .map(|spec| row(NodeId::Acamp, spec, ecus(spec)));
    page + &section("## Every ECU", ["fault", "effect", "parameters", "ECUs", "repair"], rows)
}

fn row(node: NodeId, spec: &FaultSpec, applies_to: String) -> [String; 5] {
    let params: Vec<_> =
        spec.params.iter().map(|it| format!("`{}` ({}): {}", it.name, takes(it), it.doc)).collect();
    let on = |id| Fault::plain(&Vehicle::builtin(id).unwrap(), node, spec.name).ok();
    let jobs = Job::repair_of(&Vehicle::builtin_ids().find_map(on).unwrap());
    let repair = Vec::from_iter(jobs.iter().map(|job| format!("`{job}`"))).join(", ");
    [format!("`{}`", spec.name), spec.doc.to_owned(), params.join("<br>"), applies_to, repair]
}

fn ecus(spec: &FaultSpec) -> String {
    let on = |node: NodeId| {
        let applies = |vehicle: &Vehicle| Fault::plain(vehicle, node, spec.name).is_ok();
        match vehicles(applies).as_str() {
            "none" => None,
            "all" => Some(node.to_string()),
            some => Some(format!("{node} ({some})")),
        }
    };
    NodeId::ECUS.into_iter().filter_map(on).collect::<Vec<_>>().join(", ")
}

fn takes(param: &Param) -> String {
    let range = match param.kind {
        ParamKind::Number { min, max, .. } => format!("{min} to {max}"),
        ParamKind::Time { min, max } if max.seconds() > 3600.0 => format!("a time from {min}"),
        ParamKind::Time { min, max } => format!("{min} to {max}"),
        // No vehicle has more doors or sun sensors.
        ParamKind::Door | ParamKind::Side | ParamKind::LeakPlace => {
            param.choices(NodeId::Acamp, &Vehicle::builtin("qx56-2010").unwrap()).join(", ")
        }
        ParamKind::Message | ParamKind::Signal => "a name".to_owned(),
        ParamKind::SignalValue => "a number or a name".to_owned(),
        ParamKind::Seed => "a whole number".to_owned(),
    };
    param.default.map_or(range.clone(), |default| format!("{range}; by default {default}"))
}
