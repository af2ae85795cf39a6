//! A job in hand: one student's car, with its examiner, and the feed of the pages that show it.

use std::sync::Arc;

use acnet_car::{Car, Snapshot, Wanted, explain};
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_dashboard::feed::Feed;
use acnet_dashboard::history::Sample;
use acnet_dashboard::traffic::Traffic;
use acnet_dashboard::{PERIOD, Refusal, bay, performance, scan, state};
use acnet_lab::{Case, Examiner, Outcome, afflict, has_fault, parse_fault};
use acnet_model::{Command, NodeId};
use acnet_sim::{SharedSim, Sim};
use axum::http::StatusCode;
use serde_json::{Value as Json, json};

use crate::deck::Workshop;
use crate::diary::Diary;
use crate::records::{Deal, Debrief, Step};
use crate::store::{JobInHand, to_json};

// These two bound the time that a job takes to resume.
const LONGEST_JOB_H: u64 = 12;
const MOST_STEP_BYTES: usize = 8 << 20;
const MOST_HINTS: usize = 30;
const MOST_FAULTS: usize = 4;

/// Through a fast-forward the charts get a sample this often, for as far back as they go.
const CHARTED_EVERY_S: u64 = 5;
const CHARTED_SPAN: Millis = Millis(1_800_000);
/// The bus table needs only the end of a fast-forward.
const HEARD_SPAN: Millis = Millis(2000);

pub(crate) struct Bench {
    pub(crate) job_id: i64,
    pub(crate) deal: Deal,
    pub(crate) workshop: Arc<Workshop>,
    pub(crate) feed: Arc<Feed>,
    pub(crate) diary: Diary,
    /// The fault that was dealt, and then those that the instructor added.
    pub(crate) cases: Vec<Case>,
    car: SharedSim,
    examiner: Examiner,
    testers: [scan::Tester; NodeId::ALL.len()],
    traffic: Traffic,
    /// On the car's own clock. The other times here are since then.
    arrived_at: Millis,
    /// Where real time has got to. A scan tool that waits for an answer takes the car beyond it.
    due: Millis,
    saved_clock: Millis,
    /// For the student, from the instructor or from the short way.
    notes: Vec<String>,
    hints: usize,
    own_hints: usize,
    step_bytes: usize,
}

fn conflict(reason: impl Into<String>) -> Refusal {
    Refusal(StatusCode::CONFLICT, reason.into())
}

impl Bench {
    pub(crate) fn new(job_id: i64, deal: Deal, workshop: Arc<Workshop>, arrival: Sim) -> Bench {
        let feed = Arc::new(Feed::default());
        feed.begin_car(&workshop.setup);
        let mut examiner = Examiner::new(&arrival);
        examiner.look(&arrival, &workshop.setting);
        Bench {
            job_id,
            cases: vec![deal.case.clone()],
            deal,
            workshop,
            feed,
            diary: Diary::default(),
            examiner,
            arrived_at: arrival.now(),
            car: SharedSim::new(arrival),
            testers: Default::default(),
            traffic: Traffic::default(),
            due: Millis::ZERO,
            saved_clock: Millis::ZERO,
            notes: Vec::new(),
            hints: 0,
            own_hints: 0,
            step_bytes: 0,
        }
    }

    pub(crate) fn resume(job: &JobInHand, workshop: Arc<Workshop>) -> Result<Bench, acnet_model::Refusal> {
        let arrival =
            workshop.setting.arrival(&parse_fault(&job.deal.case.fault, &workshop.setting.vehicle)?);
        let mut bench = Bench::new(job.id, job.deal.clone(), workshop, arrival);
        for (at, step) in &job.steps {
            bench.pass(*at);
            bench.step_bytes += to_json(step).len();
            // It was refused then too.
            let _ = bench.carry_out(step);
        }
        bench.pass(job.clock);
        bench.due = bench.clock();
        Ok(bench)
    }

    pub(crate) fn clock(&self) -> Millis {
        self.car.now() - self.arrived_at
    }

