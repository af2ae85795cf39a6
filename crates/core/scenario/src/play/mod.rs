//! Plays a run's steps against a target.
//!
//! Within one millisecond the order is: the nodes, ramps and repeated frames, the expectations that are
//! already open, then the steps as written, those that a hunt adds, the messages that are sent by name, the invariants,
//! and last the recorders.

mod guard;
mod judge;
mod steps;
mod tester;
mod track;
mod verdict;
mod watch;

use acnet_can::Bus;
use acnet_car::Hearing;
use acnet_control::{Millis, Periodic};
use acnet_model::{Sent, Value, ValueId};

use acnet_text::printable;

use crate::hunt::Move;
use crate::invariant::FIRST_JUDGED;
use crate::report::Findings;
use crate::{Broadcasts, Error, Run, Target};
pub(crate) use guard::{Guard, Nearest};
use judge::Judge;
use steps::Repeat;
pub(crate) use tester::Tester;
use track::Track;
pub use verdict::{Finding, Verdict};
pub use watch::Watch;

/// While a reply to the tester may come, a live network stops this often.
const LIVE_TESTER_TICK: Millis = Millis(10);

/// The car as a scenario sees it: the target's values, and the codes that were read by UDS.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub(crate) target: &'a dyn Target,
    tester: &'a Tester<'a>,
}

impl Sight<'_> {
    #[inline]
    pub(crate) fn value(&self, id: ValueId) -> Value {
        self.tester.codes(id).unwrap_or_else(|| self.target.value(id))
    }
}

/// Something that keeps a record of a run.
pub(crate) trait Recorder {
    /// How often it wants [`Recorder::sample`], from time zero.
    fn period(&self) -> Option<Millis> {
        None
    }

    fn sample(&mut self, _now: Millis, _sight: Sight) -> Result<(), Error> {
        Ok(())
    }

    /// Those whose frames it wants.
    fn buses(&self) -> &'static [Bus] {
        &[]
    }

    /// The frames of one moment, with the target as it was then.
    fn frames(&mut self, _frames: &[Sent], _target: &dyn Target) -> Result<(), Error> {
        Ok(())
    }

    fn finish(&mut self, _end: Millis, _sight: Sight) {}
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    AtDuration,
    /// As soon as one expectation has failed, or all have passed.
    OnceDecided,
}

/// How far a run has come. With a copy of its car, it can go on twice.
#[derive(Clone)]
pub(crate) struct Progress<'a> {
    pub(crate) now: Millis,
    next_step: usize,
    tracks: Vec<Track>,
    repeats: Vec<Repeat>,
    broadcasts: Broadcasts,
    judge: Judge<'a>,
    tester: Tester<'a>,
    /// `None` if nobody wants them.
    frames: Option<Vec<Sent>>,
}

impl<'a> Progress<'a> {
    pub(crate) fn at_start(run: &'a Run) -> Progress<'a> {
        Progress {
            now: Millis::ZERO,
            next_step: 0,
            tracks: Vec::new(),
            repeats: Vec::new(),
            broadcasts: Broadcasts::of(&run.scenario.restbus),
            judge: Judge::new(run),
            tester: Tester::of(run),
            frames: None,
        }
    }

    /// Of the invariants that are not broken.
    pub(crate) fn guards(&self) -> &[Guard<'a>] {
        &self.judge.guards
    }
}

pub(crate) struct Player<'a, 't> {
    run: &'a Run,
    target: &'t mut dyn Target,
    progress: &'t mut Progress<'a>,
    recorders: Vec<(Periodic, &'t mut dyn Recorder)>,
    /// Whether any recorder wants frames, and whether any wants those of the harness too.
    keeps_frames: bool,
    keeps_harness: bool,
    tester_tick: Millis,
}

impl<'a, 't> Player<'a, 't> {
    pub(crate) fn new(
        run: &'a Run,
        target: &'t mut dyn Target,
        progress: &'t mut Progress<'a>,
        recorders: Vec<&'t mut dyn Recorder>,
    ) -> Self {
        let schedule = |recorder: &dyn Recorder| match recorder.period() {
            Some(period) => Periodic::starting(Millis::ZERO, period),
            None => Periodic::starting(Millis::NEVER, Millis::NEVER),
        };
        Player {
            run,
            tester_tick: if target.lineup().is_live { LIVE_TESTER_TICK } else { Millis(1) },
            target,
            progress,
            keeps_frames: recorders.iter().any(|recorder| !recorder.buses().is_empty()),
            keeps_harness: recorders.iter().any(|recorder| recorder.buses().contains(&Bus::Harness)),
            recorders: recorders.into_iter().map(|recorder| (schedule(recorder), recorder)).collect(),
        }
    }

