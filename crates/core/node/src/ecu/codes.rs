//! DIA-1: the memory of trouble codes.

use acnet_control::Millis;
use acnet_vehicle::Origin;

use crate::Value;

/// The warning lamp goes out after this many good trips (related).
const TRIPS_TO_LAMP_OFF: u8 = 3;

/// A trouble code.
#[derive(Debug, PartialEq)]
pub struct Code {
    /// Such as `B257C`.
    pub name: &'static str,
    pub doc: &'static str,
    pub origin: Origin,
    /// It lights the engine's warning lamp, and so is also a permanent code of OBD-II.
    pub lights_lamp: bool,
}

impl Code {
    pub const fn related(name: &'static str, doc: &'static str) -> Code {
        Code { name, doc, origin: Origin::Related, lights_lamp: false }
    }

    pub const fn assumed(name: &'static str, doc: &'static str) -> Code {
        Code { name, doc, origin: Origin::Assumed, lights_lamp: false }
    }

    pub const fn with_lamp(self) -> Code {
        Code { lights_lamp: true, ..self }
    }
}

/// FSF-3: every ECU has it.
pub const LOST_MESSAGE: Code = Code::related("U1000", "CAN communication: a needed message is missing");

/// What an ECU knows of one code. A trip lasts from ignition on to ignition off.
#[derive(Debug, Clone, PartialEq)]
pub struct Dtc {
    pub code: &'static Code,
    /// The fault is there now; otherwise the code is history.
    pub failing: bool,
    pub failed_this_trip: bool,
    pub passed_this_trip: bool,
    /// The whole trips since it last failed, in which its check ran and found nothing.
    pub good_trips: u8,
    /// A scan tool has cleared it, and it lives on only as a permanent code.
    pub is_cleared: bool,
    /// The data monitor when the code was first set: each value by its name.
    pub snapshot: Vec<(&'static str, Value)>,
}

impl Dtc {
    /// The bits of [`Dtc::status`] that are in use.
    pub const STATUS_MASK: u8 = 0x2F;

    /// The status byte of ISO 14229.
    pub fn status(&self) -> u8 {
        const FAILED: u8 = 0x01;
        const FAILED_THIS_CYCLE: u8 = 0x02;
        const CONFIRMED_AND_FAILED_SINCE_CLEAR: u8 = 0x28;
        CONFIRMED_AND_FAILED_SINCE_CLEAR
            | if self.failing { FAILED } else { 0 }
            | if self.failed_this_trip { FAILED_THIS_CYCLE } else { 0 }
            | if self.good_trips == 0 { acnet_diag::PENDING } else { 0 }
    }

    /// No scan tool can clear it: it ends as the lamp goes out, or with the first good trip after a clear.
    pub fn is_permanent(&self) -> bool {
        self.code.lights_lamp && self.good_trips < TRIPS_TO_LAMP_OFF
    }
}

/// The part of the memory that outlasts a loss of power, and the ECU's process.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KeptCodes {
    /// The oldest first.
    pub dtcs: Vec<Dtc>,
    /// A restart with the key left on goes on with the same trip.
    pub is_on_a_trip: bool,
}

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

    #[inline]
    pub(crate) fn check(&mut self, now: Millis, code: &'static Code, failing: bool) {
        if !failing && self.suspects.is_empty() && self.kept.dtcs.is_empty() {
            return;
        }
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
    pub(crate) fn complete(&mut self, snapshot: impl Fn() -> Vec<(&'static str, Value)>) {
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
        let [before, mut after] = [1.0, 2.0].map(|reading| {
            let mut memory = CodeMemory::new(Millis::ZERO);
            memory.confirm(&OPEN, true);
            memory.complete(|| vec![("reading", reading.into())]);
            memory
        });
        after.restore(before.kept.clone());
        assert_eq!(after.kept, before.kept);
    }
}
