//! One column's heading: a value, a time, a speed, a slip of the pen, or a remark.

use acnet_model::{Access, ValueId};
use acnet_text::did_you_mean;
use strsim::damerau_levenshtein;

use super::meaning::{Meaning, Rank, Said};
use super::speed_id;
use super::unit::{SpeedUnit, TimeUnit};
use super::words::words;
use crate::values::{with_access, writable};

/// Published cycles have a column of that name for their phases.
const COMMON_REMARK: &str = "mode";

#[derive(Debug, Clone)]
pub(super) struct Heading {
    pub(super) text: String,
    pub(super) role: Role,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Role {
    Time(Rank, Said<TimeUnit>),
    Speed(Rank, Said<SpeedUnit>),
    Value(ValueId),
    /// It was meant for a value, so passing over it would drive another cycle than the user thinks. With the cause.
    Refused(String),
    Remark,
    /// Spreadsheets save the empty columns around a table.
    Blank,
}

impl Heading {
    /// `unit` is the cell below it in a row of units, or empty.
    pub(super) fn of(name: &str, unit: &str) -> Heading {
        // NumPy writes its header as a comment.
        let name = name.strip_prefix("# ").unwrap_or(name).trim();
        let text = format!("{name} {unit}").trim().to_owned();
        let role = match (acnet_catalog::named(name).filter(|id| *id != speed_id()), Meaning::of(&text)) {
            _ if text.is_empty() => Role::Blank,
            (Some(_), _) => value(name, unit).map_or_else(Role::Refused, Role::Value),
            (None, Meaning::Speed(rank, unit)) if rank > Rank::Qualified || unit == Said::Unusable => {
                Role::Speed(rank, unit)
            }
            (None, Meaning::Time(rank, unit)) if rank > Rank::Qualified => Role::Time(rank, unit),
            _ if is_near_a_value(name) => Role::Refused(near_miss(name, unit)),
            (None, Meaning::Speed(rank, unit)) => Role::Speed(rank, unit),
            (None, Meaning::Time(rank, unit)) => Role::Time(rank, unit),
            (None, Meaning::Neither) => Role::Remark,
        };
        Heading { text, role }
    }

    pub(super) fn is_time(&self) -> bool {
        matches!(self.role, Role::Time(..))
    }

    /// Whether it is meant to move anything in the car.
    pub(super) fn drives(&self) -> bool {
        matches!(self.role, Role::Speed(..) | Role::Value(_) | Role::Refused(_))
    }
}

fn value(name: &str, unit: &str) -> Result<ValueId, String> {
    let id = writable(name, Access::Set).map_err(|cause| cause.to_string())?;
    let letters = |unit: &str| words(unit).concat().replace("deg", "");
    match id.unit.is_empty() || letters(unit).is_empty() || letters(unit) == letters(id.unit) {
        true => Ok(id),
        false => Err(format!("{} is in {}, and the row of units says `{unit}`", id.name, id.unit)),
    }
}

/// The speed has one for each unit, so that no hint leads from miles to kilometres.
fn column_names() -> impl Iterator<Item = String> {
    let speeds = SpeedUnit::ALL.map(|unit| format!("driver.speed_{}", unit.suffix()));
    with_access(Access::Set).map(|id| id.name.to_owned()).chain(speeds)
}

fn near_miss(name: &str, unit: &str) -> String {
    let names: Vec<_> = column_names().collect();
    if names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return format!("{name} has its unit in its name, and the row of units says `{unit}`");
    }
    let hint = did_you_mean(name, names.iter().map(String::as_str));
    format!("there is no value `{name}`{hint} A column of remarks needs a name that is less like a value's")
}

fn is_near_a_value(name: &str) -> bool {
    let (typed, joined) = (name.to_lowercase(), words(name).join("_"));
    let in_group = typed.split_once('.').filter(|(group, rest)| group.len() < 20 && !rest.starts_with(' '));
    let is_in_a_group = in_group.is_some_and(|(typed_group, _)| {
        let mut groups = acnet_catalog::values().iter().filter_map(|id| id.name.split('.').next());
        groups.any(|group| damerau_levenshtein(typed_group, group) <= usize::from(group.len() > 3))
    });
    is_in_a_group
        || column_names().any(|known| {
            let whole = known.replace('.', "_");
            let is_cut_short = joined.contains('_') && whole.starts_with(&format!("{joined}_"));
            let lacks_its_group = !known.starts_with("workshop.")
                && known.split_once('.').is_some_and(|(_, rest)| rest == typed && rest != COMMON_REMARK);
            is_cut_short
                || lacks_its_group
                || joined.starts_with(&format!("{whole}_"))
                || (joined.len().abs_diff(whole.len()) <= 2 && damerau_levenshtein(&joined, &whole) <= 2)
        })
}
