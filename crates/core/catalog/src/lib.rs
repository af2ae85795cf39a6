//! acnet's own nodes: which there are, and their values and tables, without a running car.

mod ecus;
mod known;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use acnet_ecu::{Ecu, Shadowed, ShellValues, Tables, shadow_values};
use acnet_model::{NodeId, Refusal, Timing, ValueId};
pub use acnet_plant::{Key, MEASURES, check, signal_value};
use acnet_text::did_you_mean;
pub use ecu_acamp::OffReason;
pub use ecu_ecm::CutReason;
pub use ecus::{ecu, tables, values_of};
pub use known::{KNOWN, Known};

/// Every value, the same on every vehicle: the driver's, the ECUs', the car's, and last the bus signals.
pub fn values() -> &'static [ValueId] {
    static ALL: LazyLock<Vec<ValueId>> = LazyLock::new(|| {
        let mut all = NodeId::ALL.map(values_of).concat();
        let late = ["plant.", "workshop.", "can.", "pin."];
        all.sort_by_key(|id| late.iter().position(|group| id.name.starts_with(group)));
        all
    });
    &ALL
}

/// The columns of a run's tables: those, and with real timing the bus's own after them.
pub fn tabled(timing: Timing) -> &'static [ValueId] {
    static REAL: LazyLock<Vec<ValueId>> = LazyLock::new(|| [values(), acnet_medium::bus_values()].concat());
    if timing == Timing::Real { &REAL } else { values() }
}

/// [`values`], and then the ones that are given only when named: the measures of the traffic, and the `shadow.` values.
pub fn all_values() -> impl Iterator<Item = ValueId> + Clone {
    let shadows = NodeId::ECUS.iter().flat_map(|&seat| shadow_values(seat));
    let measures = acnet_plant::traffic_values().iter().chain(acnet_medium::bus_values());
    values().iter().chain(measures).chain(shadows).copied()
}

/// The value of that name, in any letter case.
pub fn named(name: &str) -> Option<ValueId> {
    static BY_NAME: LazyLock<HashMap<String, ValueId>> =
        LazyLock::new(|| all_values().map(|id| (id.name.to_ascii_lowercase(), id)).collect());
    BY_NAME.get(&name.trim().to_ascii_lowercase()).copied()
}

/// The same for what a user typed: the refusal offers the nearest name.
pub fn find(name: &str) -> Result<ValueId, Refusal> {
    named(name).ok_or_else(|| {
        let hint = did_you_mean(name, all_values().map(|id| id.name));
        Refusal::Unknown(format!("there is no value `{name}`{hint}"))
    })
}

/// The values of those names, or of whole groups such as `ecm`. With no name, all of [`values`].
pub fn select(names: &[String]) -> Result<Vec<ValueId>, Refusal> {
    if names.is_empty() {
        return Ok(values().to_vec());
    }
    let mut ids = Vec::new();
    for name in names {
        let group = format!("{}.", name.trim_end_matches(['.', '*']).to_ascii_lowercase());
        match all_values().filter(|id| id.name.starts_with(&group)).collect::<Vec<_>>() {
            members if !members.is_empty() => ids.extend(members),
            _ => ids.push(find(name)?),
        }
    }
    Ok(ids)
}

/// The values that every ECU has. `None` for the plant.
pub fn shell(node: NodeId) -> Option<ShellValues> {
    node.ecu().map(|_| ShellValues::among(values_of(node)))
}
