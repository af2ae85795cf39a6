//! Values as protobuf carries them, for both ends.

use acnet_model::{Value, ValueId};
use prost_types::Struct;
use prost_types::value::Kind;

pub fn encode(value: &Value) -> prost_types::Value {
    match value {
        Value::Unknown => Kind::NullValue(0).into(),
        Value::Flag(flag) => (*flag).into(),
        Value::Number(number) => (*number).into(),
        Value::Name(name) => (**name).into(),
        Value::List(names) => names.iter().map(|name| (**name).into()).collect::<Vec<_>>().into(),
    }
}

pub fn encode_all(values: impl IntoIterator<Item = (ValueId, Value)>) -> Option<Struct> {
    Some(Struct {
        fields: values.into_iter().map(|(id, value)| (id.name.to_owned(), encode(&value))).collect(),
    })
}

fn decode(given: prost_types::Value) -> Value {
    match given.kind {
        Some(Kind::BoolValue(flag)) => Value::Flag(flag),
        Some(Kind::NumberValue(number)) => Value::Number(number),
        Some(Kind::StringValue(name)) => Value::Name(name.into()),
        Some(Kind::ListValue(list)) => {
            Value::List(list.values.into_iter().map(|item| decode(item).to_string().into()).collect())
        }
        _ => Value::Unknown,
    }
}

/// Those of `ids` that are there, in the order of `ids`.
pub fn decode_all(values: Option<Struct>, ids: &[ValueId]) -> impl Iterator<Item = (ValueId, Value)> {
    let mut fields = values.unwrap_or_default().fields;
    ids.iter().filter_map(move |&id| Some((id, decode(fields.remove(id.name)?))))
}
