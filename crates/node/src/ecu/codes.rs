//! DIA-1: the memory of trouble codes.

use acnet_control::Millis;
use acnet_vehicle::Origin;

use crate::Value;

/// A trouble code.
#[derive(Debug, PartialEq)]
pub struct Code {
    /// Such as `B257C`.
    pub name: &'static str,
    pub doc: &'static str,
    pub origin: Origin,
}

impl Code {
    pub const fn related(name: &'static str, doc: &'static str) -> Code {
        Code { name, doc, origin: Origin::Related }
    }

    pub const fn assumed(name: &'static str, doc: &'static str) -> Code {
        Code { name, doc, origin: Origin::Assumed }
    }
}

/// FSF-3.
pub const LOST_MESSAGE: Code = Code::related("U1000", "CAN communication: a needed message is missing");

/// A stored code.
#[derive(Debug, Clone, PartialEq)]
pub struct Dtc {
    pub code: &'static Code,
    /// The fault is there now; otherwise the code is history.
    pub failing: bool,
    /// It has failed since the ignition last came on.
    pub failed_this_cycle: bool,
    /// The data monitor when the code was first set: each value by its name.
    pub snapshot: Vec<(&'static str, Value)>,
}

impl Dtc {
    /// The bits of [`Dtc::status`] that are in use.
    pub const STATUS_MASK: u8 = 0x2F;

    /// The status byte of ISO 14229.
    pub fn status(&self) -> u8 {
        const FAILED: u8 = 0x01;
        const FAILED_THIS_CYCLE_AND_PENDING: u8 = 0x06;
        const CONFIRMED_AND_FAILED_SINCE_CLEAR: u8 = 0x28;
        CONFIRMED_AND_FAILED_SINCE_CLEAR
            | if self.failing { FAILED } else { 0 }
            | if self.failed_this_cycle { FAILED_THIS_CYCLE_AND_PENDING } else { 0 }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct CodeMemory {
    /// How long a fault must last.
    debounce: Millis,
    /// The checks that are failing, and since when.
    suspects: Vec<(&'static Code, Millis)>,
    /// In order of name.
    stored: Vec<Dtc>,
}

impl CodeMemory {
    pub(crate) fn new(debounce: Millis) -> CodeMemory {
        CodeMemory { debounce, suspects: Vec::new(), stored: Vec::new() }
    }

    #[inline]
    pub(crate) fn check(&mut self, now: Millis, code: &'static Code, failing: bool) {
        if !failing && self.suspects.is_empty() {
            return;
        }
        match (self.suspects.iter().position(|(suspect, _)| suspect.name == code.name), failing) {
            (None, false) => {}
            (None, true) => self.suspects.push((code, now)),
            (Some(place), true) => self.confirm(code, now - self.suspects[place].1 >= self.debounce),
            (Some(place), false) => {
                self.suspects.swap_remove(place);
                self.confirm(code, false);
            }
        }
    }

    /// Reports a result that needs no debounce.
    #[inline]
    pub(crate) fn confirm(&mut self, code: &'static Code, failing: bool) {
        match self.stored.binary_search_by_key(&code.name, |dtc| dtc.code.name) {
            Ok(place) => {
                self.stored[place].failing = failing;
                self.stored[place].failed_this_cycle |= failing;
            }
            Err(place) if failing => {
                self.stored
                    .insert(place, Dtc { code, failing, failed_this_cycle: true, snapshot: Vec::new() });
            }
            Err(_) => {}
        }
    }

    /// Gives each new code its snapshot.
    #[inline]
    pub(crate) fn complete(&mut self, snapshot: impl Fn() -> Vec<(&'static str, Value)>) {
        for dtc in self.stored.iter_mut().filter(|dtc| dtc.snapshot.is_empty()) {
            dtc.snapshot = snapshot();
        }
    }

    /// The checks have stopped, so every code is history.
    pub(crate) fn rest(&mut self) {
        self.suspects.clear();
        self.stored.iter_mut().for_each(|dtc| dtc.failing = false);
    }

    pub(crate) fn begin_ignition_cycle(&mut self) {
        self.stored.iter_mut().for_each(|dtc| dtc.failed_this_cycle = false);
    }

    pub(crate) fn clear(&mut self) {
        self.suspects.clear();
        self.stored.clear();
    }

    /// Clears the codes that are chosen.
    pub(crate) fn forget(&mut self, is_chosen: impl Fn(&Code) -> bool) {
        self.suspects.retain(|(code, _)| !is_chosen(code));
        self.stored.retain(|dtc| !is_chosen(dtc.code));
    }

    pub(crate) fn stored(&self) -> impl Iterator<Item = &Dtc> {
        self.stored.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPEN: Code = Code::related("B257C", "");

    #[test]
    fn a_code_needs_an_unbroken_fault_and_outlasts_it() {
        let mut memory = CodeMemory::new(Millis(2000));
        let mut status_after = |ms, failing| {
            memory.check(Millis(ms), &OPEN, failing);
            memory.stored().next().map(Dtc::status)
        };
        for (ms, failing) in [(0, true), (1999, true), (2000, false), (2001, true), (4000, true)] {
            assert_eq!(status_after(ms, failing), None, "at {ms} ms");
        }
        assert_eq!(status_after(4001, true), Some(0x2F));
        assert_eq!(status_after(4002, false), Some(0x2E));
    }
}
