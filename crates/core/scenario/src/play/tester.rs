//! A scenario's scan tool. It carries out the `uds` steps, and reads the codes of the ECUs that are not acnet's.
//!
//! Unlike [`ScanTool`](acnet_car::scan::ScanTool) it never waits, since the scenario goes on meanwhile.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use acnet_can::{Bus, Frame, Id};
use acnet_car::{Hearing, StoredCode};
use acnet_catalog::ShellValues;
use acnet_control::Millis;
use acnet_diag::isotp::Link;
use acnet_diag::{Nrc, Service, uds};
use acnet_model::{NodeId, Sent, Value, ValueId};

use crate::Run;
use crate::invariant::FIRST_JUDGED;
use crate::query::Query;
use crate::scenario::{Expectation, Step, Subject};

const READ_CODES: [u8; 3] = [Service::ReadDTCInformation as u8, uds::CODES_BY_STATUS, 0xFF];
const PENDING: u8 = Nrc::RequestCorrectlyReceivedResponsePending as u8;
/// Codes are read from this long before an expectation on them opens, until it has closed.
const READING_LEAD: Millis = Millis(600);
/// Between one answer and the next request.
const READING_GAP: Millis = Millis(20);
/// After this long without an answer, the codes are unknown.
const READING_PATIENCE: Millis = Millis(500);

#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub(super) step: &'a Step,
    pub(super) expectation: &'a Expectation,
    pub(super) query: &'a Query,
}

#[derive(Clone)]
pub(super) struct Answer<'a> {
    pub(super) asked: Asked<'a>,
    pub(super) reply: Option<Vec<u8>>,
    /// It waited for earlier requests so long that the scenario ended before its own time was up.
    pub(super) was_cut_short: bool,
}

#[derive(Clone)]
struct Exchange<'a> {
    /// `None` for a reading of the codes.
    asked: Option<Asked<'a>>,
    until: Millis,
}

/// The talk with one ECU, one request at a time.
#[derive(Clone)]
struct Line<'a> {
    ecu: NodeId,
    response_id: Id,
    link: Link,
    waiting: VecDeque<Asked<'a>>,
    exchange: Option<Exchange<'a>>,
    scenario_ends: Millis,
    /// When its codes are wanted.
    readings: Vec<RangeInclusive<Millis>>,
    next_reading: Millis,
    code_values: ShellValues,
    codes: Option<Vec<StoredCode>>,
}

