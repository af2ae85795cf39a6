//! The car on a virtual clock, in one thread, through the same encoded frames as on a real bus.
//!
//! A [`Sim`] is the plant, a [`Seat`] for each ECU, and the network between them. It is a [`Car`](acnet_car::Car), and
//! the same input always gives the same bytes.

mod car;
mod nodes;
mod rest;
mod seat;
mod shared;
mod tap;

use acnet_can::{Bus, Frame};
use acnet_car::Error;
use acnet_catalog::DbcMonitor;
use acnet_control::Millis;
use acnet_medium::{Attack, LATENCY, Link, Network, Plugged};
use acnet_model::{Command, Label, Node, NodeId, Outgoing, OwnNode, SeatSpec, Sent, Soak, Timing};
use acnet_plant::{Options, Plant, Start};
use acnet_vehicle::Vehicle;

use nodes::Nodes;
pub use seat::{NoGuest, Seat};
pub use shared::SharedSim;
use tap::Tap;

/// `G` is what the user puts in seats. A clone is a second car, which goes on from the same state.
#[derive(Clone)]
pub struct Sim<G = NoGuest> {
    vehicle: Vehicle,
    nodes: Nodes<G>,
    network: Network,
    now: Millis,
    /// The frames that [`Car::receive`](acnet_car::Car::receive) has yet to give.
    tap: Tap,
    /// A guest has broken down, and time stands still.
    breakdown: Option<Error>,
    /// See [`rest`].
    is_resting: bool,
    rest_ends: Millis,
    /// Only a buffer.
    polled: Vec<Outgoing>,
}

impl Sim {
    /// With acnet's own ECU in every seat.
    pub fn parked(vehicle: &Vehicle, soak: Soak) -> Sim {
        Sim::seating(vehicle, soak, |ecu| Seat::own(ecu, vehicle))
    }
}

impl<G: Node> Sim<G> {
    /// A parked car, with what `seat` gives in each ECU's seat.
    pub fn seating(vehicle: &Vehicle, soak: Soak, mut seat: impl FnMut(NodeId) -> Seat<G>) -> Sim<G> {
        let options = Options { speed: 1.0, instance: 0, start: Start::Parked(soak) };
        let seats = NodeId::ECUS.map(|ecu| Plugged::new(seat(ecu), ecu, vehicle, Millis::ZERO));
        let mut sim = Sim {
            vehicle: vehicle.clone(),
            nodes: Nodes::new(Plant::new(vehicle, options, Millis::ZERO), seats),
            network: Network::default(),
            now: Millis::ZERO,
            tap: Tap::default(),
            breakdown: None,
            is_resting: false,
            rest_ends: Millis::ZERO,
            polled: Vec::new(),
        };
        NodeId::ALL.into_iter().for_each(|node| sim.connect(node));
        sim.exchange_first_pins();
        sim
    }

    /// For a car whose time has not begun. The seed decides its clocks, its sensors' noise and its bus errors.
    pub fn with_timing(mut self, timing: Timing, seed: u64) -> Sim<G> {
        if timing == Timing::Real {
            self.network.use_real_timing(seed);
            self.nodes.plant.add_sensor_noise(seed);
            self.nodes.give_clocks(self.now, seed);
            NodeId::ECUS.into_iter().for_each(|ecu| self.tell_real_bus(ecu));
        }
        self
    }

    /// The same, after [`Sim::with_timing`]. Each attack begins and ends by itself.
    pub fn with_attacks(mut self, attacks: &[Attack], seed: u64) -> Sim<G> {
        self.network.plan_attacks(attacks, seed);
        self
    }

    #[inline]
    pub fn timing(&self) -> Timing {
        if self.network.real().is_some() { Timing::Real } else { Timing::Ideal }
    }

    fn connect(&mut self, node: NodeId) {
        if matches!(self.seat(node).map(Seat::without_shadow), Some(Seat::Guest(_))) {
            return self.network.subscribe_to_all(node);
        }
        for message in SeatSpec::hears(node, &self.vehicle) {
            self.network.subscribe(node, message);
        }
    }

    /// The car has stood a while, so every ECU knows its pins from the start, and the plant those of acnet's own.
    /// A guest's first turn is an ordinary one, so that all that it sends is seen.
    fn exchange_first_pins(&mut self) {
        for node in NodeId::ALL {
            if self.nodes.own(node).is_some() {
                self.poll(node);
                self.carry(Millis::ZERO, |_| {});
            }
        }
    }

    /// `None` for the plant.
    pub fn seat(&self, ecu: NodeId) -> Option<&Seat<G>> {
        self.nodes.seat(ecu).map(|plugged| &plugged.node)
    }

    /// For a change that leaves the guest's deadline as it is.
    pub fn guest_mut(&mut self, ecu: NodeId) -> Option<&mut G> {
        self.nodes.seat_mut(ecu)?.node.guest_mut()
    }

    /// From now on, the `age.` of a message and the like are known.
    pub fn measure_traffic(&mut self) {
        self.end_rest(self.now);
        self.nodes.plant.measure_traffic();
        self.network.subscribe_to_all(NodeId::Plant);
    }

