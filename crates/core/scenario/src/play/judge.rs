//! Watches the open expectations, and gives each its verdict.

use acnet_model::ValueId;
use std::fmt;

use acnet_catalog::{CutReason, KNOWN, signal_value};
use acnet_control::Millis;
use acnet_model::Value;
use acnet_signals::can::{EngineRequests, PowerStatus};

use crate::scenario::{Expectation, Step};
use crate::{Occupant, Scenario, Target};
use acnet_text::printable;

/// How an expectation came out. Its `Display` is the whole story, starting with `file:line:`.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    source: String,
    /// That of its step.
    pub(crate) serial: usize,
    pub(crate) line: usize,
    /// The comparison, as written.
    pub(crate) text: String,
    pub(crate) at: Millis,
    within: Millis,
    hold: Millis,
    first_held: Option<Millis>,
    pub(crate) decided: Millis,
    passed: bool,
    /// The values that it reads, when it was decided.
    seen: String,
    cut_reason: Option<CutReason>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// When the comparison first held, if it did in time.
    pub fn first_held(&self) -> Option<Millis> {
        self.first_held
    }

    /// When it passed or failed.
    pub fn decided(&self) -> Millis {
        self.decided
    }

    /// When it had to hold, such as "within 200ms of 20s, and then for 5s".
    pub(crate) fn window(&self) -> String {
        let at = self.at.seconds();
        let start = match self.within {
            Millis::ZERO => format!("at {at}s"),
            within => format!("within {within} of {at}s"),
        };
        if self.hold == Millis::ZERO { start } else { format!("{start}, and then for {}", self.hold) }
    }

    /// What was seen, and when.
    pub(crate) fn finding(&self) -> String {
        let (seen, decided) = (&self.seen, self.decided.seconds());
        let mut finding = match self.first_held {
            Some(since) if !self.passed => {
                format!("it held from {}s, but at {decided}s saw {seen}", since.seconds())
            }
            Some(since) if self.within > Millis::ZERO => {
                format!("it held after {}; at {decided}s saw {seen}", since - self.at)
            }
            Some(_) if self.hold > Millis::ZERO => format!("it held throughout; at {decided}s saw {seen}"),
            None if self.within > Millis::ZERO => format!("it never held; at {decided}s saw {seen}"),
            _ => format!("at {decided}s saw {seen}"),
        };
        if let Some(reason) = &self.cut_reason {
            finding += &format!(" ({} = {})", KNOWN.cut_reason.name, reason.name());
        }
        finding
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, text) = (printable(&self.source), printable(&self.text));
        write!(f, "{source}:{}: expected {text} {}; {}", self.line, self.window(), self.finding())
    }
}

struct Open<'a> {
    step: &'a Step,
    expectation: &'a Expectation,
    first_held: Option<Millis>,
}

impl Open<'_> {
    fn deadline(&self) -> Millis {
        let Expectation { within, hold, .. } = *self.expectation;
        self.first_held.map_or(self.step.at + within, |since| since + hold)
    }

    /// The verdict, if that is now certain.
    fn look(&mut self, now: Millis, source: &str, target: &dyn Target) -> Option<Verdict> {
        let passed = if self.expectation.condition.holds(|id| target.value(id)) {
            self.first_held.get_or_insert(now);
            (now >= self.deadline()).then_some(true)
        } else {
            (self.first_held.is_some() || now >= self.deadline()).then_some(false)
        };
        passed.map(|passed| self.verdict(source, now, passed, target))
    }

    fn verdict(&self, source: &str, now: Millis, passed: bool, target: &dyn Target) -> Verdict {
        let Expectation { text, condition, within, hold } = self.expectation;
        let seen: Vec<_> = condition.reads().map(|id| describe(id, target)).collect();
        Verdict {
            source: source.to_owned(),
            serial: self.step.serial,
            line: self.step.line,
            text: text.clone(),
            at: self.step.at,
            within: *within,
            hold: *hold,
            first_held: self.first_held,
            decided: now,
            passed,
            seen: seen.join(" and "),
            cut_reason: if passed { None } else { cut_reason(self.expectation, target) },
        }
    }
}

fn describe(id: ValueId, target: &dyn Target) -> String {
    let (name, unit, owner, value) = (id.name, id.unit, id.owner, target.value(id));
    match &value {
        Value::Number(number) if !unit.is_empty() => format!("{name} = {number} {unit}"),
        Value::List(items) if items.is_empty() => format!("{name} = none"),
        Value::Unknown if target.lineup().seats.contains(&(owner, Occupant::Empty)) => {
            format!("{name} unknown (the {}'s seat is empty)", owner.title())
        }
        Value::Unknown => {
            format!("{name} unknown (the vehicle lacks it, or nothing was heard of it for 1 s)")
        }
        _ => format!("{name} = {value}"),
    }
}

/// The ECM's cut reason, if it may explain the failure and is not already in it.
fn cut_reason(expectation: &Expectation, target: &dyn Target) -> Option<CutReason> {
    let reads = |wanted| expectation.condition.reads().any(|id| id == wanted);
    let reason = CutReason::named(target.value(KNOWN.cut_reason).name()?)?;
    // It bears on these even when there is none.
    let [request_on_can, relay_on_can] =
        [EngineRequests::COMPRESSOR_REQUEST, PowerStatus::AC_RELAY].map(signal_value);
    let compressor_chain = [KNOWN.ecm_request, request_on_can, KNOWN.ac_relay, relay_on_can, KNOWN.clutch];
    let matters = reason != CutReason::None || compressor_chain.into_iter().any(reads);
    (matters && !reads(KNOWN.cut_reason)).then_some(reason)
}

pub(super) struct Judge<'a> {
    scenario: &'a Scenario,
    expected: usize,
    open: Vec<Open<'a>>,
    verdicts: Vec<Verdict>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(scenario: &'a Scenario) -> Judge<'a> {
        let expected = scenario.expectations().count();
        Judge { scenario, expected, open: Vec::new(), verdicts: Vec::new() }
    }

    pub(super) fn open(&mut self, step: &'a Step, expectation: &'a Expectation, target: &dyn Target) {
        let mut open = Open { step, expectation, first_held: None };
        match open.look(step.at, &self.scenario.source, target) {
            Some(verdict) => self.verdicts.push(verdict),
            None => self.open.push(open),
        }
    }

    /// The latest time for the next look; `None` if nothing is open.
    pub(super) fn deadline(&self) -> Option<Millis> {
        self.open.iter().map(Open::deadline).min()
    }

    pub(super) fn look(&mut self, now: Millis, target: &dyn Target) {
        self.open.retain_mut(|open| {
            let Some(verdict) = open.look(now, &self.scenario.source, target) else { return true };
            self.verdicts.push(verdict);
            false
        });
    }

    pub(super) fn has_decided(&self) -> bool {
        self.verdicts.len() == self.expected || self.verdicts.iter().any(|verdict| !verdict.passed)
    }

    pub(super) fn into_verdicts(mut self) -> Vec<Verdict> {
        self.verdicts.sort_by_key(|verdict| (verdict.at, verdict.serial));
        self.verdicts
    }
}