    /// The whole run, from its start.
    pub(crate) fn play(mut self, ending: Ending) -> Result<Findings, Error> {
        let mut findings = Findings::default();
        match self.play_steps(ending) {
            Ok(()) => {}
            Err(Error::Untrusted(cause)) => findings.error = Some(cause),
            Err(Error::BrokeDown(cause)) => {
                findings.breakdown = Some(cause);
                self.finish_records();
            }
            Err(other) => return Err(other),
        }
        findings.verdicts = self.progress.judge.take_verdicts();
        // What was judged in the last moment may already rest on the error.
        findings.verdicts.retain(|verdict| findings.error.is_none() || verdict.decided < self.progress.now);
        Ok(findings)
    }

    fn play_steps(&mut self, ending: Ending) -> Result<(), Error> {
        self.begin()?;
        loop {
            self.play_moment(&[])?;
            let Progress { now, judge, .. } = &mut *self.progress;
            if *now >= self.run.scenario.duration {
                judge.close(*now, self.target.lineup());
                break;
            }
            if ending == Ending::OnceDecided && judge.has_decided() {
                break;
            }
            let next_stop = self.next_stop();
            self.run_until(next_stop)?;
        }
        self.finish_records();
        // The last readings can fail too.
        self.run_until(self.progress.now)
    }

    /// A stretch of a hunt's run, with the `added` steps of that time. It stops before any step at `until`. True if it
    /// has stopped for good: at a broken invariant, or at the scenario's end.
    pub(crate) fn play_until(mut self, until: Millis, added: &[Move]) -> Result<bool, Error> {
        let scenario = &self.run.scenario;
        if self.progress.now == Millis::ZERO {
            self.begin()?;
        }
        let mut coming = &added[added.partition_point(|it| it.at < self.progress.now)..];
        while self.progress.now < until {
            let now = self.progress.now;
            let (due, later) = coming.split_at(coming.iter().take_while(|it| it.at <= now).count());
            self.play_moment(due)?;
            if now >= scenario.duration || self.progress.guards().len() < scenario.invariants.len() {
                return self.run_until(now).map(|()| true);
            }
            let next_stop = self.next_stop().min(later.first().map_or(until, |it| it.at)).min(until);
            self.run_until(next_stop)?;
            coming = later;
        }
        Ok(false)
    }

    fn begin(&mut self) -> Result<(), Error> {
        let hearings = if self.keeps_harness {
            Bus::ALL.map(Hearing::all).into()
        } else if self.keeps_frames {
            vec![Hearing::all(Bus::Vehicle)]
        } else {
            self.progress.tester.hearings()
        };
        if !hearings.is_empty() {
            self.target.listen(&hearings).map_err(|cause| self.halt(cause))?;
            self.progress.frames = Some(Vec::new());
        }
        self.run_until(Millis::ZERO)
    }