    /// The same, and so are the values of the user's DBCs.
    pub fn monitor_dbcs(&mut self, monitor: DbcMonitor) {
        self.measure_traffic();
        self.nodes.plant.monitor_dbcs(monitor);
    }

    pub fn dbc_monitor(&mut self) -> Option<&mut DbcMonitor> {
        self.nodes.plant.dbc_monitor()
    }

    /// Puts a frame on a bus now, from none of the seats.
    pub fn send_as(&mut self, label: Label, bus: Bus, frame: Frame) -> Result<(), Error> {
        self.end_rest(self.now);
        self.network
            .send(Sent { label, ..Sent::heard(self.now, bus, frame) })
            .then_some(())
            .ok_or(Error::NoRoom)
    }

    /// The next moment at which anything happens; it may be now. Only the measures of traffic change before it.
    #[inline]
    pub fn next_event(&self) -> Millis {
        if self.network.is_loaded() {
            self.now
        } else {
            self.nodes.deadline().min(self.network.deadline()).max(self.now)
        }
    }

    /// Runs every moment up to and including `end`, and shows `tap` each frame of both buses.
    pub fn run_until(&mut self, end: Millis, tap: impl FnMut(&Sent)) -> Result<(), Error> {
        self.run(end, true, tap)
    }

    /// Unless the buses are watched, `tap` may miss frames.
    fn run(&mut self, end: Millis, is_watched: bool, mut tap: impl FnMut(&Sent)) -> Result<(), Error> {
        if is_watched && self.is_resting {
            self.end_rest(self.now);
        }
        while self.run_moment(end, is_watched, &mut tap)? {}
        // What was sent up to now has been delivered, with the time of its arrival.
        self.nodes.plant.show_time(self.now + LATENCY);
        Ok(())
    }

    /// Runs the next moment, if there is one by `end`. Otherwise the clock goes to `end`.
    #[inline]
    fn run_moment(
        &mut self,
        end: Millis,
        is_watched: bool,
        mut tap: impl FnMut(&Sent),
    ) -> Result<bool, Error> {
        if let Some(breakdown) = &self.breakdown {
            return Err(breakdown.clone());
        }
        let at = self.next_event();
        if at > end {
            self.now = self.now.max(end);
            return Ok(false);
        }
        if at >= self.rest_ends {
            self.renew_rest(at, is_watched);
        }
        self.now = at;
        if at >= self.network.deadline() {
            self.network.run(at, |sent, place, hearers| {
                self.nodes.deliver(at, sent, place, hearers);
                tap(sent);
            });
        }
        for node in NodeId::ALL {
            if self.nodes.is_due(at, node) {
                self.poll(node);
            }
        }
        self.carry(at + LATENCY, tap);
        Ok(true)
    }

    #[inline]
    fn poll(&mut self, node: NodeId) {
        if let Err(cause) = self.nodes.poll(self.now, node, &mut self.polled) {
            self.breakdown.get_or_insert(Error::BrokeDown { node, cause });
        }
        for outgoing in &self.polled {
            self.network.send(outgoing.sent(self.now, Some(node)));
        }
        self.polled.clear();
        self.tell_real_bus(node);
    }

    /// Of the wires, which the plant knows, or of what a seat asks of its controller.
    #[inline]
    fn tell_real_bus(&mut self, node: NodeId) {
        match self.nodes.seat(node) {
            _ if self.timing() == Timing::Ideal => {}
            None => self.network.follow_wires(self.now, self.nodes.plant.can_wires()),
            Some(seat) if self.nodes.running.contains(node) => self.network.follow_link(node, seat.link()),
            Some(_) => self.network.follow_link(node, Link::Unpowered),
        }
    }

    #[inline]
    fn carry(&mut self, arrives_at: Millis, mut tap: impl FnMut(&Sent)) {
        self.network.carry(|sent, place, hearers| {
            self.nodes.deliver(arrives_at, sent, place, hearers);
            tap(sent);
        });
    }

    /// Lends one of acnet's own nodes, for what no command does.
    pub fn with_own_node<T>(&mut self, node: NodeId, work: impl FnOnce(&mut dyn OwnNode) -> T) -> Option<T> {
        self.end_rest(self.now);
        self.nodes.with_own(node, work)
    }

    /// Kills a node, as `kill -9` does its process.
    pub fn stop(&mut self, node: NodeId) {
        self.end_rest(self.now);
        self.nodes.set_running(node, false);
        self.tell_real_bus(node);
    }

    /// Starts a node anew, without the faults that it kept. An ECU has its codes still.
    pub fn start(&mut self, node: NodeId) {
        self.end_rest(self.now);
        let kept = self.nodes.own(node).and_then(OwnNode::kept_codes).cloned().unwrap_or_default();
        self.nodes.apply(self.now, node, &Command::Reset(node)).expect("no node refuses a reset");
        self.nodes.with_own(node, |own| own.restore_codes(kept));
        self.nodes.set_running(node, true);
    }
}
