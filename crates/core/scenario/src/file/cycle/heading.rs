//! One column's heading: a value, a time, a speed, a slip of the pen, or a remark.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use acnet_model::{Access, ValueId};
use acnet_text::did_you_mean;
use strsim::osa_distance;

use super::meaning::{Meaning, Rank, Said};
use super::unit::{SpeedUnit, TimeUnit};
use super::words::words;
use super::{quoted, speed_id};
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
        if text.is_empty() {
            return Heading { text, role: Role::Blank };
        }
        let role = match (acnet_catalog::named(name).filter(|id| *id != speed_id()), Meaning::of(&text)) {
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
static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let speeds = SpeedUnit::ALL.map(|unit| format!("driver.speed_{}", unit.suffix()));
    with_access(Access::Set).map(|id| id.name.to_owned()).chain(speeds).collect()
});

static GROUPS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| acnet_catalog::values().iter().filter_map(|id| id.name.split('.').next()).collect());

fn near_miss(name: &str, unit: &str) -> String {
    if NAMES.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return format!("{name} has its unit in its name, and the row of units says `{unit}`");
    }
    let hint = did_you_mean(name, NAMES.iter().map(String::as_str));
    format!(
        "there is no value {}{hint} A column of remarks needs a name that is less like a value's",
        quoted(name)
    )
}

fn is_within(edits: usize, typed: &str, known: &str) -> bool {
    typed.len().abs_diff(known.len()) <= edits && osa_distance(typed, known) <= edits
}

fn is_near_a_value(name: &str) -> bool {
    let (typed, joined) = (name.to_lowercase(), words(name).join("_"));
    let is_group = |typed| GROUPS.iter().any(|group| is_within(usize::from(group.len() > 3), typed, group));
    let extends =
        |longer: &str, start: &str| longer.strip_prefix(start).is_some_and(|it| it.starts_with('_'));
    let is_near = |known: &String| {
        let (whole, (group, rest)) = (known.replace('.', "_"), known.split_once('.').unwrap_or_default());
        let lacks_its_group = group != "workshop"
            && rest != COMMON_REMARK
            && is_within(usize::from(rest.contains('_')), &typed, rest);
        lacks_its_group
            || (joined.contains('_') && extends(&whole, &joined))
            || extends(&joined, &whole)
            || is_within(2, &joined, &whole)
    };
    typed.split_once('.').is_some_and(|(group, rest)| !rest.starts_with(' ') && is_group(group))
        || NAMES.iter().any(is_near)
}
