use acnet_catalog::values;
use acnet_model::{Access, ValueId};

use super::{head, section};

const INTRODUCTION: &str = "\
A value has one name: on the command line, in gRPC, scenarios and CSV files, and on the dashboard. All can be
read. `set` marks those that `acnet set` takes, and `force` those that `acnet force` can also hold. A value is
`unknown` where the vehicle lacks the part, or nothing has been heard of it.

`can.` and `pin.` values are the signals of `vcan0` and `vcan1`, as last seen on the bus.";

pub(crate) fn page() -> String {
    let group = |id: &ValueId| id.name.split_once('.').unwrap().0;
    let mut groups = Vec::new();
    for name in values().iter().map(group) {
        if !groups.contains(&name) {
            groups.push(name);
        }
    }
    let table = |name| {
        let rows = values().iter().filter(|id| group(id) == name).map(|ValueId { spec, .. }| {
            let access = match spec.access {
                Access::Read => "",
                Access::Set => "set",
                Access::Force => "force",
            };
            [format!("`{}`", spec.name), spec.range(), access.to_owned(), spec.doc.to_owned()]
        });
        section(&format!("## {name}"), ["name", "range", "access", "meaning"], rows)
    };
    head("Values", INTRODUCTION) + &groups.into_iter().map(table).collect::<String>()
}
