//! An FMU as a node.

mod channel;
mod ports;
mod stepper;
mod time;

use std::sync::Arc;

use acnet_control::Millis;
use acnet_model::framing::{Framing, Quantity};
use acnet_model::{Arrival, Breakdown, Node, Outbox, Outgoing, Repeat};
use acnet_signals::{MESSAGES, MessageSet};
use acnet_vehicle::Vehicle;

use crate::package::Unpacked;
use crate::plan::Plan;
use channel::Channel;
use stepper::{Stepper, Surroundings};
use time::Nanos;

/// The FMU's own code runs only in [`Node::poll`], and when this is dropped.
pub struct Fmu {
    /// It comes first, so that the instance is freed before its files are removed.
    stepper: Option<Stepper>,
    /// The power has been cut since `stepper` started.
    must_restart: bool,
    around: Surroundings,
    breakdown: Option<Breakdown>,
    deadline: Millis,
    can_rest: bool,
    vehicle: Vehicle,
    unpacked: Arc<Unpacked>,
}

impl Fmu {
    pub(crate) fn new(unpacked: Arc<Unpacked>, vehicle: &Vehicle) -> Fmu {
        let plan = &unpacked.plan;
        Fmu {
            stepper: None,
            must_restart: false,
            around: surroundings(plan, vehicle, Millis::ZERO),
            breakdown: None,
            deadline: Millis::ZERO,
            // A terminal and an age both show every frame.
            can_rest: !plan.has_terminal()
                && plan.inputs.iter().all(|it| it.source.quantity != Quantity::Age),
            vehicle: vehicle.clone(),
            unpacked,
        }
    }

    #[inline]
    fn take_turn(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        self.around.framing.follow_ignition(now);
        let stepper = match &mut self.stepper {
            Some(stepper) if !self.must_restart => stepper,
            slot => {
                // The old library must be unloaded first, or the new instance would get its globals.
                (*slot, self.must_restart) = (None, false);
                slot.insert(Stepper::start(
                    &self.unpacked,
                    self.vehicle.source(),
                    now,
                    &mut self.around,
                    out,
                )?)
            }
        };
        stepper.advance(now, &mut self.around, out)?;
        let Framing { pins, outbox, .. } = &mut self.around.framing;
        pins.poll(now, outbox, |_, outgoing| out.push(outgoing));
        self.deadline = stepper.deadline().min(pins.deadline(outbox));
        Ok(())
    }
}

fn surroundings(plan: &Plan, vehicle: &Vehicle, now: Millis) -> Surroundings {
    let channels = plan.terminals.iter().map(|it| Channel::new(it, Nanos::of(now), Nanos(plan.step_ns)));
    let reads = plan.inputs.iter().map(|it| it.source.message).collect();
    let sends = MESSAGES.iter().filter(|message| plan.frames(message)).collect();
    Surroundings {
        framing: Framing::new(plan.seat, vehicle, reads, sends, now),
        channels: channels.collect(),
    }
}

impl Node for Fmu {
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        let Surroundings { framing, channels } = &mut self.around;
        let is_read = !(framing.reads & MessageSet::at(repeat.place)).is_empty();
        if is_read && !framing.inbox.renew(now, repeat) {
            return false;
        }
        for channel in channels {
            channel.hear(repeat.bus, &MESSAGES[repeat.place].frame(repeat.payload));
        }
        true
    }

    #[inline]
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        let Surroundings { framing, channels } = &mut self.around;
        channels.iter_mut().for_each(|channel| channel.hear(arrival.bus, &arrival.frame));
        if framing.receive(now, arrival) {
            self.deadline = self.deadline.min(now);
        }
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        if let Some(breakdown) = &self.breakdown {
            return Err(breakdown.clone());
        }
        self.take_turn(now, out).inspect_err(|breakdown| self.breakdown = Some(breakdown.clone()))
    }

    #[inline]
    fn deadline(&self) -> Millis {
        self.deadline
    }

    fn set_power(&mut self, now: Millis, _is_on: bool) {
        self.around = surroundings(&self.unpacked.plan, &self.vehicle, now);
        (self.must_restart, self.deadline) = (true, now);
    }

    fn can_rest(&self) -> bool {
        self.can_rest
    }

    fn let_rest(&mut self) {
        self.around.framing.pins.let_rest();
    }

    fn end_rest(&mut self, _: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        self.around.framing.pins.end_rest(|at, _, outgoing| left_out.push((at, outgoing)));
    }

    #[inline]
    fn mailboxes(&self) -> Option<&Outbox> {
        let framing = &self.around.framing;
        framing.is_awake.then_some(&framing.outbox)
    }
}
