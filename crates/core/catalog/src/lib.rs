//! acnet's own nodes: which there are, and their values and tables, without a running car. Also what the user's DBCs add.

mod dbcs;
mod ecus;
mod known;
mod layout;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use acnet_ecu::{Ecu, Shadowed, ShellValues, Tables, shadow_values};
use acnet_model::{Access, Assignment, Command, NodeId, Refusal, ValueId};
pub use acnet_plant::{DbcMonitor, DbcValues, Key, MEASURES, check, signal_value};
pub use dbcs::{DbcFile, Dbcs};
pub use ecu_acamp::OffReason;
pub use ecu_ecm::CutReason;
pub use ecus::{ecu, tables, values_of};
pub use known::{KNOWN, Known};
pub use layout::Layout;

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
    Dbcs::none().find(name)
}

/// The command that sets each name to its text, in order.
pub fn setting<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Command, Refusal> {
    let parse = |(name, text)| Assignment::parse(find(name)?, text, Access::Set);
    pairs.into_iter().map(parse).collect::<Result<_, _>>().map(Command::Set)
}

/// The values that every ECU has. `None` for the plant.
pub fn shell(node: NodeId) -> Option<ShellValues> {
    node.ecu().map(|_| ShellValues::among(values_of(node)))
}
