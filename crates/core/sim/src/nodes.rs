//! The plant and the seats, and when each is next due.

use acnet_control::Millis;
use acnet_medium::Plugged;
use acnet_model::fault::ActiveFault;
use acnet_model::{
    Arrival, Breakdown, Command, Node, NodeId, NodeSet, Outgoing, OwnNode, Refusal, Repeat, Sent,
};
use acnet_plant::Plant;

use crate::Seat;

#[derive(Clone)]
pub(crate) struct Nodes<G> {
    pub(crate) plant: Plant,
    seats: Box<[Plugged<Seat<G>>; NodeId::ECUS.len()]>,
    /// An empty seat never runs, and a node that has been stopped does not.
    pub(crate) running: NodeSet,
    /// Each node's deadline. Whatever borrows a node mutably must [`Nodes::replan`] it afterwards.
    due: [Millis; NodeId::ALL.len()],
}

impl<G: Node> Nodes<G> {
    pub(crate) fn new(plant: Plant, seats: [Plugged<Seat<G>>; NodeId::ECUS.len()]) -> Nodes<G> {
        let mut nodes =
            Nodes { plant, seats: Box::new(seats), running: NodeSet::default(), due: [Millis::NEVER; _] };
        NodeId::ALL.into_iter().for_each(|node| nodes.set_running(node, true));
        nodes
    }

    /// `None` for the plant.
    #[inline]
    pub(crate) fn seat(&self, node: NodeId) -> Option<&Plugged<Seat<G>>> {
        self.seats.get((node as usize).wrapping_sub(1))
    }

    #[inline]
    pub(crate) fn seat_mut(&mut self, node: NodeId) -> Option<&mut Plugged<Seat<G>>> {
        self.seats.get_mut((node as usize).wrapping_sub(1))
    }

    /// Lends a node as its bus sees it: an ECU with its seat.
    pub(crate) fn with(&mut self, node: NodeId, work: impl FnOnce(&mut dyn Node)) {
        match self.seat_mut(node) {
            Some(seat) => work(seat),
            None => work(&mut self.plant),
        }
        self.replan(node);
    }

    pub(crate) fn give_clocks(&mut self, now: Millis, seed: u64) {
        self.seats.iter_mut().for_each(|seat| seat.give_clock(now, seed));
        NodeId::ECUS.into_iter().for_each(|ecu| self.replan(ecu));
    }

    pub(crate) fn next_fault_change(&self) -> Millis {
        self.seats.iter().map(Plugged::next_fault_change).fold(self.plant.next_fault_change(), Millis::min)
    }

    /// acnet's own node, whether or not it runs.
    #[inline]
    pub(crate) fn own(&self, node: NodeId) -> Option<&dyn OwnNode> {
        match self.seat(node).map(|seat| &seat.node) {
            None => Some(&self.plant),
            Some(Seat::Own(ecu)) => Some(ecu),
            Some(_) => None,
        }
    }

    /// Lends acnet's own node, if that is what the seat holds.
    pub(crate) fn with_own<T>(
        &mut self,
        node: NodeId,
        work: impl FnOnce(&mut dyn OwnNode) -> T,
    ) -> Option<T> {
        let result = match self.seat_mut(node).map(|seat| &mut seat.node) {
            None => Some(work(&mut self.plant)),
            Some(Seat::Own(ecu)) => Some(work(ecu)),
            Some(_) => None,
        };
        self.replan(node);
        result
    }

    pub(crate) fn set_running(&mut self, node: NodeId, is_running: bool) {
        let is_empty = self.seat(node).is_some_and(|seat| matches!(seat.node, Seat::Empty));
        self.running.put(node, is_running && !is_empty);
        self.replan(node);
    }

    fn replan(&mut self, node: NodeId) {
        let deadline = self.seat(node).map_or_else(|| self.plant.deadline(), Node::deadline);
        self.due[node as usize] = if self.running.contains(node) { deadline } else { Millis::NEVER };
    }

    /// One node's part of a command.
    pub(crate) fn apply(
        &mut self,
        now: Millis,
        node: NodeId,
        command: &Command,
    ) -> Result<Vec<ActiveFault>, Refusal> {
        let mut ended = self.with_own(node, |own| own.apply(now, command)).transpose()?.unwrap_or_default();
        if let Some(seat) = self.seat_mut(node) {
            if matches!(command, Command::Reset(_)) && !matches!(seat.node, Seat::Own(_)) {
                seat.node.restart(now);
            }
            ended.extend(seat.apply_at_seat(now, command));
        }
        self.replan(node);
        Ok(ended)
    }

    /// The faults that are kept at a node.
    pub(crate) fn faults(&self, now: Millis, node: NodeId) -> Vec<ActiveFault> {
        self.seat(node).map_or_else(|| self.plant.faults(now), |seat| seat.faults_at_seat(now))
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Millis {
        self.due.into_iter().fold(Millis::NEVER, Millis::min)
    }

    #[inline]
    pub(crate) fn is_due(&self, now: Millis, node: NodeId) -> bool {
        self.due[node as usize] <= now
    }

    /// Gives a running node its turn.
    #[inline]
    pub(crate) fn poll(
        &mut self,
        now: Millis,
        node: NodeId,
        out: &mut Vec<Outgoing>,
    ) -> Result<(), Breakdown> {
        self.due[node as usize] = match self.seat_mut(node) {
            Some(seat) => seat.poll(now, out).map(|()| seat.deadline())?,
            None => self.plant.poll(now, out).map(|()| self.plant.deadline())?,
        };
        Ok(())
    }

    /// `place` is that of the frame's message, if it has one.
    #[inline]
    pub(crate) fn deliver(&mut self, now: Millis, sent: &Sent, place: Option<usize>, hearers: NodeSet) {
        let mut hearers = hearers & self.running;
        if let Some(repeat) = place.and_then(|place| Repeat::of(sent, place)) {
            if hearers.contains(NodeId::Plant) && self.plant.take_repeat(now, repeat) {
                hearers.put(NodeId::Plant, false);
            }
            for place in (hearers - NodeSet::only(NodeId::Plant)).places() {
                if self.seats[place - 1].take_repeat(now, repeat) {
                    hearers = hearers - NodeSet::at(place);
                }
            }
        }
        if !hearers.is_empty() {
            self.receive(now, sent, hearers);
        }
    }

    #[inline(never)]
    fn receive(&mut self, now: Millis, sent: &Sent, hearers: NodeSet) {
        let arrival = &Arrival::new(sent.bus, sent.frame);
        for node in hearers.iter() {
            self.due[node as usize] = match self.seat_mut(node) {
                Some(seat) => {
                    seat.receive(now, arrival);
                    seat.deadline()
                }
                None => {
                    self.plant.receive(now, arrival);
                    self.plant.deadline()
                }
            };
        }
    }
}
