//! Plays a run's steps against a target.
//!
//! Within one millisecond the order is: the nodes, ramps and repeated frames, the expectations that are
//! already open, then the steps as written, and last the recorders.

mod judge;
mod track;

use acnet_can::{Bus, Frame};
use acnet_car::Hearing;
use acnet_control::{Millis, Periodic};
use acnet_model::Sent;
use acnet_model::ValueId;
use acnet_model::{Assignment, Command, Value};

use crate::scenario::{Action, Step};
use crate::{Error, Run, Target};
use acnet_text::printable;
use judge::Judge;
pub use judge::Verdict;
use track::Track;

/// Something that keeps a record of a run.
pub(crate) trait Recorder {
    /// How often it wants [`Recorder::sample`], from time zero.
    fn period(&self) -> Option<Millis> {
        None
    }

    fn sample(&mut self, _now: Millis, _target: &dyn Target) -> Result<(), Error> {
        Ok(())
    }

    fn wants_frames(&self) -> bool {
        false
    }

    /// The frames of one moment, with the target as it was then.
    fn frames(&mut self, _frames: &[Sent], _target: &dyn Target) -> Result<(), Error> {
        Ok(())
    }

    fn finish(&mut self, _end: Millis, _target: &dyn Target) {}
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    AtDuration,
    /// As soon as one expectation has failed, or all have passed.
    OnceDecided,
}

pub(crate) struct Played {
    /// In the order of their steps.
    pub(crate) verdicts: Vec<Verdict>,
    /// Why the run cannot be trusted, and so ended early.
    pub(crate) error: Option<String>,
}

/// A `send` step under way.
struct Repeat {
    line: usize,
    bus: Bus,
    frame: Frame,
    times: Periodic,
    end: Millis,
}

pub(crate) struct Player<'a> {
    run: &'a Run,
    target: &'a mut dyn Target,
    now: Millis,
    next_step: usize,
    tracks: Vec<Track>,
    repeats: Vec<Repeat>,
    judge: Judge<'a>,
    recorders: Vec<(Periodic, &'a mut dyn Recorder)>,
    /// `None` if no recorder wants them.
    frames: Option<Vec<Sent>>,
}

impl<'a> Player<'a> {
    pub(crate) fn new(
        run: &'a Run,
        target: &'a mut dyn Target,
        recorders: Vec<&'a mut dyn Recorder>,
    ) -> Self {
        let frames = recorders.iter().any(|recorder| recorder.wants_frames()).then(Vec::new);
        let schedule = |recorder: &dyn Recorder| match recorder.period() {
            Some(period) => Periodic::starting(Millis::ZERO, period),
            None => Periodic::starting(Millis::NEVER, Millis::NEVER),
        };
        Player {
            run,
            target,
            now: Millis::ZERO,
            next_step: 0,
            tracks: Vec::new(),
            repeats: Vec::new(),
            judge: Judge::new(&run.scenario),
            recorders: recorders.into_iter().map(|recorder| (schedule(recorder), recorder)).collect(),
            frames,
        }
    }

    pub(crate) fn play(mut self, ending: Ending) -> Result<Played, Error> {
        let error = match self.play_steps(ending) {
            Ok(()) => None,
            Err(Error::Untrusted(cause)) => Some(cause),
            Err(other) => return Err(other),
        };
        let mut verdicts = self.judge.into_verdicts();
        // What was judged in the last moment may already rest on the error.
        verdicts.retain(|verdict| error.is_none() || verdict.decided < self.now);
        Ok(Played { verdicts, error })
    }

    fn play_steps(&mut self, ending: Ending) -> Result<(), Error> {
        let scenario = &*self.run.scenario;
        if self.frames.is_some() {
            self.target.listen(&[Hearing::all(Bus::Vehicle)]).map_err(|cause| self.halt(cause))?;
        }
        self.run_until(Millis::ZERO)?;
        loop {
            let mut acted = self.continue_steps()?;
            self.look();
            while let Some(step) = scenario.steps.get(self.next_step).filter(|step| step.at <= self.now) {
                self.start(step).map_err(|cause| self.refusal(step.line, &cause))?;
                self.next_step += 1;
                if !matches!(step.action, Action::Expect(_)) {
                    self.continue_steps()?;
                    self.look();
                    acted = true;
                }
            }
            if acted {
                // The nodes answer within the same millisecond.
                self.run_until(self.now)?;
                self.look();
            }
            for (times, recorder) in &mut self.recorders {
                if times.fire(self.now) {
                    recorder.sample(self.now, self.target)?;
                }
            }
            if self.now >= scenario.duration || (ending == Ending::OnceDecided && self.judge.has_decided()) {
                break;
            }
            let next_stop = self.next_stop();
            self.run_until(next_stop)?;
        }
        self.recorders.iter_mut().for_each(|(_, recorder)| recorder.finish(self.now, self.target));
        // The last readings can fail too.
        self.run_until(self.now)
    }

    fn look(&mut self) {
        self.target.next_state();
        self.judge.look(self.now, self.target);
        while self.target.next_state() {
            self.judge.look(self.now, self.target);
        }
    }

