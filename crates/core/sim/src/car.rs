//! A [`Sim`] as a [`Car`].

use std::mem::take;

use acnet_can::{Bus, Frame};
use acnet_car::{Car, Error, Hearing, State, StoredCode, Wanted};
use acnet_control::Millis;
use acnet_medium::Link;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, Dtc, Label, Node, NodeId, OwnNode, Sent, Value, ValueId};
use acnet_signals::Sender;
use acnet_vehicle::Vehicle;

use crate::{Seat, Sim, Tap};

impl<G: Node> Sim<G> {
    #[inline]
    fn running_own(&self, node: NodeId) -> Result<&dyn OwnNode, Error> {
        let own = self.nodes.own(node).filter(|_| self.nodes.running.contains(node));
        own.ok_or(Error::NotRunning { node, address: None })
    }

    #[cold]
    fn shadow_value(&self, id: ValueId) -> Value {
        match self.seat(id.owner) {
            Some(Seat::Shadowed(seat)) if id.is_shadow() => seat.shadow.value(id),
            _ => Value::Unknown,
        }
    }

    /// The nodes that are there to carry a command out. One that is not has no faults to clear.
    fn takers(&self, command: &Command) -> Result<impl Iterator<Item = NodeId> + use<G>, Error> {
        let running = self.nodes.running;
        let needed = match *command {
            Command::ClearFaults(_) => None,
            Command::ClearCodes(ecu) => self.running_own(ecu).map(|_| None)?,
            Command::Reset(node) => Some(node),
            _ => command.nodes().iter().next(),
        };
        match needed.filter(|&node| !running.contains(node)) {
            Some(node) => Err(Error::NotRunning { node, address: None }),
            None => Ok((command.nodes() & running).iter()),
        }
    }
}

impl<G: Node> Car for Sim<G> {
    fn vehicle(&self) -> Result<Vehicle, Error> {
        Ok(self.vehicle.clone())
    }

    fn apply(&mut self, command: &Command) -> Result<Vec<ActiveFault>, Error> {
        if !matches!(command, Command::Set(_) | Command::Force(_)) {
            self.end_rest(self.now);
        }
        let mut ended = Vec::new();
        for node in self.takers(command)? {
            ended.extend(self.nodes.apply(self.now, node, command)?);
        }
        if let Command::Reset(ecu) = *command
            && ecu != NodeId::Plant
        {
            // Its next turn brings it up again.
            self.network.follow_link(ecu, Link::Unpowered);
        }
        Ok(ended)
    }

    fn state(&self, node: NodeId, wanted: Wanted) -> Result<State, Error> {
        let own = self.running_own(node)?;
        let is_not_acnets = |&ecu: &NodeId| node == NodeId::Plant && self.nodes.own(ecu).is_none();
        let empty_seats: Vec<_> = NodeId::ECUS.into_iter().filter(is_not_acnets).collect();
        // A guest says nothing of itself, so the plant speaks for the faults at its seat.
        let faults =
            [node].into_iter().chain(empty_seats.clone()).flat_map(|it| self.nodes.faults(self.now, it));
        let (ids, faults, dtcs) = match wanted {
            Wanted::Everything => (own.values(), faults.collect(), own.dtcs()),
            Wanted::Values(ids) => (ids, Vec::new(), Vec::new()),
        };
        let stored = |dtc: Dtc| StoredCode {
            name: dtc.code.name.into(),
            doc: dtc.code.doc.into(),
            status: dtc.status(),
        };
        Ok(State {
            node,
            vehicle: self.vehicle.source().to_owned(),
            vehicle_hash: self.vehicle.hash(),
            time: self.now,
            speed: 1.0,
            achieved_speed: 1.0,
            fast_forward_left: Millis::ZERO,
            pid: None,
            is_stand_in: false,
            not_ready: own.not_ready().map(str::to_owned),
            values: ids.iter().filter(|id| id.owner == node).map(|&id| (id, self.value(id))).collect(),
            faults,
            dtcs: dtcs.into_iter().map(stored).collect(),
            empty_seats,
            forced: own.forced(),
        })
    }

    fn now(&self) -> Millis {
        self.now
    }

    fn advance(&mut self, until: Millis) -> Result<(), Error> {
        let mut tap = take(&mut self.tap);
        let ran = self.run(until, tap.is_listening(), |sent| tap.offer(sent));
        self.tap = tap;
        ran
    }

    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Error> {
        // A scan tool belongs on the bus. Its frames are ISO-TP's single, first, consecutive and flow control ones.
        let is_request =
            acnet_signals::message_of(bus, &frame).is_some_and(|it| Sender::of(it) == Sender::Tester);
        let is_iso_tp = matches!(frame.data().first(), Some(0x01..=0x07 | 0x10..=0x32));
        self.send_as(if is_request && is_iso_tp { Label::Normal } else { Label::Injected }, bus, frame)
    }

    fn receive(&mut self, until: Millis, frames: &mut Vec<Sent>) -> Result<(), Error> {
        while self.tap.heard.is_empty() && self.now < until {
            self.advance(self.next_event().min(until))?;
        }
        frames.append(&mut self.tap.heard);
        Ok(())
    }

    fn listen(&mut self, wanted: &[Hearing]) -> Result<(), Error> {
        self.end_rest(self.now);
        self.tap = Tap::of(wanted);
        Ok(())
    }

    #[inline]
    fn value(&self, id: ValueId) -> Value {
        match (id.real_bus_place(), self.network.real()) {
            (Some(place), Some(real)) => real.value(place, self.now.into()),
            _ => self.running_own(id.owner).map_or_else(|_| self.shadow_value(id), |own| own.value(id)),
        }
    }

    fn faults(&self) -> Vec<ActiveFault> {
        self.nodes.running.iter().flat_map(|node| self.nodes.faults(self.now, node)).collect()
    }
}