    /// The job's id and its clock, if that has moved since the last call.
    pub(crate) fn unsaved_clock(&mut self) -> Option<(i64, Millis)> {
        let clock = self.clock();
        (std::mem::replace(&mut self.saved_clock, clock) != clock).then_some((self.job_id, clock))
    }

    fn time_left(&self) -> Millis {
        Millis(LONGEST_JOB_H * 3_600_000) - self.clock()
    }

    /// One period of real time. The clock stands still while the student is away.
    pub(crate) fn tick(&mut self, is_attended: bool) {
        let is_watched = self.feed.is_watched();
        if is_attended {
            self.due += PERIOD.min(self.time_left());
            self.pass(self.due);
        }
        self.traffic.follow(&mut self.car, is_watched, self.workshop.audience, Dbcs::none());
        if is_watched {
            self.show();
        }
    }

    /// The examiner looks at the same moments however the time is cut up, so a job resumes just as it was.
    fn pass(&mut self, until: Millis) {
        while self.clock() < until {
            let next_look = Millis((self.clock().0 / Examiner::PERIOD.0 + 1) * Examiner::PERIOD.0);
            let (span, left) = (next_look.min(until) - self.clock(), until - self.clock());
            let passed = if left > HEARD_SPAN {
                self.car.fast_forward(span)
            } else {
                self.car.advance(self.car.now() + span)
            };
            passed.expect("acnet's own ECUs do not break down");
            if self.clock() == next_look {
                self.examine();
                if left <= CHARTED_SPAN && (next_look.0 / 1000).is_multiple_of(CHARTED_EVERY_S) {
                    self.chart();
                }
            }
        }
    }

    fn examine(&mut self) {
        let had_passed = self.examiner.has_passed_test();
        self.examiner.look(&self.car, &self.workshop.setting);
        if self.examiner.has_passed_test() && !had_passed {
            self.diary.write(self.clock(), "The car passed the performance test.".to_owned());
        }
    }

    /// Only what the student may see is read at all.
    fn seen(&self) -> Snapshot {
        let wanted = Wanted::Values(&self.workshop.shown_values);
        NodeId::ALL.into_iter().filter_map(|node| self.car.state(node, wanted).ok()).collect()
    }

    fn chart(&self) {
        self.feed.chart(Sample::new(self.clock(), &self.workshop.charted_values, |id| self.car.value(id)));
    }

    fn show(&self) {
        let (seen, Deal { heading, description, weather, case, .. }) = (self.seen(), &self.deal);
        let mut state =
            state::of(None, &seen, self.traffic.rows(self.car.now(), 1.0), self.workshop.audience);
        state["timeS"] = self.clock().seconds().into();
        state["performanceTest"] = performance::progress(self.examiner.test());
        state["job"] = json!({
            "heading": heading,
            "description": description,
            "airC": weather.ambient_c,
            "complaint": case.complaint,
            "notes": self.notes,
            "hasPassedTest": self.examiner.has_passed_test(),
        });
        self.chart();
        self.feed.publish(&state);
    }

    /// `keep` must put the step's JSON into the database. The step is carried out only if it has.
    pub(crate) fn take(
        &mut self,
        step: &Step,
        keep: impl FnOnce(i64, Millis, &str) -> Result<(), Refusal>,
    ) -> Result<Json, Refusal> {
        let text = to_json(step);
        if self.time_left() == Millis::ZERO {
            return Err(conflict(format!("this job has had its {LONGEST_JOB_H} hours; hand the car back")));
        }
        if self.step_bytes + text.len() > MOST_STEP_BYTES {
            return Err(conflict("this job has had as many steps as can be kept; hand the car back"));
        }
        keep(self.job_id, self.clock(), &text)?;
        self.step_bytes += text.len();
        let answer = self.carry_out(step);
        if !matches!(step, Step::Scan(scan::Request { job: scan::Job::Read { .. }, .. })) {
            self.due = self.clock();
            // The page need not wait for the next period.
            self.tick(false);
        }
        answer
    }

