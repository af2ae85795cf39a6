//! What the ECUs share: an [`Ecu`] makes a node of a [`Logic`].

mod any_logic;
mod codes;
mod core;
mod diagnostics;
mod logic;
mod shadow;
mod values;

use acnet_can::Bus;
use acnet_control::{Millis, Periodic};
use acnet_model::fault::ActiveFault;
use acnet_model::{
    Arrival, Breakdown, Command, Dtc, KeptCodes, Node, NodeId, Outbox, Outgoing, OwnNode, PinSchedule,
    Refusal, Repeat, SeatSpec, Value, ValueId,
};
use acnet_signals::{Typed, pins};
use acnet_vehicle::Vehicle;

use self::core::Core;
pub use acnet_model::Code;
use any_logic::AnyLogic;
use codes::CodeMemory;
pub use codes::LOST_MESSAGE;
use diagnostics::Diagnostics;
pub use diagnostics::{Address, Encoding, Identifier, RoutineSpec, Tables};
pub use logic::{ActiveTest, Cycle, Logic, ObdReadings, Reading, Routine, Setting};
pub use shadow::{Shadowed, shadow_values};
pub use values::{ShellValues, codes, values};

#[derive(Clone)]
pub struct Ecu {
    node: NodeId,
    logic: Box<dyn AnyLogic>,
    core: Core,
    cycle: Periodic,
    /// When an input changed that the logic has not seen yet.
    news_at: Millis,
    pins: PinSchedule,
    diagnostics: Diagnostics,
    /// The earliest of those four, which is asked for far more often than it changes.
    deadline: Millis,
    is_powered: bool,
    is_awake: bool,
}

impl Ecu {
    /// An ECU that is powered on at `now`.
    pub fn new<L: Logic>(vehicle: &Vehicle, now: Millis) -> Ecu {
        Ecu::around(Box::new(L::new(vehicle)), L::NODE, L::CYCLE, vehicle, now)
    }

    fn around(logic: Box<dyn AnyLogic>, node: NodeId, period: Millis, vehicle: &Vehicle, now: Millis) -> Ecu {
        let codes = CodeMemory::new(Millis::from_seconds(vehicle.network.code_after_s));
        Ecu {
            node,
            logic,
            core: Core::boot(node, vehicle, codes, now),
            cycle: Periodic::starting(now, period),
            news_at: Millis::NEVER,
            pins: PinSchedule::new(&SeatSpec::of(node, vehicle), now),
            diagnostics: Diagnostics::new(node, now),
            deadline: now,
            is_powered: true,
            is_awake: false,
        }
    }

    /// It keeps its codes, and the phase of its cycle and pins.
    fn reboot(&mut self, now: Millis) {
        self.logic.restart(&self.core.vehicle);
        self.core = Core::boot(self.node, &self.core.vehicle, self.core.codes.clone(), now);
        self.diagnostics = Diagnostics::new(self.node, now);
        self.is_awake = false;
    }

    #[cold]
    fn serve_scan_tool(&mut self, now: Millis, out: &mut Vec<Outgoing>) {
        let mut frames = Vec::new();
        let must_restart = self.logic.serve(&mut self.diagnostics, now, &mut self.core, &mut frames);
        out.extend(frames.into_iter().map(|frame| Outgoing::normal(Bus::Vehicle, frame)));
        if must_restart {
            self.reboot(now);
        }
        self.news_at = now;
    }

    #[inline]
    fn plan(&mut self) {
        let logic = self.cycle.deadline().min(self.news_at);
        self.deadline = logic.min(self.pins.deadline(&self.core.outbox)).min(self.diagnostics.deadline());
    }
}

impl Node for Ecu {
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        self.core.inbox.renew(now, repeat)
    }

    #[inline]
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        let Some(message) = arrival.message else { return };
        if message.signals.is_empty() {
            self.diagnostics.receive(now, &arrival.frame);
            self.plan();
        } else if self.core.inbox.receive(now, arrival) {
            // The logic answers a changed input at once, but for two kinds that can wait for its next cycle: the
            // plant's clock, which differs in every frame, and a door motor's reply.
            if message != pins::PlantStatus::LAYOUT && message.period_ms.is_some() {
                self.news_at = self.news_at.min(now);
                self.deadline = self.deadline.min(now);
            }
        }
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        if now >= self.diagnostics.deadline() {
            self.serve_scan_tool(now, out);
        }
        if self.cycle.fire(now) || now >= self.news_at {
            self.news_at = Millis::NEVER;
            self.logic.step_in(&mut self.core, now);
            self.is_awake = self.core.wakefulness.is_awake(now);
        }
        self.pins.poll(now, &mut self.core.outbox, |_, outgoing| out.push(outgoing));
        self.plan();
        Ok(())
    }

    #[inline]
    fn deadline(&self) -> Millis {
        self.deadline
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        self.is_powered = is_on;
        self.reboot(now);
        self.plan();
    }

    fn replace(&mut self, now: Millis) {
        self.core.codes.clear(|_| true);
        self.restart(now);
    }

    /// A scan tool can restart it, and it then needs every message anew.
    fn can_rest(&self) -> bool {
        self.diagnostics.deadline() == Millis::NEVER
    }

    fn let_rest(&mut self) {
        self.pins.let_rest();
    }

    fn end_rest(&mut self, _: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        self.pins.end_rest(|at, _, outgoing| left_out.push((at, outgoing)));
    }

    #[inline]
    fn mailboxes(&self) -> Option<&Outbox> {
        self.is_awake.then_some(&self.core.outbox)
    }
}

impl OwnNode for Ecu {
    fn id(&self) -> NodeId {
        self.node
    }

    fn values(&self) -> &'static [ValueId] {
        self.logic.values()
    }

    fn unlisted_values(&self) -> &'static [ValueId] {
        shadow_values(self.node)
    }

    fn value(&self, id: ValueId) -> Value {
        if let Some(reading) = self.logic.reading(id.place) {
            return reading;
        }
        if let Some(place) = id.unlisted_place() {
            return self.shadow_value(place);
        }
        let shell = ShellValues::among(self.logic.values());
        if id == shell.powered {
            return Value::Flag(self.is_powered);
        }
        let listed = self.core.codes.by_name().into_iter().filter(|dtc| dtc.failing || id == shell.dtcs);
        Value::list(listed.map(|dtc| dtc.code.name))
    }

    fn apply(&mut self, now: Millis, command: &Command) -> Result<Vec<ActiveFault>, Refusal> {
        match command {
            Command::ClearCodes(_) => self.core.codes.clear(|_| true),
            Command::Reset(_) => {
                self.logic.restart(&self.core.vehicle);
                *self =
                    Ecu::around(self.logic.clone(), self.node, self.cycle.period(), &self.core.vehicle, now);
            }
            _ => {}
        }
        Ok(Vec::new())
    }

    fn dtcs(&self) -> Vec<Dtc> {
        self.core.codes.by_name().into_iter().cloned().collect()
    }

    fn kept_codes(&self) -> Option<&KeptCodes> {
        Some(&self.core.codes.kept)
    }

    fn restore_codes(&mut self, kept: KeptCodes) {
        self.core.codes.restore(kept);
    }
}
