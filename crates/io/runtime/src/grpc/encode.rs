//! Between the nodes' types and protobuf's.

use acnet_control::did_you_mean;
use acnet_node::fault::{ActiveFault, FaultError};
use acnet_node::{Dtc, NodeId, Value, ValueSpec};
use acnet_proto::v1;
use prost_types::Struct;
use prost_types::value::Kind;
use tonic::Status;

pub(super) fn values(values: impl IntoIterator<Item = (&'static str, Value)>) -> Option<Struct> {
    let encode = |value| match value {
        Value::Unknown => Kind::NullValue(0).into(),
        Value::Flag(flag) => flag.into(),
        Value::Number(number) => number.into(),
        Value::Name(name) => (*name).into(),
        Value::List(names) => names.iter().map(|name| (**name).into()).collect::<Vec<_>>().into(),
    };
    Some(Struct {
        fields: values.into_iter().map(|(name, value)| (name.to_owned(), encode(value))).collect(),
    })
}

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

/// The place of a name among a node's values.
pub(super) fn place_of(node: NodeId, specs: &[ValueSpec], name: &str) -> Result<usize, Status> {
    specs.iter().position(|spec| spec.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let group = name.split('.').next().and_then(|group| group.parse::<NodeId>().ok());
        let hint = match group.filter(|&owner| owner != node) {
            Some(owner) => format!("; the {}'s values are read at its own port", owner.title()),
            None => did_you_mean(name, specs.iter().map(|spec| spec.name)),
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
    named.transpose().map_err(|unknown| Status::not_found(clipped(&unknown.to_string())))
}

pub(super) fn refusal(error: FaultError) -> Status {
    match error {
        FaultError::Unknown(text) => Status::not_found(clipped(&text)),
        FaultError::BadParameter(text) => invalid(text),
        FaultError::DoesNotApply(text) => Status::failed_precondition(text),
    }
}

pub(super) fn fault(ActiveFault { fault, remaining, on }: ActiveFault) -> v1::ActiveFault {
    v1::ActiveFault {
        node: fault.node().to_string(),
        name: fault.name().to_owned(),
        params: fault.params().iter().map(|(key, text)| ((*key).to_owned(), text.clone())).collect(),
        remaining_s: remaining.map(|left| left.seconds()),
        resting: !on,
    }
}

pub(super) fn dtcs(dtcs: Vec<Dtc>) -> Vec<v1::Dtc> {
    let encode = |dtc: Dtc| v1::Dtc {
        code: dtc.code.name.to_owned(),
        description: dtc.code.doc.to_owned(),
        failing: dtc.failing,
        status: dtc.status().into(),
        snapshot: values(dtc.snapshot),
    };
    dtcs.into_iter().map(encode).collect()
}
