//! Between the nodes' types and protobuf's.

use acnet_model::fault::ActiveFault;
use acnet_model::{Dtc, NodeId, OwnNode, Refusal, ValueId};
use acnet_proto::v1;
use acnet_proto::values::encode_all;
use acnet_text::did_you_mean;
use prost_types::value::Kind;
use tonic::Status;

/// A value as a user would type it, so that one parser checks what comes by any road.
pub(super) fn text(value: &prost_types::Value) -> String {
    match &value.kind {
        Some(Kind::BoolValue(flag)) => flag.to_string(),
        Some(Kind::NumberValue(number)) => number.to_string(),
        Some(Kind::StringValue(text)) => text.clone(),
        Some(Kind::ListValue(list)) => list.values.iter().map(text).collect::<Vec<_>>().join(" "),
        Some(Kind::StructValue(_)) => "{…}".to_owned(),
        Some(Kind::NullValue(_)) | None => "null".to_owned(),
    }
}

/// The one of that name among a node's values.
pub(super) fn find(of: &dyn OwnNode, name: &str) -> Result<ValueId, Status> {
    let (node, own) = (of.id(), [of.values(), of.unlisted_values()]);
    own.iter().find_map(|ids| ValueId::among(ids, name)).ok_or_else(|| {
        let group = name.split('.').next().and_then(|group| group.parse::<NodeId>().ok());
        let hint = match group.filter(|&owner| owner != node) {
            Some(owner) => format!("; the {}'s values are read at its own port", owner.title()),
            None if of.is_stand_in() => "; it is a stand-in, which says nothing of itself".to_owned(),
            None => did_you_mean(name, own.into_iter().flatten().map(|id| id.name)),
        };
        Status::not_found(format!("the {} has no value `{}`{hint}", node.title(), clipped(name)))
    })
}

/// A status message travels in a header, which clients limit to some KiB.
fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(1500)]
}

pub(super) fn invalid(message: impl AsRef<str>) -> Status {
    Status::invalid_argument(clipped(message.as_ref()))
}

pub(super) fn node(name: &str) -> Result<Option<NodeId>, Status> {
    let named = Some(name).filter(|name| !name.is_empty()).map(str::parse::<NodeId>);
    named.transpose().map_err(|unknown| refusal(unknown.into()))
}

pub(super) fn refusal(error: Refusal) -> Status {
    match error {
        Refusal::Unknown(text) => Status::not_found(clipped(&text)),
        Refusal::Invalid(text) => invalid(text),
        Refusal::NotFitted(text) => Status::failed_precondition(text),
    }
}

pub(super) fn fault(fault: ActiveFault) -> v1::ActiveFault {
    v1::ActiveFault {
        node: fault.node.to_string(),
        name: fault.name.to_owned(),
        params: fault.params.into_iter().collect(),
        remaining_s: fault.remaining.map(|left| left.seconds()),
        resting: !fault.on,
    }
}

pub(super) fn dtcs(dtcs: Vec<Dtc>) -> Vec<v1::Dtc> {
    let encode = |dtc: Dtc| v1::Dtc {
        code: dtc.code.name.to_owned(),
        description: dtc.code.doc.to_owned(),
        failing: dtc.failing,
        status: dtc.status().into(),
        snapshot: encode_all(dtc.snapshot),
    };
    dtcs.into_iter().map(encode).collect()
}
