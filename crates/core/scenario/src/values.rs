//! The values that a step may write.

use acnet_model::{Access, Refusal, ValueId};
use acnet_text::did_you_mean;

/// The value of that name, if a step may set it, or force it.
pub(crate) fn writable(name: &str, access: Access) -> Result<ValueId, Refusal> {
    let nearest = || did_you_mean(name, with_access(access).map(|id| id.name));
    let unknown = || Refusal::Unknown(format!("there is no value `{name}`{}", nearest()));
    let id = acnet_catalog::named(name).ok_or_else(unknown)?;
    if id.access >= access {
        return Ok(id);
    }
    let verb = if access == Access::Force { "forced" } else { "set" };
    let hint = if id.access == Access::Set { "; use `set`".to_owned() } else { nearest() };
    Err(Refusal::Invalid(format!("{} cannot be {verb}{hint}", id.name)))
}

pub(crate) fn with_access(access: Access) -> impl Iterator<Item = &'static ValueId> {
    acnet_catalog::values().iter().filter(move |id| id.access >= access)
}
