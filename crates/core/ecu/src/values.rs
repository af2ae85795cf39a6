//! An ECU's table of values: its logic's readings, then those that every ECU has.

use std::sync::OnceLock;

use acnet_model::{Code, NodeId, ValueId, ValueSpec};

use crate::{LOST_MESSAGE, Logic};

/// Every code that the ECU can set, in order of name.
pub fn codes<L: Logic>() -> Vec<&'static Code> {
    let mut codes: Vec<_> = L::CODES.iter().copied().chain([&LOST_MESSAGE]).collect();
    codes.sort_by_key(|code| code.name);
    codes
}

/// The ECU's values: [`Logic::READINGS`], then the [`ShellValues`].
pub fn values<L: Logic>() -> &'static [ValueId] {
    static BY_NODE: [OnceLock<Vec<ValueId>>; NodeId::ALL.len()] = [const { OnceLock::new() }; _];
    BY_NODE[L::NODE as usize].get_or_init(|| {
        let name = |suffix| &*format!("{}.{suffix}", L::NODE).leak();
        let codes = &*codes::<L>().iter().map(|code| code.name).collect::<Vec<_>>().leak();
        let shared = [
            ValueSpec::any_of(name("dtcs"), codes, "The stored trouble codes, current and history."),
            ValueSpec::any_of(name("current_dtcs"), codes, "The stored codes whose fault is there now."),
            ValueSpec::flag(name("powered"), "The ECU has its supply."),
        ];
        ValueId::number(L::NODE, L::READINGS.iter().map(|reading| reading.spec).chain(shared))
    })
}

/// The values that every ECU has.
#[derive(Debug, Clone, Copy)]
pub struct ShellValues {
    pub dtcs: ValueId,
    pub current_dtcs: ValueId,
    pub powered: ValueId,
}

impl ShellValues {
    /// Whether that is one of the two lists of codes.
    pub fn has_codes(&self, id: ValueId) -> bool {
        id == self.dtcs || id == self.current_dtcs
    }

    /// Picks them from an ECU's [`values`].
    pub fn among(values: &[ValueId]) -> ShellValues {
        let [dtcs, current_dtcs, powered] = *values.last_chunk().expect("every ECU has these three");
        ShellValues { dtcs, current_dtcs, powered }
    }
}
