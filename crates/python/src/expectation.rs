//! An open `expect`, with the last few states of its values.

use std::collections::VecDeque;

use acnet_control::Millis;
use acnet_live::Follower;
use acnet_model::{Refusal, Value, ValueId};
use acnet_scenario::{Condition, Finding, Lineup, Seating, Watch, is_codes};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::convert::Plain;
use crate::failure::Result;

const STATES_KEPT: usize = 6;

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Expectation {
    pub(crate) judge: Mutex<Judge>,
    /// On a live network.
    pub(crate) follower: Mutex<Option<Follower>>,
}

/// What was asked, before a car has begun on it.
pub(crate) struct Question {
    pub(crate) condition: Condition,
    pub(crate) within: Millis,
    pub(crate) hold: Millis,
}

impl Question {
    /// Refuses a value that only acnet's own ECU would tell.
    pub(crate) fn check_sight(&self, seating: Seating) -> Result<()> {
        let objection = |id: ValueId| match seating.foreign().contains(id.owner) && is_codes(id) {
            true => Some(format!(
                "{} is known only by UDS, as that ECU is yours; ask it through `uds()`",
                id.name
            )),
            false => seating.blindness_to(id),
        };
        self.condition
            .reads()
            .into_iter()
            .find_map(objection)
            .map_or(Ok(()), |it| Err(Refusal::Invalid(it).into()))
    }
}

pub(crate) struct Judge {
    pub(crate) watch: Watch,
    opened_at: Millis,
    ids: Vec<ValueId>,
    lineup: Lineup,
    states: VecDeque<(Millis, Vec<Value>)>,
    finding: Option<Finding>,
}

impl Judge {
    pub(crate) fn new(Question { condition, within, hold }: Question, now: Millis, lineup: Lineup) -> Judge {
        let (ids, states) = (condition.reads(), VecDeque::new());
        Judge {
            watch: Watch::new(condition, now, within, hold),
            opened_at: now,
            ids,
            lineup,
            states,
            finding: None,
        }
    }

    /// Returns whether it is decided.
    pub(crate) fn look(&mut self, now: Millis, get: impl Fn(ValueId) -> Value) -> bool {
        if self.finding.is_some() {
            return true;
        }
        self.finding = self.watch.look(now, &get, || self.lineup);
        let is_news = |(at, last): &(Millis, Vec<Value>)| {
            (self.finding.is_some() && *at < now)
                || self.ids.iter().zip(last).any(|(&id, last)| get(id) != *last)
        };
        if self.states.back().is_none_or(is_news) {
            self.states.push_back((now, self.ids.iter().map(|&id| get(id)).collect()));
            // The first stays, to show where it began.
            if self.states.len() > STATES_KEPT {
                self.states.remove(1);
            }
        }
        self.finding.is_some()
    }
}

#[pymethods]
impl Expectation {
    /// Once it is decided: whether it passed, how long it took to hold, and when it had to with what was seen.
    fn verdict(&self) -> Option<(bool, u64, String)> {
        let judge = self.judge.lock();
        let Finding { passed, first_held, text, .. } = judge.finding.as_ref()?;
        let took = first_held.unwrap_or_default() - judge.opened_at;
        Some((*passed, took.0, format!("{}; {text}", judge.watch.window())))
    }

    /// The nodes of a live network stop recording for it.
    fn close(&self) {
        *self.follower.lock() = None;
    }

    /// Their times in seconds, and each value's name with what it was then.
    fn states(&self) -> (Vec<f64>, Vec<(&'static str, Vec<Plain>)>) {
        let Judge { ids, states, .. } = &*self.judge.lock();
        let course = |(place, id): (usize, &ValueId)| {
            (id.name, states.iter().map(|(_, values)| Plain::of(id, values[place].clone())).collect())
        };
        (states.iter().map(|(at, _)| at.seconds()).collect(), ids.iter().enumerate().map(course).collect())
    }
}
