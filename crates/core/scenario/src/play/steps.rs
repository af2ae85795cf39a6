//! What each kind of step does to the target.

use acnet_can::{Bus, Frame};
use acnet_control::{Millis, Periodic};
use acnet_model::fault::{Fault, FaultFilter};
use acnet_model::{Assignment, Command, Value, ValueId};

use super::tester::Asked;
use super::track::Track;
use super::{Player, Sight};
use crate::Error;
use crate::hunt::{Deed, Move};
use crate::scenario::{Action, Step, Subject};

/// A `send` step under way.
#[derive(Clone)]
pub(super) struct Repeat {
    line: usize,
    bus: Bus,
    frame: Frame,
    times: Periodic,
    end: Millis,
}

impl Repeat {
    pub(super) fn deadline(&self) -> Millis {
        self.times.deadline()
    }
}

impl<'a> Player<'a, '_> {
    pub(super) fn refusal(&self, line: usize, cause: &acnet_car::Error) -> Error {
        Error::Target(format!(
            "{}:{line}: at {}s: {cause}",
            self.run.scenario.source,
            self.progress.now.seconds()
        ))
    }

    /// Does what is due of the ramps, drive cycles, repeated frames and UDS requests; true if anything was.
    pub(super) fn continue_steps(&mut self) -> Result<bool, Error> {
        let (now, mut acted) = (self.progress.now, false);
        for place in 0..self.progress.tracks.len() {
            if let Some(value) = self.progress.tracks[place].poll(now) {
                let Track { id, forced, line, .. } = self.progress.tracks[place];
                self.write(id, value, forced).map_err(|cause| self.refusal(line, &cause))?;
                acted = true;
            }
        }
        for place in 0..self.progress.repeats.len() {
            if self.progress.repeats[place].times.fire(now) {
                let Repeat { bus, frame, line, .. } = self.progress.repeats[place];
                self.send(bus, frame).map_err(|cause| self.refusal(line, &cause))?;
                acted = true;
            }
        }
        let work = self.progress.tester.poll(now);
        work.answers.into_iter().for_each(|answer| self.progress.judge.take(now, answer));
        for frame in work.frames {
            self.send(Bus::Vehicle, frame).map_err(|cause| self.halt(cause))?;
            acted = true;
        }
        self.progress.tracks.retain(|track| track.deadline() < Millis::NEVER);
        self.progress.repeats.retain(|repeat| repeat.deadline() < repeat.end);
        Ok(acted)
    }

    /// A frame that a real bus has no room for is lost, and counted there.
    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), acnet_car::Error> {
        match self.target.send(bus, frame) {
            Err(acnet_car::Error::NoRoom) => Ok(()),
            sent => sent,
        }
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
        self.progress.tracks.retain(|track| track.id != id);
    }

    /// Exactly what the same step would do if it stood in the file.
    pub(super) fn add(&mut self, step: &Move) -> Result<(), acnet_car::Error> {
        match &step.deed {
            Deed::Set(id, value) => {
                self.take_over(*id);
                self.write(*id, value.clone(), false)
            }
            Deed::Inject(fault) => self.apply(Command::Inject(Fault::clone(fault))),
            Deed::Clear(node, name) => {
                self.apply(Command::ClearFaults(FaultFilter { node: Some(*node), name: Some(name) }))
            }
        }
    }

    pub(super) fn start(&mut self, step: &'a Step) -> Result<(), acnet_car::Error> {
        match &step.action {
            Action::Write { forced, values, over } => {
                for goal in values {
                    self.take_over(goal.id);
                    if *over == Millis::ZERO {
                        self.write(goal.id, goal.value.clone(), *forced)?;
                    } else {
                        self.progress.tracks.push(Track::ramp(
                            step,
                            self.target.value(goal.id),
                            goal,
                            *over,
                            *forced,
                        ));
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
                    self.progress.tracks.push(Track::new(step, column.clone(), false));
                }
            }
            Action::Inject(_) => {
                let fault = self.run.faults[self.progress.next_step].clone();
                fault.into_iter().try_for_each(|fault| self.apply(Command::Inject(fault)))?;
            }
            Action::Clear(filter) => self.apply(Command::ClearFaults(*filter))?,
            Action::Service(job) => self.apply(Command::Service(*job))?,
            &Action::Send { bus, frame, every, duration } => {
                let times = Periodic::starting(step.at, every);
                self.progress.repeats.push(Repeat {
                    line: step.line,
                    bus,
                    frame,
                    times,
                    end: step.at + duration,
                });
            }
            Action::SendMessage(sending) => {
                self.progress
                    .broadcasts
                    .start(step.at, sending.clone())
                    .expect("it was tried when it was read");
            }
            Action::Attack { .. } => {}
            Action::Expect(expectation) => match &expectation.subject {
                Subject::Values(condition) => {
                    self.target.expect_by(step.at + expectation.within);
                    let sight = Sight { target: self.target, tester: &self.progress.tester };
                    self.progress.judge.open(step, expectation, condition, sight);
                }
                Subject::Reply(query) => self.progress.tester.ask(Asked { step, expectation, query }),
            },
        }
        Ok(())
    }
}
