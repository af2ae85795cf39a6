//! A Python class as a node. acnet frames its outputs as it does an FMU's.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use acnet_control::{Millis, Periodic};
use acnet_model::framing::Framing;
use acnet_model::{Arrival, Breakdown, Node, NodeId, Outbox, Outgoing, SeatSpec};
use acnet_signals::{MESSAGES, MessageSet};
use acnet_text::printable;
use acnet_vehicle::Vehicle;
use pyo3::intern;
use pyo3::prelude::*;

use crate::convert::{PlainFrame, plain_frame};
use crate::exit::Turn;
use crate::ports::{Ports, State};

/// A car's time in milliseconds. It can be read while the car is busy, as at a breakpoint.
pub(crate) type Clock = Arc<AtomicU64>;

/// The package's `Seat`, which holds the user's object.
pub(crate) struct Seat {
    pub(crate) ports: Py<Ports>,
    pub(crate) object: Py<PyAny>,
}

/// A clone drives the same object, until it is given its own with [`PythonEcu::reseat`].
#[derive(Clone)]
pub(crate) struct PythonEcu {
    node: NodeId,
    seat: Arc<Seat>,
    clock: Clock,
    vehicle: Vehicle,
    framing: Framing,
    /// `None` until its first turn, and again after a loss of power.
    started: Option<Started>,
    /// For its `on_message`, since its last turn.
    heard: Vec<(Millis, Arrival)>,
    deadline: Millis,
}

#[derive(Clone)]
struct Started {
    steps: Periodic,
    /// `None` is every frame.
    hears: Option<MessageSet>,
}

impl PythonEcu {
    pub(crate) fn new(node: NodeId, seat: Arc<Seat>, vehicle: &Vehicle, clock: &Clock) -> PythonEcu {
        PythonEcu {
            node,
            seat,
            clock: clock.clone(),
            vehicle: vehicle.clone(),
            framing: framing(node, vehicle, Millis::ZERO),
            started: None,
            heard: Vec::new(),
            deadline: Millis::ZERO,
        }
    }

    pub(crate) fn reseat(&mut self, seat: Arc<Seat>, clock: &Clock) {
        (self.seat, self.clock) = (seat, clock.clone());
    }

    fn start(&mut self, py: Python, now: Millis) -> PyResult<()> {
        *self.seat.ports.get().state.lock() =
            State { now, framing: Some(self.framing.clone()), ..State::default() };
        let answer = self.seat.object.call_method1(py, "power_on", (self.vehicle.source(),))?;
        let (period_ms, takes_frames, hears_all): (u64, bool, bool) = answer.extract(py)?;
        let of_seat =
            SeatSpec::hears(self.node, &self.vehicle).into_iter().filter(|_| takes_frames).collect();
        let hears = (!takes_frames || !hears_all).then_some(of_seat);
        let steps = Periodic::starting(now + Millis(period_ms), Millis(period_ms));
        let started = self.started.insert(Started { steps, hears });
        self.heard.retain(|(_, arrival)| started.takes(arrival));
        Ok(())
    }

    fn step(&mut self, py: Python, now: Millis) -> PyResult<()> {
        self.clock.store(now.0, Ordering::Relaxed);
        if self.started.is_none() {
            self.start(py, now)?;
        }
        let mut state = self.seat.ports.get().state.lock();
        (state.now, state.framing) = (now, Some(self.framing.clone()));
        drop(state);
        let plain = |(at, arrival): (Millis, Arrival)| plain_frame(at.into(), arrival.bus, &arrival.frame);
        let frames: Vec<PlainFrame> = self.heard.drain(..).map(plain).collect();
        self.seat.object.call_method1(py, intern!(py, "take_turn"), (frames,)).map(drop)
    }

    fn take_outputs(&mut self, out: &mut Vec<Outgoing>) {
        let (mut state, outbox) = (self.seat.ports.get().state.lock(), &mut self.framing.outbox);
        out.append(&mut state.sent);
        for message in state.written.iter() {
            outbox.silence(message, false);
            outbox.put_if_changed(message, state.payloads[message.index]);
        }
    }

    /// The seat keeps the exception, for the package to raise again.
    fn break_down(&self, py: Python, error: PyErr) -> Breakdown {
        let told = self.seat.object.call_method1(py, "fail", (error.into_value(py),));
        let text: String = told.and_then(|text| text.extract(py)).unwrap_or_else(|error| error.to_string());
        Breakdown(Vec::from_iter(text.lines().map(printable)).join("\n  | "))
    }
}

impl Started {
    fn takes(&self, arrival: &Arrival) -> bool {
        self.hears.is_none_or(|messages| arrival.message.is_some_and(|message| messages.contains(message)))
    }
}

/// A message is sent only once one of its signals has been written.
fn framing(node: NodeId, vehicle: &Vehicle, now: Millis) -> Framing {
    let (sends, others): (Vec<_>, Vec<_>) =
        MESSAGES.iter().filter(|it| !it.signals.is_empty()).partition(|it| node.sends(it));
    let mut framing =
        Framing::new(node, vehicle, others.into_iter().collect(), sends.iter().copied().collect(), now);
    sends.into_iter().for_each(|message| framing.outbox.silence(message, true));
    framing
}

impl Node for PythonEcu {
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        if self.started.as_ref().is_none_or(|started| started.takes(arrival)) {
            self.heard.push((now, *arrival));
        }
        if self.framing.receive(now, arrival) {
            self.deadline = self.deadline.min(now);
        }
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        self.framing.follow_ignition(now);
        if self.started.as_mut().is_none_or(|started| started.steps.fire(now)) {
            let seat = self.seat.clone();
            Python::attach(|py| {
                let _turn = Turn::begin(py);
                seat.ports
                    .get()
                    .during_turn(|| self.step(py, now))
                    .map_err(|error| self.break_down(py, error))
            })?;
            self.take_outputs(out);
        }
        let Framing { pins, outbox, .. } = &mut self.framing;
        pins.poll(now, outbox, |_, outgoing| out.push(outgoing));
        let next_step = self.started.as_ref().map_or(now, |started| started.steps.deadline());
        self.deadline = next_step.min(pins.deadline(outbox));
        Ok(())
    }

    fn deadline(&self) -> Millis {
        self.deadline
    }

    fn set_power(&mut self, now: Millis, _is_on: bool) {
        self.framing = framing(self.node, &self.vehicle, now);
        (self.started, self.deadline) = (None, now);
        self.heard.clear();
    }

    fn mailboxes(&self) -> Option<&Outbox> {
        self.framing.is_awake.then_some(&self.framing.outbox)
    }
}
