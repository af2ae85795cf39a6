//! Steps an instance through time, and takes it through its events.
//!
//! The FMU is always one step ahead of the car, since only then is it known whether the step ends early. What it has
//! worked out is read when the car gets there.

use acnet_control::Millis;
use acnet_model::framing::Framing;
use acnet_model::{Breakdown, Outgoing};

use super::channel::Channel;
use super::ports::Ports;
use super::time::Nanos;
use crate::native::{Fmi3, Instance, Stepped};
use crate::package::Unpacked;

/// Of one event, besides those that its waiting frames need.
const MOST_ROUNDS: usize = 1000;
/// Steps that end between two points of the grid, in one turn.
const MOST_SHORT_STEPS: usize = 10_000;

/// What an instance is joined to. It outlasts a turn, and exists before the first.
pub(super) struct Surroundings {
    pub(super) framing: Framing,
    pub(super) channels: Vec<Channel>,
}

pub(super) struct Stepper {
    instance: Instance,
    ports: Ports,
    step: Nanos,
    takes_any_step: bool,
    /// The FMU's time, and the same as the FMU has it.
    reached: Nanos,
    reached_s: f64,
    /// The first point of the grid after `reached`.
    next_point: Nanos,
    next_event: Nanos,
    /// What the last step left to do at `reached`.
    stepped: Stepped,
}

impl Stepper {
    pub(super) fn start(
        unpacked: &Unpacked,
        vehicle: &str,
        now: Millis,
        around: &mut Surroundings,
        out: &mut Vec<Outgoing>,
    ) -> Result<Stepper, Breakdown> {
        let (plan, start) = (&unpacked.plan, Nanos::of(now));
        let mut stepper = Stepper {
            instance: Instance::start(&unpacked.binary, plan, vehicle, start.seconds())?,
            ports: Ports::new(plan),
            step: Nanos(plan.step_ns),
            takes_any_step: plan.model.takes_any_step,
            reached: start,
            reached_s: start.seconds(),
            next_point: start.plus(Nanos(plan.step_ns)),
            next_event: Nanos::NEVER,
            stepped: Stepped::default(),
        };
        stepper.ports.sample_inputs(now, &mut around.framing);
        stepper.ports.set_inputs(&mut stepper.instance)?;
        stepper.instance.end_initialisation()?;
        for channel in &mut around.channels {
            channel.learn_confirms(&mut stepper.instance)?;
        }
        if let Instance::Fmi3(fmu) = &mut stepper.instance
            && !around.channels.is_empty()
        {
            stepper.next_event = settle(fmu, start, true, &mut around.channels, out)?;
        }
        Ok(stepper)
    }

    #[inline]
    pub(super) fn deadline(&self) -> Millis {
        self.reached.next_moment()
    }

    /// Takes steps until the FMU is ahead of `now`.
    #[inline]
    pub(super) fn advance(
        &mut self,
        now: Millis,
        around: &mut Surroundings,
        out: &mut Vec<Outgoing>,
    ) -> Result<(), Breakdown> {
        let (present, mut short_steps) = (Nanos::of(now), 0);
        while self.reached <= present {
            if self.stepped.wants_to_end {
                return Err(asked_to_end());
            }
            // Of several steps within a millisecond, only the last may see what has arrived by its end.
            let is_present = self.next_point > present;
            if around.channels.is_empty() {
                self.exchange_ports(now, is_present, &mut around.framing)?;
            } else {
                self.exchange_in_event(now, is_present, around, out)?;
            }
            short_steps += usize::from(!self.take_step(&around.channels)?);
            if short_steps > MOST_SHORT_STEPS {
                return Err(Breakdown(format!(
                    "it stopped early {MOST_SHORT_STEPS} times within a millisecond"
                )));
            }
        }
        Ok(())
    }

