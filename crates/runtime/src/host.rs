//! A node with its clock: what the bus loop and the gRPC services share.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_node::{Node, Outgoing};
use tokio::sync::Notify;
use tracing::warn;

use crate::clock::{Clock, Speedometer};
use crate::role::{Conflict, Role};

/// Even a node with nothing to do looks at the time this often, to tell a stall from a rest.
const LONGEST_REST: Millis = Millis(100);
/// Below this share of the speed, the machine is not keeping up.
pub const KEEPING_UP: f64 = 0.95;
const COMPLAINT_GAP: Duration = Duration::from_secs(30);

pub(crate) struct Host {
    pub(crate) role: Role,
    pub(crate) now: Millis,
    /// The speed that the plant asks for.
    pub(crate) speed: f64,
    pub(crate) speedometer: Speedometer,
    pub(crate) outgoing: Vec<Outgoing>,
    /// Set by a stall: what waits in the sockets is stale.
    pub(crate) must_drain: bool,
    is_connected: bool,
    clock: Clock,
    complained_at: Option<Instant>,
}

impl Host {
    pub(crate) fn new(role: Role, speed: f64) -> Host {
        let (instant, now) = (Instant::now(), Millis::ZERO);
        Host {
            role,
            now,
            speed,
            speedometer: Speedometer::starting(instant, now, speed),
            outgoing: Vec::new(),
            must_drain: false,
            is_connected: false,
            clock: Clock::starting(instant, now, speed),
            complained_at: None,
        }
    }

    pub(crate) fn node(&mut self) -> &mut dyn Node {
        self.role.node()
    }

    pub(crate) fn set_connected(&mut self, instant: Instant, is_connected: bool) {
        self.is_connected = is_connected;
        if let (Role::Plant(_, rivals), true) = (&mut self.role, is_connected) {
            rivals.join(instant);
        }
    }

    fn held_until(&self, instant: Instant) -> Option<Instant> {
        match &self.role {
            Role::Plant(_, rivals) => rivals.listens_until(instant),
            Role::Ecu(..) => None,
        }
    }

    fn due(&mut self) -> Millis {
        self.node().deadline().clamp(self.now + Millis(1), self.now + LONGEST_REST)
    }

    pub(crate) fn next_turn(&mut self, instant: Instant) -> Instant {
        let due = self.due();
        self.held_until(instant).unwrap_or(self.clock.instant_of(due))
    }

    /// Brings the node up to `instant`, through each of its deadlines, so that no frame is left out.
    pub(crate) fn advance(&mut self, instant: Instant) {
        if let Some(end) = self.held_until(instant) {
            self.clock = Clock::starting(end, self.now, self.speed);
            self.speedometer = Speedometer::starting(end, self.now, self.speed);
            return;
        }
        let due = self.due();
        if let Some(stall) = self.clock.forgive(instant, due) {
            warn!("the process stood still for {:.1} s, and its clock with it", stall.as_secs_f64());
            self.must_drain = true;
            self.speedometer = Speedometer::starting(instant, due, self.speed);
        }
        let (end, node) = (self.clock.time_at(instant).max(self.now), self.role.node());
        let mut next = node.deadline().max(self.now);
        while next <= end {
            node.poll(next, &mut self.outgoing);
            next = node.deadline().max(next + Millis(1));
        }
        self.now = end;
        self.follow_plant(instant);
        self.check_speed(instant);
    }

    pub(crate) fn receive(&mut self, instant: Instant, bus: Bus, frame: &Frame) -> Result<(), Conflict> {
        match &mut self.role {
            _ if bus == Bus::Vehicle => {}
            Role::Ecu(_, plant) => plant.receive(self.now, frame)?,
            Role::Plant(_, rivals) => rivals.receive(instant, frame)?,
        }
        self.role.node().receive(self.now, bus, frame);
        Ok(())
    }

    fn follow_plant(&mut self, instant: Instant) {
        let Role::Ecu(_, plant) = &self.role else { return };
        self.clock.set_speed(instant, plant.pace(self.now));
        if plant.speed != self.speed || !plant.hears_plant(self.now) {
            self.speed = plant.speed;
            self.speedometer = Speedometer::starting(instant, self.now, plant.pace(self.now));
        }
    }

    fn check_speed(&mut self, instant: Instant) {
        if self.speedometer.update(instant, self.now)
            && self.speedometer.reading < KEEPING_UP * self.speed
            && self.complained_at.is_none_or(|at| instant > at + COMPLAINT_GAP)
        {
            self.complained_at = Some(instant);
            let (asked, reached) = (self.speed, self.speedometer.reading);
            warn!(
                "this machine cannot keep up with --speed {asked}: it reaches {reached}, and may set false codes"
            );
        }
    }

    /// False in the plant itself.
    pub(crate) fn hears_plant(&self) -> bool {
        matches!(&self.role, Role::Ecu(_, plant) if plant.hears_plant(self.now))
    }

    pub(crate) fn not_ready(&self) -> Option<&'static str> {
        match &self.role {
            _ if !self.is_connected => Some("it has no bus"),
            Role::Ecu(..) if !self.hears_plant() => Some("it does not hear the plant"),
            Role::Plant(plant, _) if !plant.has_started() => Some("it waits for the ECUs, to turn the key"),
            _ => None,
        }
    }
}

/// Everything runs on one thread; the lock is there because tonic's services must be `Send`.
#[derive(Clone)]
pub(crate) struct Shared(Arc<(Mutex<Host>, Notify)>);

impl Shared {
    pub(crate) fn new(host: Host) -> Shared {
        Shared(Arc::new((Mutex::new(host), Notify::new())))
    }

    /// For the bus loop: the host, brought up to the instant that it is also given.
    pub(crate) fn turn<T>(&self, work: impl FnOnce(&mut Host, Instant) -> T) -> T {
        let (mut host, instant) = (self.0.0.lock().expect("a panic ends the process"), Instant::now());
        host.advance(instant);
        work(&mut host, instant)
    }

    /// For a call from outside. The bus loop takes a turn after it, to send what came of it.
    pub(crate) fn visit<T>(&self, work: impl FnOnce(&mut Host) -> T) -> T {
        self.0.1.notify_one();
        self.turn(|host, _| work(host))
    }

    pub(crate) async fn visited(&self) {
        self.0.1.notified().await;
    }
}
