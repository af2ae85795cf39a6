//! DIA-1: the memory of trouble codes.

use acnet_control::Millis;
use acnet_model::{Code, Dtc, KeptCodes, Value, ValueId};

/// FSF-3: a needed message has been silent for too long. Every ECU has this code.
pub const LOST_MESSAGE: Code = Code::related("U1000", "CAN communication: a needed message is missing");

#[derive(Debug, Clone)]
pub(crate) struct CodeMemory {
    /// How long a fault must last.
    debounce: Millis,
    /// The checks that are failing, and since when.
    suspects: Vec<(&'static Code, Millis)>,
    pub(crate) kept: KeptCodes,
}

impl CodeMemory {
    pub(crate) fn new(debounce: Millis) -> CodeMemory {
        CodeMemory { debounce, suspects: Vec::new(), kept: KeptCodes::default() }
    }

    /// Nothing is stored or suspected, as in a sound car, so a check that passes has nothing to do.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.suspects.is_empty() && self.kept.dtcs.is_empty()
    }

    #[cold]
    pub(crate) fn check(&mut self, now: Millis, code: &'static Code, failing: bool) {
        match (self.suspects.iter().position(|(suspect, _)| suspect.name == code.name), failing) {
            (None, true) => self.suspects.push((code, now)),
            (Some(place), true) if now - self.suspects[place].1 < self.debounce => {}
            (Some(place), false) => {
                self.suspects.swap_remove(place);
                self.confirm(code, false);
            }
            _ => self.confirm(code, failing),
        }
    }

    /// Reports a result that needs no debounce.
    #[inline]
    pub(crate) fn confirm(&mut self, code: &'static Code, failing: bool) {
        match (self.kept.dtcs.iter_mut().find(|dtc| dtc.code.name == code.name), failing) {
            (None, false) => {}
            (Some(dtc), false) => (dtc.failing, dtc.passed_this_trip) = (false, true),
            (Some(dtc), true) if !dtc.is_cleared => {
                (dtc.failing, dtc.failed_this_trip, dtc.good_trips) = (true, true, 0);
            }
            (_, true) => self.store(Dtc {
                code,
                failing,
                failed_this_trip: true,
                passed_this_trip: false,
                good_trips: 0,
                is_cleared: false,
                snapshot: Vec::new(),
            }),
        }
    }

    fn store(&mut self, new: Dtc) {
        self.kept.dtcs.retain(|dtc| dtc.code.name != new.code.name);
        self.kept.dtcs.push(new);
    }

    /// Gives each new code its snapshot.
    #[inline]
    pub(crate) fn complete(&mut self, snapshot: impl Fn() -> Vec<(ValueId, Value)>) {
        for dtc in self.kept.dtcs.iter_mut().filter(|dtc| dtc.snapshot.is_empty()) {
            dtc.snapshot = snapshot();
        }
    }

    /// The checks have stopped, so every code is history.
    pub(crate) fn rest(&mut self) {
        self.suspects.clear();
        self.kept.dtcs.iter_mut().for_each(|dtc| dtc.failing = false);
    }

    /// Begins or ends a trip, if the key has moved.
    #[inline]
    pub(crate) fn follow_key(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.kept.is_on_a_trip, is_on) == is_on {
            return;
        }
        for dtc in &mut self.kept.dtcs {
            let is_suspect = self.suspects.iter().any(|(suspect, _)| suspect.name == dtc.code.name);
            if is_on {
                (dtc.failed_this_trip, dtc.passed_this_trip) = (false, false);
            } else if dtc.passed_this_trip && !dtc.failed_this_trip && !is_suspect {
                dtc.good_trips = if dtc.is_cleared { u8::MAX } else { dtc.good_trips.saturating_add(1) };
            }
        }
        self.kept.dtcs.retain(|dtc| !dtc.is_cleared || dtc.is_permanent());
    }

    /// Clears the codes that are chosen.
    pub(crate) fn clear(&mut self, is_chosen: impl Fn(&Code) -> bool) {
        self.suspects.retain(|(code, _)| !is_chosen(code));
        self.kept.dtcs.retain_mut(|dtc| {
            dtc.is_cleared |= is_chosen(dtc.code);
            !dtc.is_cleared || dtc.is_permanent()
        });
    }

    /// Takes back what was kept before a restart, as older than whatever has been set since.
    pub(crate) fn restore(&mut self, mut earlier: KeptCodes) {
        earlier.dtcs.iter_mut().for_each(|dtc| dtc.failing = false);
        let since = std::mem::replace(&mut self.kept, earlier);
        if since.is_on_a_trip {
            self.follow_key(true);
        }
        for new in since.dtcs {
            match self.kept.dtcs.iter_mut().find(|old| old.code == new.code && !old.is_cleared) {
                Some(old) => *old = Dtc { snapshot: std::mem::take(&mut old.snapshot), ..new },
                None => self.store(new),
            }
        }
    }

    /// The oldest first.
    pub(crate) fn stored(&self) -> impl Iterator<Item = &Dtc> {
        self.kept.dtcs.iter().filter(|dtc| !dtc.is_cleared)
    }

    pub(crate) fn by_name(&self) -> Vec<&Dtc> {
        let mut dtcs: Vec<_> = self.stored().collect();
        dtcs.sort_by_key(|dtc| dtc.code.name);
        dtcs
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

    #[test]
    fn a_code_that_sets_again_before_the_memory_is_back_keeps_its_first_snapshot() {
        let id =
            ValueId::number(acnet_model::NodeId::Ecm, [acnet_model::ValueSpec::volts("ecm.reading", "")])[0];
        let [before, mut after] = [1.0, 2.0].map(|reading| {
            let mut memory = CodeMemory::new(Millis::ZERO);
            memory.confirm(&OPEN, true);
            memory.complete(|| vec![(id, reading.into())]);
            memory
        });
        after.restore(before.kept.clone());
        assert_eq!(after.kept, before.kept);
    }
}
