//! The names of test points and connectors.

use std::sync::LazyLock;

use acnet_model::Refusal;
use acnet_text::did_you_mean;
use acnet_vehicle::Vehicle;

use crate::circuits;
use crate::netlist::Netlist;

static EVERYTHING: LazyLock<Netlist> = LazyLock::new(circuits::with_everything);

/// Every test point that some vehicle can have.
pub fn all_points() -> &'static [&'static str] {
    static ALL: LazyLock<Vec<&str>> =
        LazyLock::new(|| EVERYTHING.points.iter().map(|it| &*it.name).collect());
    &ALL
}

/// Every connector that some vehicle can have.
pub fn all_connectors() -> &'static [&'static str] {
    static ALL: LazyLock<Vec<&str>> =
        LazyLock::new(|| EVERYTHING.connectors.iter().map(|it| &**it).collect());
    &ALL
}

/// `mode-motor` of `mode-motor-1`; `None` for the part's side, and for the battery and the ground.
fn component_of(point: &str) -> Option<&str> {
    point.rsplit_once('-').filter(|(_, number)| number.parse::<u8>().is_ok()).map(|(component, _)| component)
}

/// Refuses a test point that this vehicle lacks, and says which its component has.
pub fn check_point(vehicle: &Vehicle, point: &str) -> Result<(), Refusal> {
    let netlist = circuits::of(vehicle);
    if netlist.point(point).is_some() {
        return Ok(());
    }
    let component = component_of(point.trim_end_matches("-part"));
    let names = netlist.points.iter().map(|it| &*it.name);
    let others = Vec::from_iter(names.filter(|name| component.is_some() && component_of(name) == component));
    let hint = match component {
        Some(component) if others.is_empty() => format!(", since it has no {component}"),
        Some(component) => format!("; its {component} has {}", others.join(", ")),
        None => String::new(),
    };
    Err(Refusal::NotFitted(format!("{} has no test point `{point}`{hint}", vehicle.source())))
}

/// Refuses a connector that this vehicle lacks, and says which it has.
pub fn check_connector(vehicle: &Vehicle, connector: &str) -> Result<(), Refusal> {
    let connectors = &circuits::of(vehicle).connectors;
    if connectors.iter().any(|it| it == connector) {
        return Ok(());
    }
    let (source, hint) = (vehicle.source(), did_you_mean(connector, connectors.iter().map(|it| &**it)));
    Err(Refusal::NotFitted(format!(
        "{source} has no connector `{connector}`{hint} It has {}",
        connectors.join(", ")
    )))
}
