//! Every node's tables, without a running network.

use std::sync::LazyLock;

use acnet_control::did_you_mean;
use acnet_node::ecu::{Tables, values};
use acnet_node::{NodeId, ValueSpec};
use ecu_acamp::Acamp;
use ecu_bcm::Bcm;
use ecu_ecm::Ecm;
use ecu_ipdm::Ipdm;
use ecu_meter::Meter;

/// A value, and the node that serves it.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub spec: ValueSpec,
    pub owner: NodeId,
    /// Its place among its owner's values.
    pub(crate) index: usize,
}

/// Every value, the same on every vehicle: the driver's, the ECUs', the car's, and last the bus signals.
/// A value's id is its place here.
pub fn catalog() -> &'static [Entry] {
    static CATALOG: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let specs = [
            acnet_plant::values(),
            values::<Acamp>(),
            values::<Ecm>(),
            values::<Bcm>(),
            values::<Ipdm>(),
            values::<Meter>(),
        ];
        let of_node = |(owner, specs): (NodeId, &'static [ValueSpec])| {
            specs.iter().enumerate().map(move |(index, &spec)| Entry { spec, owner, index })
        };
        let mut entries: Vec<_> = NodeId::ALL.into_iter().zip(specs).flat_map(of_node).collect();
        let late = ["plant.", "workshop.", "can.", "pin."];
        entries.sort_by_key(|entry| late.iter().position(|group| entry.spec.name.starts_with(group)));
        entries
    });
    &CATALOG
}

/// The id of the value with that name, in any letter case. The error offers the nearest name.
pub fn find(name: &str) -> Result<usize, String> {
    let names = || catalog().iter().map(|entry| entry.spec.name);
    names()
        .position(|known| known.eq_ignore_ascii_case(name.trim()))
        .ok_or_else(|| format!("there is no value `{name}`{}", did_you_mean(name, names())))
}

/// The name of a value that the plant serves. No other can be set.
pub(crate) fn of_plant(id: usize) -> Result<&'static str, String> {
    match catalog()[id] {
        Entry { owner: NodeId::Plant, spec, .. } => Ok(spec.name),
        Entry { spec, .. } => Err(format!("{} can only be read", spec.name)),
    }
}

/// What an ECU offers a scan tool. The plant offers nothing.
pub fn tables(node: NodeId) -> Tables {
    match node {
        NodeId::Plant => Tables::default(),
        NodeId::Acamp => Tables::of::<Acamp>(),
        NodeId::Ecm => Tables::of::<Ecm>(),
        NodeId::Bcm => Tables::of::<Bcm>(),
        NodeId::Ipdm => Tables::of::<Ipdm>(),
        NodeId::Meter => Tables::of::<Meter>(),
    }
}