    fn carry_out(&mut self, step: &Step) -> Result<Json, Refusal> {
        let (began, answer) = (self.clock(), self.work(step));
        self.examine();
        self.diary.note(began, step, &answer, &self.car, &self.workshop);
        answer
    }

    fn work(&mut self, step: &Step) -> Result<Json, Refusal> {
        let audience = self.workshop.audience;
        match step {
            Step::Set(request) => drop(self.car.apply(&request.command(audience)?)?),
            Step::Bay(bay::Request::FastForward { seconds }) => {
                self.pass(self.clock() + bay::fast_forward_span(*seconds)?.min(self.time_left()));
            }
            Step::Bay(request) => request.carry_out(&mut self.car, audience)?,
            Step::Service(order) => {
                let job = order.job()?;
                self.car.apply(&Command::Service(job))?;
                self.examiner.note_order(job);
            }
            Step::Scan(_) if !audience.tools().has(acnet_car::Tool::ScanTool) => {
                return Err(Refusal::forbidden("this lab has no scan tool"));
            }
            Step::Scan(scan::Request { node, job }) => {
                let node: NodeId = node.parse()?;
                return self.testers[node as usize].carry_out(&self.car, node, job.clone());
            }
            Step::Hint(text) => self.add_hint(format!("Your instructor says: {text}"))?,
            Step::OwnHint(text) => {
                self.add_hint(format!("Hint: {text}"))?;
                self.own_hints += 1;
            }
            Step::Fault(case) => self.add_fault(case)?,
        }
        Ok(Json::Null)
    }

    fn add_hint(&mut self, note: String) -> Result<(), Refusal> {
        if self.hints == MOST_HINTS {
            return Err(conflict(format!("this job has had {MOST_HINTS} hints, which is the most")));
        }
        self.hints += 1;
        self.notes.push(note);
        Ok(())
    }

    fn add_fault(&mut self, case: &Case) -> Result<(), Refusal> {
        let fault = parse_fault(&case.fault, &self.workshop.setting.vehicle)?;
        if self.cases.len() == MOST_FAULTS {
            return Err(conflict(format!("this car has had {MOST_FAULTS} faults, which is the most")));
        }
        if has_fault(&self.car, &self.workshop.setting.vehicle, &fault) {
            return Err(conflict("this car has that fault already"));
        }
        self.examiner.note_new_fault(&self.car, &self.workshop.setting.vehicle);
        afflict(&mut self.car, &fault)?;
        self.cases.push(case.clone());
        // Its complaint was made for a car with no other fault, and may not be true of this one.
        self.notes.push("Your instructor has added a fault to this car.".to_owned());
        Ok(())
    }

    /// The next step of the short way, without what it finds.
    pub(crate) fn own_hint(&self) -> Result<Step, Refusal> {
        if self.deal.heading.number.is_some() {
            return Err(Refusal::forbidden("on a marked job, only the instructor gives hints"));
        }
        let clue = self.deal.case.short_way.get(self.own_hints);
        Ok(Step::OwnHint(clue.ok_or_else(|| conflict("you have had every hint"))?.step.clone()))
    }

    pub(crate) fn outcome(&self) -> Outcome {
        self.examiner.outcome(&self.car, &self.workshop.setting.vehicle)
    }

    /// As it would be if the car were handed back now.
    pub(crate) fn debrief(&self) -> Debrief {
        let outcome = self.outcome();
        Debrief {
            heading: self.deal.heading.clone(),
            cases: self.cases.clone(),
            mark: self.deal.marking.mark(&outcome, &self.cases),
            outcome,
            hints: self.hints,
            steps: self.diary.entries(),
        }
    }

    /// Why the compressor is on or off.
    pub(crate) fn explanation(&self) -> String {
        explain(&self.workshop.setting.vehicle, &self.car.snapshot()).summary
    }

    #[cfg(test)]
    pub(crate) fn snapshot(&self) -> Snapshot {
        self.car.snapshot()
    }
}
