//! A node with its supply and its port. It is a node itself, so both drivers run it like any other.

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_model::fault::{ActiveFault, Effect, FaultSet, NetworkEffect};
use acnet_model::{
    Arrival, Breakdown, Command, Dtc, KeptCodes, Node, NodeId, NodeSet, Outgoing, OwnNode, PIN_TIMEOUT,
    Refusal, Repeat, SeatSpec, Value, ValueId,
};
use acnet_signals::{Typed, pins};
use acnet_vehicle::Vehicle;

use crate::clock::Clock;
use crate::port::{Link, Port};

#[derive(Debug, Clone)]
pub struct Plugged<N> {
    pub node: N,
    seat: NodeId,
    faults: FaultSet,
    /// When the plant said that the ECU has been replaced, until that is carried out.
    replaced_at: Millis,
    /// Until then, a fault of the CAN wires cuts it off.
    cut_until: Millis,
    port: Port,
    is_powered: bool,
    /// The seat's pins that drop with its supply.
    outputs: Vec<&'static Message>,
}

impl<N: Node> Plugged<N> {
    pub fn new(node: N, seat: NodeId, vehicle: &Vehicle, now: Millis) -> Plugged<N> {
        let spec = SeatSpec::of(seat, vehicle);
        Plugged {
            node,
            seat,
            faults: FaultSet::default(),
            replaced_at: Millis::NEVER,
            cut_until: Millis::ZERO,
            port: Port::new(spec.sends_on(Bus::Vehicle), now, None),
            is_powered: true,
            outputs: spec.sends_on(Bus::Harness).filter(|message| message.period_ms.is_some()).collect(),
        }
    }

    /// For a seat that has no fault yet: its cyclic frames are to go by a clock of its own, as on a bus with real timing.
    pub fn give_clock(&mut self, now: Millis, seed: u64) {
        self.port.clock = Some(Clock::new(seed, self.seat.name()));
        self.port.reset(now);
    }

    #[inline]
    pub fn link(&self) -> Link {
        if self.is_powered { self.port.link() } else { Link::Unpowered }
    }

    /// The seat's part of a command, which leaves the node alone. Returns the faults that this ended.
    pub fn apply_at_seat(&mut self, now: Millis, command: &Command) -> Vec<ActiveFault> {
        match command {
            Command::Inject(fault) => self.faults.inject(now, fault.clone()),
            Command::ClearFaults(filter) => return self.faults.clear(*filter),
            Command::Reset(_) => self.reset_seat(now),
            _ => {}
        }
        Vec::new()
    }

    #[cold]
    fn reset_seat(&mut self, now: Millis) {
        self.port.reset(now);
        (self.faults, self.is_powered, self.replaced_at) = (FaultSet::default(), true, Millis::NEVER);
        if now < self.cut_until {
            self.faults.review_by(now);
        }
    }

    /// A bus with real timing knows of its wires, and needs no help from the seat.
    #[cold]
    fn follow_wires(&mut self, now: Millis, wires: pins::CanWires) {
        let is_cut = self.port.clock.is_none() && NodeSet(wires.cut_ecus as u16).contains(self.seat);
        if is_cut != (now < self.cut_until) {
            self.faults.review_by(now);
        }
        self.cut_until = if is_cut { now + PIN_TIMEOUT } else { Millis::ZERO };
    }

    pub fn faults_at_seat(&self, now: Millis) -> Vec<ActiveFault> {
        self.faults.active(now)
    }

    /// When a fault next starts or ends.
    pub fn next_fault_change(&self) -> Millis {
        self.faults.deadline().min(self.replaced_at)
    }

    #[cold]
    fn suffer(&mut self, now: Millis, mut effects: Vec<Effect>, out: &mut Vec<Outgoing>) {
        if now < self.cut_until {
            effects.push(Effect::Network(None, NetworkEffect::BusOff));
            self.faults.review_by(self.cut_until);
        }
        self.port.suffer(now, &effects);
        let is_powered = !effects.contains(&Effect::PowerLoss);
        if is_powered == self.is_powered {
            return;
        }
        self.set_power(now, is_powered);
        if !is_powered {
            // Real outputs drop with the supply, and do not wait for the plant's timeout.
            out.extend(self.outputs.iter().map(|pins| Outgoing::normal(pins.bus, pins.frame(0))));
        }
    }
}

impl<N: Node> Node for Plugged<N> {
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        self.is_powered && self.port.hears(repeat.bus) && self.node.take_repeat(now, repeat)
    }

    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        if arrival.message == Some(pins::EcuReplaced::LAYOUT) {
            if pins::EcuReplaced::read(&arrival.frame).is_some_and(|it| it.replaced_ecu == self.seat as u64) {
                self.replaced_at = now;
            }
        } else if arrival.message == Some(pins::CanWires::LAYOUT) {
            pins::CanWires::read(&arrival.frame).into_iter().for_each(|wires| self.follow_wires(now, wires));
        } else if self.is_powered && self.port.hears(arrival.bus) {
            self.node.receive(now, arrival);
        }
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        if now >= self.replaced_at {
            self.reset_seat(now);
            self.node.replace(now);
        }
        if let Some(effects) = self.faults.poll(now) {
            self.suffer(now, effects, out);
        }
        if !self.is_powered {
            return Ok(());
        }
        if now >= self.node.deadline() {
            let earlier = out.len();
            self.node.poll(now, out)?;
            if out[earlier..].iter().any(|outgoing| outgoing.bus == Bus::Vehicle) {
                out.split_off(earlier).into_iter().for_each(|outgoing| self.port.pass(now, outgoing, out));
            }
        }
        self.port.poll(now, self.node.mailboxes(), out);
        Ok(())
    }

    #[inline]
    fn deadline(&self) -> Millis {
        let running =
            if self.is_powered { self.node.deadline().min(self.port.deadline()) } else { Millis::NEVER };
        running.min(self.next_fault_change())
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        self.is_powered = is_on;
        self.port.forget();
        self.node.set_power(now, is_on);
    }

    fn let_rest(&mut self) {
        self.port.let_rest();
        self.node.let_rest();
    }

    fn end_rest(&mut self, through: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        self.port.end_rest(through, left_out);
        self.node.end_rest(through, left_out);
    }
}

impl<N: OwnNode> OwnNode for Plugged<N> {
    fn id(&self) -> NodeId {
        self.node.id()
    }

    fn values(&self) -> &'static [ValueId] {
        self.node.values()
    }

    fn unlisted_values(&self) -> &'static [ValueId] {
        self.node.unlisted_values()
    }

    fn is_stand_in(&self) -> bool {
        self.node.is_stand_in()
    }

    fn value(&self, id: ValueId) -> Value {
        self.node.value(id)
    }

    fn apply(&mut self, now: Millis, command: &Command) -> Result<Vec<ActiveFault>, Refusal> {
        self.node.apply(now, command)?;
        Ok(self.apply_at_seat(now, command))
    }

    fn faults(&self, now: Millis) -> Vec<ActiveFault> {
        self.faults_at_seat(now)
    }

    fn dtcs(&self) -> Vec<Dtc> {
        self.node.dtcs()
    }

    fn kept_codes(&self) -> Option<&KeptCodes> {
        self.node.kept_codes()
    }

    fn restore_codes(&mut self, kept: KeptCodes) {
        self.node.restore_codes(kept);
    }
}
