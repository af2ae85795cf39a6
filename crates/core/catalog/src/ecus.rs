//! acnet's ECUs. For a node `ecm` of the DBC there must be a crate `ecu-ecm`, whose logic is the type `Ecm`.

use acnet_control::Millis;
use acnet_ecu::{Ecu, Logic, Tables};
use acnet_model::{NodeId, ValueId};
use acnet_vehicle::Vehicle;

/// `None` for the plant.
fn entry(node: NodeId) -> Option<Entry> {
    macro_rules! by_node {
        ($($ecu:ident: $logic:ty,)*) => {
            match node {
                NodeId::Plant => None,
                $(NodeId::$ecu => Some(Entry::of::<$logic>()),)*
            }
        };
    }
    acnet_signals::with_ecus!(by_node)
}

struct Entry {
    new: fn(&Vehicle, Millis) -> Ecu,
    values: fn() -> &'static [ValueId],
    tables: fn() -> Tables,
}

impl Entry {
    fn of<L: Logic>() -> Entry {
        Entry { new: Ecu::new::<L>, values: acnet_ecu::values::<L>, tables: Tables::of::<L> }
    }
}

/// acnet's own ECU for a seat, powered on at `now`. `None` for the plant.
pub fn ecu(node: NodeId, vehicle: &Vehicle, now: Millis) -> Option<Ecu> {
    entry(node).map(|it| (it.new)(vehicle, now))
}

pub fn values_of(node: NodeId) -> &'static [ValueId] {
    entry(node).map_or_else(acnet_plant::values, |it| (it.values)())
}

/// What an ECU offers a scan tool. The plant offers nothing.
pub fn tables(node: NodeId) -> Tables {
    entry(node).map(|it| (it.tables)()).unwrap_or_default()
}
