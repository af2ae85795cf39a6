//! The catalogue of values, as scenarios use it. A value's id is its place in the catalogue.

use acnet_control::did_you_mean;
use acnet_node::{Access, ValueSpec};
use acnet_sim::catalog;

pub(crate) fn spec(id: usize) -> &'static ValueSpec {
    &catalog()[id].spec
}

/// The id of a name that this crate itself spells.
pub(crate) fn known(name: &str) -> usize {
    acnet_sim::find(name).expect("the catalogue has every value that the runner names")
}

/// The id of a value that a step may set, or force.
pub(crate) fn writable(name: &str, access: Access) -> Result<usize, String> {
    let nearest = || did_you_mean(name, with_access(access).map(|spec| spec.name));
    let id = acnet_sim::find(name).map_err(|_| format!("there is no value `{name}`{}", nearest()))?;
    if spec(id).access >= access {
        return Ok(id);
    }
    let verb = if access == Access::Force { "forced" } else { "set" };
    let hint = match spec(id).access {
        Access::Set => "; use `set`".to_owned(),
        _ => nearest(),
    };
    Err(format!("{} cannot be {verb}{hint}", spec(id).name))
}

pub(crate) fn with_access(access: Access) -> impl Iterator<Item = &'static ValueSpec> {
    catalog().iter().map(|entry| &entry.spec).filter(move |spec| spec.access >= access)
}