    /// Outputs come first, as FMI allows no reading between a new input and the next step.
    #[inline]
    fn exchange_ports(
        &mut self,
        now: Millis,
        is_present: bool,
        framing: &mut Framing,
    ) -> Result<(), Breakdown> {
        if is_present {
            self.ports.get_outputs(&mut self.instance, &mut framing.outbox)?;
            if self.ports.sample_inputs(now, framing) {
                self.ports.set_inputs(&mut self.instance)?;
            }
        }
        Ok(())
    }

    /// A frame or a new input is an event, whether or not the FMU asks for one.
    #[inline]
    fn exchange_in_event(
        &mut self,
        now: Millis,
        is_present: bool,
        Surroundings { framing, channels }: &mut Surroundings,
        out: &mut Vec<Outgoing>,
    ) -> Result<(), Breakdown> {
        let has_inputs = is_present && self.ports.sample_inputs(now, framing);
        let is_event = self.stepped.has_event
            || has_inputs
            || self.next_event <= self.reached
            || channels.iter().any(|it| has_work(it, self.reached, is_present));
        if is_event && let Instance::Fmi3(fmu) = &mut self.instance {
            fmu.enter_event_mode()?;
        }
        if has_inputs {
            self.ports.set_inputs(&mut self.instance)?;
        }
        if is_event && let Instance::Fmi3(fmu) = &mut self.instance {
            self.next_event = settle(fmu, self.reached, is_present, channels, out)?;
        }
        self.ports.get_outputs(&mut self.instance, &mut framing.outbox)
    }

    /// Returns whether it has reached the next point of the grid.
    #[inline]
    fn take_step(&mut self, channels: &[Channel]) -> Result<bool, Breakdown> {
        let (from, mut end) = (self.reached, self.next_point);
        if self.takes_any_step {
            let stops = channels.iter().map(|it| it.next_tick).chain([self.next_event]);
            end = stops.filter(|&stop| stop > from).fold(end, Nanos::min);
        }
        self.stepped = self.instance.step(self.reached_s, Nanos(end.0 - from.0).seconds())?;
        (self.reached, self.reached_s) = (end, end.seconds());
        if let Some(early_s) = self.stepped.early_at_s {
            let early = Nanos::from_seconds(early_s);
            if early_s.is_nan() || !(from..=end).contains(&early) {
                return Err(Breakdown(format!("fmi3DoStep returned early at {early_s} s, outside its step")));
            }
            (self.reached, self.reached_s) = (early, early_s);
        }
        let is_on_grid = self.reached == self.next_point;
        if is_on_grid {
            self.next_point = self.next_point.plus(self.step);
        }
        Ok(is_on_grid)
    }
}

#[inline]
fn has_work(channel: &Channel, time: Nanos, may_deliver: bool) -> bool {
    channel.next_tick <= time || (may_deliver && channel.operations_waiting() > 0)
}

/// Takes an FMU from event mode to step mode. Returns the time of the next event that it names.
#[inline]
fn settle(
    fmu: &mut Fmi3,
    time: Nanos,
    may_deliver: bool,
    channels: &mut [Channel],
    out: &mut Vec<Outgoing>,
) -> Result<Nanos, Breakdown> {
    for _ in 0..MOST_ROUNDS + channels.iter().map(Channel::operations_waiting).sum::<usize>() {
        for channel in &mut *channels {
            channel.collect(fmu, time, out)?;
        }
        for channel in channels.iter_mut().filter(|_| may_deliver) {
            channel.deliver(fmu)?;
        }
        let updated = fmu.update()?;
        if updated.wants_to_end {
            return Err(asked_to_end());
        }
        for channel in &mut *channels {
            channel.plan_tick(fmu, time)?;
        }
        if !updated.needs_another && !channels.iter().any(|it| has_work(it, time, may_deliver)) {
            fmu.enter_step_mode()?;
            return Ok(updated.next_event_s.map_or(Nanos::NEVER, Nanos::from_seconds));
        }
    }
    Err(Breakdown(format!("an event did not settle in {MOST_ROUNDS} calls of fmi3UpdateDiscreteStates")))
}

fn asked_to_end() -> Breakdown {
    Breakdown("it asked to terminate the simulation".to_owned())
}
