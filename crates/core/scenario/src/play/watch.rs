//! One expectation on values, from when it opens until it is decided.

use acnet_catalog::{CutReason, KNOWN, signal_value};
use acnet_control::Millis;
use acnet_model::{Value, ValueId};
use acnet_signals::can::{EngineRequests, PowerStatus};

use super::Finding;
use crate::{Condition, Lineup, Occupant};

/// It must be shown every state of its values, and that at its deadline.
#[derive(Debug, Clone)]
pub struct Watch {
    condition: Condition,
    opened_at: Millis,
    within: Millis,
    hold: Millis,
    counts_time: bool,
    first_held: Option<Millis>,
    pub(super) tells_cut_reason: bool,
}

impl Watch {
    pub fn new(condition: Condition, opened_at: Millis, within: Millis, hold: Millis) -> Watch {
        let counts_time = condition.reads().into_iter().any(ValueId::is_of_traffic);
        Watch { condition, opened_at, within, hold, counts_time, first_held: None, tells_cut_reason: true }
    }

    /// The latest time for the next look.
    pub fn deadline(&self) -> Millis {
        self.first_held.map_or(self.opened_at + self.within, |since| since + self.hold)
    }

    /// It reads a value that changes with time alone, so it must look every millisecond.
    pub fn counts_time(&self) -> bool {
        self.counts_time
    }

    /// When it has to hold, such as "within 200ms of 20s, and then for 5s".
    pub fn window(&self) -> String {
        window(self.opened_at, self.within, self.hold)
    }

    /// How it came out, if that is now certain.
    pub fn look(
        &mut self,
        now: Millis,
        get: impl Fn(ValueId) -> Value,
        lineup: impl FnOnce() -> Lineup,
    ) -> Option<Finding> {
        let passed = if self.condition.holds(&get) {
            self.first_held.get_or_insert(now);
            (now >= self.deadline()).then_some(true)
        } else {
            (self.first_held.is_some() || now >= self.deadline()).then_some(false)
        };
        passed.map(|passed| self.finding(now, passed, &get, lineup()))
    }

    fn finding(&self, now: Millis, passed: bool, get: &dyn Fn(ValueId) -> Value, lineup: Lineup) -> Finding {
        let ids = if passed { self.condition.reads() } else { self.condition.culprits(get) };
        let seen = describe_all(ids.iter().map(|&id| (id, get(id))), lineup);
        let saw = format!("at {}s saw {seen}", now.seconds());
        let Watch { opened_at, within, hold, .. } = *self;
        let mut text = match self.first_held {
            Some(since) if !passed => format!("it held from {}s, but {saw}", since.seconds()),
            Some(since) if within > Millis::ZERO => format!("it held after {}; {saw}", since - opened_at),
            Some(_) if hold > Millis::ZERO => format!("it held throughout; {saw}"),
            None if within > Millis::ZERO => format!("it never held; {saw}"),
            _ => saw,
        };
        if !passed && self.tells_cut_reason {
            tell_cut_reason(&mut text, &ids, get);
        }
        let met_silence = ids.iter().any(|&id| get(id) == Value::Unknown);
        Finding { text, passed, first_held: self.first_held, decided: now, met_silence }
    }
}

pub(super) fn window(at: Millis, within: Millis, hold: Millis) -> String {
    let at = at.seconds();
    let start =
        if within == Millis::ZERO { format!("at {at}s") } else { format!("within {within} of {at}s") };
    if hold == Millis::ZERO { start } else { format!("{start}, and then for {hold}") }
}

pub(super) fn describe_all(seen: impl Iterator<Item = (ValueId, Value)>, lineup: Lineup) -> String {
    seen.map(|(id, value)| describe(id, value, lineup)).collect::<Vec<_>>().join(" and ")
}

fn describe(id: ValueId, value: Value, lineup: Lineup) -> String {
    let (name, unit, owner) = (id.name, id.unit, id.owner);
    let holds = |occupant| lineup.seats.contains(&(owner, occupant));
    let cause = match &value {
        Value::Number(number) if !unit.is_empty() => return format!("{name} = {number} {unit}"),
        Value::List(items) if items.is_empty() => return format!("{name} = none"),
        Value::Unknown if id.is_shadow() => "acnet's own ECU would not be sending it".to_owned(),
        Value::Unknown if id.real_bus_place().is_some() => {
            "no such frame has come, or the ECU has no power".to_owned()
        }
        Value::Unknown if id.is_of_traffic() => "its frames do not come".to_owned(),
        Value::Unknown if holds(Occupant::Empty) => format!("the {}'s seat is empty", owner.title()),
        Value::Unknown if holds(Occupant::StandIn) => "no answer to the UDS request 19 02 FF".to_owned(),
        Value::Unknown => "the vehicle lacks it, or no frame of its ID and length came for 1 s".to_owned(),
        _ => return format!("{name} = {value}"),
    };
    format!("{name} unknown ({cause})")
}

/// Adds it to the text of a failure of those values, if it may explain that.
pub(super) fn tell_cut_reason(text: &mut String, ids: &[ValueId], get: impl Fn(ValueId) -> Value) {
    if let Some(reason) = cut_reason(ids, &get(KNOWN.cut_reason)) {
        *text += &format!(" ({} = {})", KNOWN.cut_reason.name, reason.name());
    }
}

/// The ECM's cut reason, if it may explain a failure of those values and is not among them.
fn cut_reason(ids: &[ValueId], value: &Value) -> Option<CutReason> {
    let reason = CutReason::named(value.name()?)?;
    // It bears on these even when there is none.
    let [request_on_can, relay_on_can] =
        [EngineRequests::COMPRESSOR_REQUEST, PowerStatus::AC_RELAY].map(signal_value);
    let compressor_chain = [KNOWN.ecm_request, request_on_can, KNOWN.ac_relay, relay_on_can, KNOWN.clutch];
    let is_about_frames = ids.iter().all(|id| id.is_of_traffic());
    let matters =
        (reason != CutReason::None && !is_about_frames) || compressor_chain.iter().any(|id| ids.contains(id));
    (matters && !ids.contains(&KNOWN.cut_reason)).then_some(reason)
}
