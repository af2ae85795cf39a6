//! Watches the open expectations, and gives each its verdict.

use acnet_catalog::{CutReason, KNOWN, signal_value};
use acnet_control::Millis;
use acnet_model::{Value, ValueId};
use acnet_signals::can::{EngineRequests, PowerStatus};

use super::Sight;
use super::tester::Answer;
use super::verdict::{Finding, Verdict};
use crate::query::hex;
use crate::scenario::{Expectation, Step};
use crate::{Condition, Occupant, Run};

struct Open<'a> {
    step: &'a Step,
    expectation: &'a Expectation,
    condition: &'a Condition,
    /// It reads a value that changes with time alone.
    counts_time: bool,
    first_held: Option<Millis>,
}

impl Open<'_> {
    fn deadline(&self) -> Millis {
        let Expectation { within, hold, .. } = *self.expectation;
        self.first_held.map_or(self.step.at + within, |since| since + hold)
    }

    /// The verdict, if that is now certain.
    fn look(&mut self, now: Millis, run: &Run, sight: Sight) -> Option<Verdict> {
        let passed = if self.condition.holds(|id| sight.value(id)) {
            self.first_held.get_or_insert(now);
            (now >= self.deadline()).then_some(true)
        } else {
            (self.first_held.is_some() || now >= self.deadline()).then_some(false)
        };
        passed.map(|passed| {
            Verdict::new(run, self.step, self.expectation, self.finding(now, passed, run, sight))
        })
    }

    fn finding(&self, now: Millis, passed: bool, run: &Run, sight: Sight) -> Finding {
        let ids = if passed { self.condition.reads() } else { self.condition.culprits(|id| sight.value(id)) };
        let seen: Vec<_> = ids.iter().map(|&id| describe(id, sight)).collect();
        let saw = format!("at {}s saw {}", now.seconds(), seen.join(" and "));
        let Expectation { within, hold, .. } = *self.expectation;
        let mut text = match self.first_held {
            Some(since) if !passed => format!("it held from {}s, but {saw}", since.seconds()),
            Some(since) if within > Millis::ZERO => format!("it held after {}; {saw}", since - self.step.at),
            Some(_) if hold > Millis::ZERO => format!("it held throughout; {saw}"),
            None if within > Millis::ZERO => format!("it never held; {saw}"),
            _ => saw,
        };
        // A check looks inside no ECU.
        if let Some(reason) = cut_reason(&ids, sight).filter(|_| !passed && run.scenario.judged.is_none()) {
            text += &format!(" ({} = {})", KNOWN.cut_reason.name, reason.name());
        }
        let met_silence = ids.iter().any(|&id| sight.value(id) == Value::Unknown);
        Finding { text, passed, first_held: self.first_held, decided: now, met_silence }
    }
}

fn describe(id: ValueId, sight: Sight) -> String {
    let (name, unit, owner, value) = (id.name, id.unit, id.owner, sight.value(id));
    let holds = |occupant| sight.target.lineup().seats.contains(&(owner, occupant));
    let cause = match &value {
        Value::Number(number) if !unit.is_empty() => return format!("{name} = {number} {unit}"),
        Value::List(items) if items.is_empty() => return format!("{name} = none"),
        Value::Unknown if id.is_shadow() => "acnet's own ECU would not be sending it".to_owned(),
        Value::Unknown if id.is_of_traffic() => "its frames do not come".to_owned(),
        Value::Unknown if holds(Occupant::Empty) => format!("the {}'s seat is empty", owner.title()),
        Value::Unknown if holds(Occupant::StandIn) => "no answer to the UDS request 19 02 FF".to_owned(),
        Value::Unknown => "the vehicle lacks it, or no frame of its ID and length came for 1 s".to_owned(),
        _ => return format!("{name} = {value}"),
    };
    format!("{name} unknown ({cause})")
}

/// The ECM's cut reason, if it may explain a failure of those values and is not among them.
fn cut_reason(ids: &[ValueId], sight: Sight) -> Option<CutReason> {
    let reason = CutReason::named(sight.value(KNOWN.cut_reason).name()?)?;
    // It bears on these even when there is none.
    let [request_on_can, relay_on_can] =
        [EngineRequests::COMPRESSOR_REQUEST, PowerStatus::AC_RELAY].map(signal_value);
    let compressor_chain = [KNOWN.ecm_request, request_on_can, KNOWN.ac_relay, relay_on_can, KNOWN.clutch];
    let is_about_frames = ids.iter().all(|id| id.is_of_traffic());
    let matters =
        (reason != CutReason::None && !is_about_frames) || compressor_chain.iter().any(|id| ids.contains(id));
    (matters && !ids.contains(&KNOWN.cut_reason)).then_some(reason)
}

pub(super) struct Judge<'a> {
    run: &'a Run,
    expected: usize,
    open: Vec<Open<'a>>,
    verdicts: Vec<Verdict>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(run: &'a Run) -> Judge<'a> {
        Judge { run, expected: run.scenario.expectations().count(), open: Vec::new(), verdicts: Vec::new() }
    }

    pub(super) fn open(
        &mut self,
        step: &'a Step,
        expectation: &'a Expectation,
        condition: &'a Condition,
        sight: Sight,
    ) {
        let counts_time = condition.reads().into_iter().any(ValueId::is_of_traffic);
        let mut open = Open { step, expectation, condition, counts_time, first_held: None };
        match open.look(step.at, self.run, sight) {
            Some(verdict) => self.verdicts.push(verdict),
            None => self.open.push(open),
        }
    }

    /// Judges a `uds` step.
    pub(super) fn take(&mut self, now: Millis, Answer { asked, reply, was_cut_short }: Answer) {
        let passed = !was_cut_short && asked.query.reply.matches(reply.as_deref());
        let text = match &reply {
            Some(reply) => format!("at {}s the reply was {}", now.seconds(), hex(reply)),
            None if was_cut_short => {
                "it waited for earlier requests, and the scenario ended first".to_owned()
            }
            None => format!("by {}s no whole reply had come", now.seconds()),
        };
        let finding = Finding {
            text,
            passed,
            first_held: passed.then_some(now),
            decided: now,
            met_silence: reply.is_none(),
        };
        self.verdicts.push(Verdict::new(self.run, asked.step, asked.expectation, finding));
    }

    /// The latest time for the next look; `None` if nothing is open.
    pub(super) fn deadline(&self) -> Option<Millis> {
        self.open.iter().map(Open::deadline).min()
    }

    /// Whether it must look every millisecond, and not only at events.
    pub(super) fn counts_time(&self) -> bool {
        self.open.iter().any(|open| open.counts_time)
    }

    pub(super) fn look(&mut self, now: Millis, sight: Sight) {
        self.open.retain_mut(|open| {
            let Some(verdict) = open.look(now, self.run, sight) else { return true };
            self.verdicts.push(verdict);
            false
        });
    }

    pub(super) fn has_decided(&self) -> bool {
        self.verdicts.len() == self.expected || self.verdicts.iter().any(Verdict::is_failure)
    }

    pub(super) fn into_verdicts(mut self) -> Vec<Verdict> {
        self.verdicts.sort_by_key(|verdict| (verdict.at, verdict.serial));
        self.verdicts
    }
}