    /// All that is due in this millisecond, after the nodes.
    fn play_moment(&mut self, added: &[Move]) -> Result<(), Error> {
        let (steps, now) = (&self.run.scenario.steps, self.progress.now);
        let mut acted = self.continue_steps()?;
        self.look();
        while let Some(step) = steps.get(self.progress.next_step).filter(|step| step.at <= now) {
            self.start(step).map_err(|cause| self.refusal(step.line, &cause))?;
            self.progress.next_step += 1;
            if !step.action.only_looks() {
                self.continue_steps()?;
                self.look();
                acted = true;
            }
        }
        for step in added {
            self.add(step).map_err(|cause| self.halt(cause))?;
            self.continue_steps()?;
            acted = true;
        }
        if now >= self.progress.broadcasts.deadline() {
            self.target.send_all(&self.progress.broadcasts.poll(now)).map_err(|cause| self.halt(cause))?;
            acted = true;
        }
        if acted {
            // The nodes answer within the same millisecond.
            self.run_until(now)?;
            self.look();
        }
        let sight = Sight { target: self.target, tester: &self.progress.tester };
        self.progress.judge.guard(now, sight);
        for (times, recorder) in &mut self.recorders {
            if times.fire(now) {
                recorder.sample(now, sight)?;
            }
        }
        Ok(())
    }

    fn finish_records(&mut self) {
        let sight = Sight { target: self.target, tester: &self.progress.tester };
        self.recorders.drain(..).for_each(|(_, recorder)| recorder.finish(self.progress.now, sight));
    }

    fn look(&mut self) {
        let Progress { now, judge, tester, .. } = &mut *self.progress;
        self.target.next_state();
        loop {
            judge.look(*now, Sight { target: self.target, tester });
            if !self.target.next_state() {
                break;
            }
        }
    }

    fn next_stop(&mut self) -> Millis {
        let Progress { now, next_step, tracks, repeats, broadcasts, judge, tester, .. } = &*self.progress;
        let (scenario, next_tick) = (&self.run.scenario, *now + Millis(1));
        let mut stop = scenario.steps.get(*next_step).map_or(scenario.duration, |step| step.at);
        stop = tracks.iter().map(Track::deadline).fold(stop, Millis::min);
        stop = repeats.iter().map(Repeat::deadline).fold(stop, Millis::min).min(broadcasts.deadline());
        stop = self.recorders.iter().map(|(times, _)| times.deadline()).fold(stop, Millis::min);
        stop = stop.min(tester.deadline(*now, self.tester_tick));
        let open_until = judge.deadline();
        self.target.plan(stop, open_until);
        // Only now is it worth stopping at every event.
        if judge.counts_time() {
            stop = stop.min(next_tick);
        } else if open_until.is_some() || self.keeps_frames {
            stop = stop.min(self.target.next_change().max(next_tick));
        }
        if *now < FIRST_JUDGED && !judge.guards.is_empty() {
            stop = stop.min(FIRST_JUDGED);
        }
        stop.min(open_until.unwrap_or(Millis::NEVER))
    }

    fn run_until(&mut self, end: Millis) -> Result<(), Error> {
        let mut passed = self.target.advance(end);
        if let Some(frames) = &mut self.progress.frames {
            passed = passed.and_then(|()| self.target.receive(end, frames));
        }
        passed.map_err(|cause| self.halt(cause))?;
        self.progress.now = end;
        if let Some(frames) = self.progress.frames.as_mut().filter(|frames| !frames.is_empty()) {
            if self.keeps_harness {
                let mut of_both = self.recorders.iter_mut().filter(|(_, it)| it.buses() == Bus::ALL);
                of_both.try_for_each(|(_, recorder)| recorder.frames(frames, self.target))?;
                // The others must notice nothing of the harness.
                frames.retain(|sent| sent.bus == Bus::Vehicle);
            }
            self.progress.tester.hear(end, frames);
            for (_, recorder) in &mut self.recorders {
                if !frames.is_empty() && recorder.buses() == [Bus::Vehicle] {
                    recorder.frames(frames, self.target)?;
                }
            }
            frames.clear();
        }
        Ok(())
    }

    /// For a target whose time cannot go on.
    fn halt(&self, cause: acnet_car::Error) -> Error {
        let text = format!("{}: after {}s: {cause}", self.run.scenario.source, self.progress.now.seconds());
        match cause {
            acnet_car::Error::Untrusted(_) => Error::Untrusted(printable(&text)),
            acnet_car::Error::BrokeDown { node, cause } => {
                Error::BrokeDown(self.run.breakdown(node, self.target.now(), &cause))
            }
            _ => Error::Target(text),
        }
    }
}