    fn next_stop(&mut self) -> Millis {
        let scenario = &self.run.scenario;
        let mut stop = scenario.steps.get(self.next_step).map_or(scenario.duration, |step| step.at);
        stop = self.tracks.iter().map(Track::deadline).fold(stop, Millis::min);
        stop = self.repeats.iter().map(|repeat| repeat.times.deadline()).fold(stop, Millis::min);
        stop = self.recorders.iter().map(|(times, _)| times.deadline()).fold(stop, Millis::min);
        let open_until = self.judge.deadline();
        self.target.plan(stop, open_until);
        // Only now is it worth stopping at every event.
        if open_until.is_some() || self.frames.is_some() {
            stop = stop.min(self.target.next_change().max(self.now + Millis(1)));
        }
        stop.min(open_until.unwrap_or(Millis::NEVER))
    }

    fn run_until(&mut self, end: Millis) -> Result<(), Error> {
        let mut passed = self.target.advance(end);
        if let Some(frames) = &mut self.frames {
            passed = passed.and_then(|()| self.target.receive(end, frames));
        }
        passed.map_err(|cause| self.halt(cause))?;
        self.now = end;
        if let Some(frames) = self.frames.as_mut().filter(|frames| !frames.is_empty()) {
            self.recorders.iter_mut().try_for_each(|(_, recorder)| recorder.frames(frames, self.target))?;
            frames.clear();
        }
        Ok(())
    }

    /// For a target whose time cannot go on.
    fn halt(&self, cause: acnet_car::Error) -> Error {
        let text = format!("{}: after {}s: {cause}", self.run.scenario.source, self.now.seconds());
        match cause {
            acnet_car::Error::Untrusted(_) => Error::Untrusted(printable(&text)),
            _ => Error::Target(text),
        }
    }

    fn refusal(&self, line: usize, cause: &acnet_car::Error) -> Error {
        Error::Target(format!("{}:{line}: at {}s: {cause}", self.run.scenario.source, self.now.seconds()))
    }

    /// Does what is due of the ramps, drive cycles and repeated frames; true if anything was.
    fn continue_steps(&mut self) -> Result<bool, Error> {
        let (now, mut acted) = (self.now, false);
        for place in 0..self.tracks.len() {
            if let Some(value) = self.tracks[place].poll(now) {
                let Track { id, forced, line, .. } = self.tracks[place];
                self.write(id, value, forced).map_err(|cause| self.refusal(line, &cause))?;
                acted = true;
            }
        }
        for place in 0..self.repeats.len() {
            if self.repeats[place].times.fire(now) {
                let Repeat { bus, frame, line, .. } = self.repeats[place];
                self.target.send(bus, frame).map_err(|cause| self.refusal(line, &cause))?;
                acted = true;
            }
        }
        self.tracks.retain(|track| track.deadline() < Millis::NEVER);
        self.repeats.retain(|repeat| repeat.times.deadline() < repeat.end);
        Ok(acted)
    }

    fn write(&mut self, id: ValueId, value: Value, forced: bool) -> Result<(), acnet_car::Error> {
        let assignments = vec![Assignment { id, value }];
        self.apply(if forced { Command::Force(assignments) } else { Command::Set(assignments) })
    }

    fn apply(&mut self, command: Command) -> Result<(), acnet_car::Error> {
        self.target.apply(&command).map(drop)
    }

    /// A later step takes a value over from the ramp or drive cycle that was moving it.
    fn take_over(&mut self, id: ValueId) {
        self.tracks.retain(|track| track.id != id);
    }

    fn start(&mut self, step: &'a Step) -> Result<(), acnet_car::Error> {
        match &step.action {
            Action::Write { forced, values, over } => {
                for goal in values {
                    self.take_over(goal.id);
                    if *over == Millis::ZERO {
                        self.write(goal.id, goal.value.clone(), *forced)?;
                    } else {
                        self.tracks.push(Track::ramp(step, self.target.value(goal.id), goal, *over, *forced));
                    }
                }
            }
            Action::Release(ids) => {
                ids.iter().for_each(|&id| self.take_over(id));
                self.apply(Command::Release(ids.clone()))?;
            }
            Action::Drive { columns, .. } => {
                for column in columns {
                    self.take_over(column.id);
                    self.tracks.push(Track::new(step, column.clone(), false));
                }
            }
            Action::Inject(_) => {
                let fault = self.run.faults[self.next_step].clone();
                fault.into_iter().try_for_each(|fault| self.apply(Command::Inject(fault)))?;
            }
            Action::Clear(filter) => self.apply(Command::ClearFaults(*filter))?,
            &Action::Send { bus, frame, every, duration } => {
                let times = Periodic::starting(step.at, every);
                self.repeats.push(Repeat { line: step.line, bus, frame, times, end: step.at + duration });
            }
            Action::Expect(expectation) => {
                self.target.expect_by(step.at + expectation.within);
                self.judge.open(step, expectation, self.target);
            }
        }
        Ok(())
    }
}
