//! An ECU's table of values: its logic's readings, then those that every ECU has.

use std::sync::OnceLock;

use super::{Code, LOST_MESSAGE, Logic};
use crate::{NodeId, ValueSpec};

/// Every code that the ECU can set, in order of name.
pub fn codes<L: Logic>() -> Vec<&'static Code> {
    let mut codes: Vec<_> = L::CODES.iter().copied().chain([&LOST_MESSAGE]).collect();
    codes.sort_by_key(|code| code.name);
    codes
}

/// The ECU's values: [`Logic::READINGS`], then `dtcs`, `current_dtcs` and `powered`.
pub fn values<L: Logic>() -> &'static [ValueSpec] {
    static BY_NODE: [OnceLock<Vec<ValueSpec>>; NodeId::ALL.len()] = [const { OnceLock::new() }; _];
    BY_NODE[L::NODE as usize].get_or_init(|| {
        let name = |suffix| &*format!("{}.{suffix}", L::NODE).leak();
        let codes = &*codes::<L>().iter().map(|code| code.name).collect::<Vec<_>>().leak();
        let shared = [
            ValueSpec::any_of(name("dtcs"), codes, "The stored trouble codes, current and history."),
            ValueSpec::any_of(name("current_dtcs"), codes, "The stored codes whose fault is there now."),
            ValueSpec::flag(name("powered"), "The ECU has its supply."),
        ];
        L::READINGS.iter().map(|reading| reading.spec).chain(shared).collect()
    })
}
