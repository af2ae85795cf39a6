//! What the five ECUs share: an [`Ecu`] makes a [`Node`] of a [`Logic`].

pub(crate) mod codes;
mod core;
mod diagnostics;
mod logic;
mod transmitter;
mod values;

use acnet_can::{Bus, Frame, Message};
use acnet_control::{Millis, Periodic};
use acnet_signals::{Typed, pins};
use acnet_vehicle::Vehicle;

use self::core::Core;
use codes::CodeMemory;
pub use codes::{Code, LOST_MESSAGE};
use diagnostics::Diagnostics;
pub use diagnostics::{Address, Encoding, Identifier, RoutineSpec, Tables};
pub use logic::{ActiveTest, Cycle, Logic, Reading, Routine, Setting};
use transmitter::Transmitter;
pub use values::{codes, values};

use crate::fault::{ActiveFault, Effect, Fault, FaultSet, NetworkEffect};
use crate::{Dtc, KeptCodes, Label, Node, NodeId, Outgoing, PinSchedule, Seat, Value, ValueSpec};

pub struct Ecu<L> {
    seat: Seat,
    core: Core<L>,
    cycle: Periodic,
    /// When an input changed that the logic has not seen yet.
    news_at: Millis,
    pins: PinSchedule,
    transmitter: Transmitter,
    diagnostics: Diagnostics,
    faults: FaultSet,
    powered: bool,
    bus_off: bool,
    awake: bool,
}

impl<L: Logic> Ecu<L> {
    /// An ECU that is powered on at `now`.
    pub fn new(vehicle: &Vehicle, now: Millis) -> Ecu<L> {
        let seat = Seat::of(L::NODE, vehicle);
        let codes = CodeMemory::new(Millis::from_seconds(vehicle.network.code_after_s));
        Ecu {
            core: Core::boot(vehicle, &seat, codes, now),
            cycle: Periodic::starting(now, L::CYCLE),
            news_at: Millis::NEVER,
            pins: PinSchedule::new(&seat, now),
            transmitter: Transmitter::new(&seat, now),
            diagnostics: Diagnostics::new(L::NODE, now),
            faults: FaultSet::default(),
            powered: true,
            bus_off: false,
            awake: false,
            seat,
        }
    }

    fn restart(&mut self, now: Millis) {
        self.core = Core::boot(&self.core.vehicle, &self.seat, self.core.codes.clone(), now);
        self.diagnostics = Diagnostics::new(L::NODE, now);
        self.awake = false;
    }

    fn apply(&mut self, now: Millis, effects: &[Effect], out: &mut Vec<Outgoing>) {
        self.transmitter.apply(now, effects);
        self.bus_off = effects.contains(&Effect::Network(None, NetworkEffect::BusOff));
        let powered = !effects.contains(&Effect::PowerLoss);
        if powered == self.powered {
            return;
        }
        self.powered = powered;
        self.restart(now);
        if !powered {
            // Real outputs drop with the supply, and do not wait for the plant's timeout.
            let outputs = self.seat.sends_on(Bus::Harness).filter(|message| message.period_ms.is_some());
            out.extend(outputs.map(|it| Outgoing { bus: it.bus, frame: it.frame(0), label: Label::Normal }));
        }
    }

    #[cold]
    fn serve_scan_tool(&mut self, now: Millis, out: &mut Vec<Outgoing>) {
        let mut frames = Vec::new();
        let must_restart = self.diagnostics.poll(now, &mut self.core, &mut frames);
        if !self.bus_off {
            out.extend(frames.into_iter().map(|frame| Outgoing {
                bus: Bus::Vehicle,
                frame,
                label: Label::Normal,
            }));
        }
        if must_restart {
            self.restart(now);
        }
        self.news_at = now;
    }

    /// [`Node::receive`], for a driver that has already looked the message up.
    #[inline]
    pub fn receive_message(&mut self, now: Millis, message: &Message, frame: &Frame) {
        if !self.powered || (self.bus_off && message.bus == Bus::Vehicle) {
            return;
        }
        if message.signals.is_empty() {
            self.diagnostics.receive(now, frame);
        } else if self.core.inbox.receive(now, message, frame) {
            // The clock is news in every frame, and an answer on the door line waits for the next cycle.
            if message != pins::PlantStatus::LAYOUT && message.period_ms.is_some() {
                self.news_at = self.news_at.min(now);
            }
        }
    }
}

impl<L: Logic> Node for Ecu<L> {
    fn id(&self) -> NodeId {
        L::NODE
    }

    fn receive(&mut self, now: Millis, bus: Bus, frame: &Frame) {
        if let Some(message) = acnet_signals::message(bus, frame.id()) {
            self.receive_message(now, message, frame);
        }
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) {
        if let Some(effects) = self.faults.poll(now) {
            self.apply(now, &effects, out);
        }
        if !self.powered {
            return;
        }
        if now >= self.diagnostics.deadline() {
            self.serve_scan_tool(now, out);
        }
        if self.cycle.fire(now) || now >= self.news_at {
            self.news_at = Millis::NEVER;
            self.core.step(now);
            let awake = now < self.core.sleeps_at;
            if awake && !self.awake {
                self.transmitter.wake(now);
            }
            self.awake = awake;
        }
        if self.awake {
            self.transmitter.poll(now, &self.core.outbox, out);
        }
        self.pins.poll(now, &mut self.core.outbox, out);
    }

    #[inline]
    fn deadline(&self) -> Millis {
        if !self.powered {
            return self.faults.deadline();
        }
        let frames = if self.awake { self.transmitter.deadline() } else { Millis::NEVER };
        let logic = self.cycle.deadline().min(self.news_at);
        let sending = frames.min(self.pins.deadline(&self.core.outbox));
        logic.min(sending).min(self.faults.deadline()).min(self.diagnostics.deadline())
    }

    fn values(&self) -> &'static [ValueSpec] {
        values::<L>()
    }

    fn value(&self, index: usize) -> Value {
        if let Some(reading) = L::READINGS.get(index) {
            return reading.spec.shown((reading.get)(&self.core.logic));
        }
        let stored = self.core.codes.by_name().into_iter();
        match index - L::READINGS.len() {
            0 => Value::list(stored.map(|dtc| dtc.code.name)),
            1 => Value::list(stored.filter(|dtc| dtc.failing).map(|dtc| dtc.code.name)),
            2 => Value::Flag(self.powered),
            _ => Value::Unknown,
        }
    }

    fn inject(&mut self, now: Millis, fault: Fault) {
        self.faults.inject(now, fault);
    }

    fn clear_faults(&mut self, node: Option<NodeId>, name: Option<&str>) -> Vec<Fault> {
        self.faults.clear(node, name)
    }

    fn faults(&self, now: Millis) -> Vec<ActiveFault> {
        self.faults.active(now)
    }

    fn dtcs(&self) -> Vec<Dtc> {
        self.core.codes.by_name().into_iter().cloned().collect()
    }

    fn clear_dtcs(&mut self) {
        self.core.codes.clear(|_| true);
    }

    fn kept_codes(&self) -> Option<&KeptCodes> {
        Some(&self.core.codes.kept)
    }

    fn restore_codes(&mut self, kept: KeptCodes) {
        self.core.codes.restore(kept);
    }

    fn reset(&mut self, now: Millis) {
        *self = Ecu::new(&self.core.vehicle, now);
    }
}