impl<'a> Line<'a> {
    /// `None` if the run has nothing to ask of that node.
    fn of(ecu: NodeId, run: &Run) -> Option<Line<'a>> {
        let (layout, code_values) = (ecu.ecu()?, acnet_catalog::shell(ecu)?);
        let (mut is_asked, mut readings) = (false, Vec::new());
        let needs_reading = |ids: Vec<ValueId>| {
            run.seating.foreign().contains(ecu) && ids.into_iter().any(|id| code_values.has_codes(id))
        };
        if run.scenario.invariants.iter().any(|it| needs_reading(it.reads())) {
            readings.push(FIRST_JUDGED - READING_LEAD..=run.scenario.duration);
        }
        for (step, it) in run.scenario.expectations() {
            is_asked |= matches!(&it.subject, Subject::Reply(query) if query.ecu == ecu);
            if needs_reading(it.reads()) {
                readings.push(step.at - READING_LEAD..=step.at + it.within + it.hold);
            }
        }
        (is_asked || !readings.is_empty()).then(|| Line {
            ecu,
            response_id: layout.response.id,
            link: Link::new(layout.request.id),
            waiting: VecDeque::new(),
            exchange: None,
            scenario_ends: run.scenario.duration,
            readings,
            next_reading: Millis::ZERO,
            code_values,
            codes: None,
        })
    }

    fn hear(&mut self, now: Millis, frame: &Frame, work: &mut Work<'a>) {
        // With no request of its own under way, the frame is for a `send` step or another tester.
        let Some(exchange) = &mut self.exchange else { return };
        let Ok(Some(reply)) = self.link.receive(now, frame.data(), &mut work.frames) else { return };
        match reply[..] {
            [uds::NEGATIVE, _, PENDING] if exchange.asked.is_none() => {
                exchange.until = now + uds::PENDING_TIME
            }
            [uds::NEGATIVE, _, PENDING] => {}
            _ => self.end_exchange(now, Some(reply), work),
        }
    }

    fn end_exchange(&mut self, now: Millis, reply: Option<Vec<u8>>, work: &mut Work<'a>) {
        let Some(Exchange { asked, until }) = self.exchange.take() else { return };
        if let Some(asked) = asked {
            return work.answers.push(Answer { asked, was_cut_short: reply.is_none() && now < until, reply });
        }
        let list = reply.as_deref().and_then(|it| it.strip_prefix(&[READ_CODES[0] | uds::POSITIVE]));
        self.codes = list.and_then(StoredCode::parse_list);
        self.next_reading = now + READING_GAP;
    }

    fn poll(&mut self, now: Millis, work: &mut Work<'a>) {
        // A message that breaks off is no reply, and its exchange runs out.
        let _ = self.link.poll(now, &mut work.frames);
        let is_last = now >= self.scenario_ends;
        if self.exchange.as_ref().is_some_and(|it| now >= it.until || (is_last && it.asked.is_some())) {
            self.end_exchange(now, None, work);
        }
        if is_last {
            let unsent =
                self.waiting.drain(..).map(|asked| Answer { asked, reply: None, was_cut_short: true });
            return work.answers.extend(unsent);
        }
        let wants_codes = self.readings.iter().any(|times| times.contains(&now));
        if !wants_codes {
            self.codes = None;
        }
        if self.exchange.is_some() {
            return;
        }
        let asked = self.waiting.pop_front();
        let (request, patience) = match asked {
            Some(asked) => (&asked.query.request[..], asked.expectation.within),
            None if wants_codes && now >= self.next_reading => (&READ_CODES[..], READING_PATIENCE),
            None => return,
        };
        self.link.send(now, request, &mut work.frames).expect("a request's length was checked");
        self.exchange = Some(Exchange { asked, until: now + patience });
    }

    /// `tick` is how often it looks while a reply may come.
    fn deadline(&self, now: Millis, tick: Millis) -> Millis {
        if let Some(exchange) = &self.exchange {
            return exchange.until.min(now + tick);
        }
        let next = |times: &RangeInclusive<Millis>| {
            Some(self.next_reading.max(*times.start()).max(now + Millis(1))).filter(|at| at <= times.end())
        };
        self.readings.iter().filter_map(next).min().unwrap_or(Millis::NEVER)
    }

    fn codes(&self, id: ValueId) -> Option<Value> {
        let is_listed = |code: &&StoredCode| id == self.code_values.dtcs || code.is_failing();
        let codes = self.codes.as_ref().filter(|_| self.code_values.has_codes(id))?;
        let mut names: Vec<_> = codes.iter().filter(is_listed).map(|code| code.name.clone().into()).collect();
        names.sort();
        names.dedup();
        Some(Value::List(names))
    }
}

/// What the player is to do for the tester.
#[derive(Clone, Default)]
pub(super) struct Work<'a> {
    /// To send on the vehicle bus.
    pub(super) frames: Vec<Frame>,
    pub(super) answers: Vec<Answer<'a>>,
}

#[derive(Clone)]
pub(crate) struct Tester<'a> {
    lines: Vec<Line<'a>>,
    work: Work<'a>,
}

impl<'a> Tester<'a> {
    pub(crate) fn of(run: &Run) -> Tester<'a> {
        let lines = NodeId::ECUS.into_iter().filter_map(|ecu| Line::of(ecu, run)).collect();
        Tester { lines, work: Work::default() }
    }

    /// The frames that it needs to hear; none, if the run asks no ECU anything.
    pub(crate) fn hearings(&self) -> Vec<Hearing> {
        self.lines.iter().map(|line| Hearing { bus: Bus::Vehicle, id: Some(line.response_id) }).collect()
    }

    pub(super) fn ask(&mut self, asked: Asked<'a>) {
        self.lines
            .iter_mut()
            .filter(|it| it.ecu == asked.query.ecu)
            .for_each(|it| it.waiting.push_back(asked));
    }

    pub(super) fn hear(&mut self, now: Millis, frames: &[Sent]) {
        for line in &mut self.lines {
            for sent in frames {
                if sent.frame.id() == line.response_id && sent.frame.is_classic_data() {
                    line.hear(now, &sent.frame, &mut self.work);
                }
            }
        }
    }

    pub(super) fn poll(&mut self, now: Millis) -> Work<'a> {
        self.lines.iter_mut().for_each(|line| line.poll(now, &mut self.work));
        std::mem::take(&mut self.work)
    }

    pub(super) fn deadline(&self, now: Millis, tick: Millis) -> Millis {
        let own = self.lines.iter().map(|line| line.deadline(now, tick));
        let has_work = !self.work.frames.is_empty() || !self.work.answers.is_empty();
        own.chain(has_work.then_some(now + Millis(1))).min().unwrap_or(Millis::NEVER)
    }

    /// `None` for any value but the codes that it has read.
    #[inline]
    pub(super) fn codes(&self, id: ValueId) -> Option<Value> {
        self.lines.iter().find_map(|line| line.codes(id))
    }
}
