//! The faults that a node keeps, as they come and go.

use std::fmt;

use acnet_control::{Dice, Millis};

use super::{Effect, Fault, FaultFilter};
use crate::NodeId;

/// An intermittent fault is drawn on or off for each span of this length.
const SLOT: Millis = Millis(500);

/// A fault that has been injected, and has not ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActiveFault {
    /// The node that it is listed under.
    pub node: NodeId,
    pub name: &'static str,
    /// As they were given.
    pub params: Vec<(String, String)>,
    /// `None` if it lasts until cleared.
    pub remaining: Option<Millis>,
    /// False while an intermittent fault rests.
    pub on: bool,
}

/// The fault as it is typed after `acnet fault inject NODE`.
impl fmt::Display for ActiveFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.params.iter().try_for_each(|(key, text)| write!(f, " {key}={text}"))
    }
}

#[derive(Debug, Clone)]
struct Kept {
    fault: Fault,
    since: Millis,
}

impl Kept {
    fn end(&self) -> Millis {
        self.since + self.fault.duration.unwrap_or(Millis::NEVER)
    }

    fn slot(&self, now: Millis) -> u64 {
        (now - self.since).0 / SLOT.0
    }

    /// Each fault has draws of its own, so one fault does not change the pattern of another.
    fn is_on(&self, now: Millis) -> bool {
        let Fault { node, spec, seed, on_share, .. } = &self.fault;
        let words = spec.name.bytes().map(u64::from).chain([*node as u64, self.slot(now)]);
        Dice::new(*seed, words).chance(*on_share)
    }

    fn next_change(&self, now: Millis) -> Millis {
        let next_slot = self.since + Millis((self.slot(now) + 1) * SLOT.0);
        if self.fault.on_share < 1.0 { self.end().min(next_slot) } else { self.end() }
    }
}

#[derive(Debug, Clone)]
pub struct FaultSet {
    kept: Vec<Kept>,
    deadline: Millis,
}

impl Default for FaultSet {
    fn default() -> FaultSet {
        FaultSet { kept: Vec::new(), deadline: Millis::NEVER }
    }
}

impl FaultSet {
    pub fn inject(&mut self, now: Millis, fault: Fault) {
        self.kept.retain(|Kept { fault: old, .. }| {
            old.node != fault.node || old.name() != fault.name() || !old.effect.has_aim_of(&fault.effect)
        });
        self.kept.push(Kept { fault, since: now });
        self.deadline = Millis::ZERO;
    }

    /// Returns those that it ended.
    pub fn clear(&mut self, filter: FaultFilter) -> Vec<ActiveFault> {
        self.end(|fault| filter.matches(fault.node, fault.name()))
    }

    /// The same for any choice of faults.
    pub fn end(&mut self, is_over: impl Fn(&Fault) -> bool) -> Vec<ActiveFault> {
        self.deadline = Millis::ZERO;
        let ended = self.kept.extract_if(.., |kept| is_over(&kept.fault));
        ended.map(|kept| ActiveFault { remaining: None, ..kept.fault.active() }).collect()
    }

    /// When the effects may next change.
    #[inline]
    pub fn deadline(&self) -> Millis {
        self.deadline
    }

    /// Makes [`FaultSet::poll`] give the effects again, by then.
    pub fn review_by(&mut self, time: Millis) {
        self.deadline = self.deadline.min(time);
    }

    /// The effects that are on, oldest first, if the deadline has come.
    #[inline]
    pub fn poll(&mut self, now: Millis) -> Option<Vec<Effect>> {
        (now >= self.deadline).then(|| self.effects(now))
    }

    #[cold]
    fn effects(&mut self, now: Millis) -> Vec<Effect> {
        self.kept.retain(|kept| now < kept.end());
        self.deadline = self.kept.iter().map(|kept| kept.next_change(now)).min().unwrap_or(Millis::NEVER);
        self.kept.iter().filter(|kept| kept.is_on(now)).map(|kept| kept.fault.effect).collect()
    }

    pub fn active(&self, now: Millis) -> Vec<ActiveFault> {
        let describe = |kept: &Kept| ActiveFault {
            remaining: kept.fault.duration.map(|_| kept.end() - now),
            on: kept.is_on(now),
            ..kept.fault.active()
        };
        self.kept.iter().filter(|kept| now < kept.end()).map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use acnet_vehicle::Vehicle;

    use super::*;

    fn with(faults: &[(&str, &[(&str, &str)])]) -> FaultSet {
        let vehicle = Vehicle::builtin("reference").unwrap();
        let mut set = FaultSet::default();
        for (name, params) in faults {
            set.inject(Millis(0), Fault::new(&vehicle, NodeId::Acamp, name, params.iter().copied()).unwrap());
        }
        set
    }

    #[test]
    fn a_duration_ends_to_the_millisecond() {
        let mut set = with(&[("blower-open", &[("duration", "2s")])]);
        assert_eq!(set.poll(Millis(0)).unwrap().len(), 1);
        assert_eq!(set.poll(Millis(1999)), None);
        assert_eq!(set.poll(Millis(2000)), Some(vec![]));
    }

    #[test]
    fn an_intermittent_fault_is_on_for_its_share_in_a_pattern_set_by_the_seed() {
        let pattern = |seed| {
            let set = with(&[("blower-open", &[("intermittent", "0.3"), ("seed", seed)])]);
            (0..4000).map(|slot| set.active(Millis(slot * 500))[0].on).collect::<Vec<_>>()
        };
        let share = pattern("1").iter().filter(|&&on| on).count() as f64 / 4000.0;
        assert!((share - 0.3).abs() < 0.025, "{share}");
        assert_eq!(pattern("1"), pattern("1"));
        assert_ne!(pattern("1"), pattern("2"));
    }

    #[test]
    fn a_fault_replaces_only_its_own_kind_and_aim() {
        let mode: &[_] = &[("door", "mode")];
        let set =
            with(&[("door-stuck", mode), ("door-stuck", &[]), ("door-stuck", mode), ("blower-open", &[])]);
        assert_eq!(set.active(Millis(0)).len(), 3);
    }
}
