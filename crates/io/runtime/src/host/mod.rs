//! A node with its clock: what the bus loop and the gRPC services share. It is told the real time.

mod fast_forward;
mod shared;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_model::{Arrival, Outgoing, OwnNode};
use acnet_signals::pins::PlantStatus;
use acnet_signals::{Typed, is_pacing};
use tracing::warn;

use crate::backlog::Backlog;
use crate::clock::Speedometer;
use crate::record::Record;
use crate::role::{Conflict, Role};
use fast_forward::FastForward;
pub(crate) use shared::Shared;

/// Even a node with nothing to do looks at the time this often.
const LONGEST_REST: Millis = Millis(100);
/// Later than this, the process was stopped, and makes up for nothing.
const STALL: Duration = Duration::from_millis(500);
/// Below this share of the speed, the machine is not keeping up.
pub const KEEPING_UP: f64 = 0.95;
const COMPLAINT_GAP: Duration = Duration::from_secs(30);

pub(crate) struct Host {
    pub(crate) node: Box<dyn OwnNode>,
    pub(crate) role: Role,
    pub(crate) now: Millis,
    /// The speed that the plant asks for.
    pub(crate) speed: f64,
    pub(crate) speedometer: Speedometer,
    pub(crate) outgoing: Vec<Outgoing>,
    /// Set by a stall: what waits in the sockets is stale.
    pub(crate) must_drain: bool,
    /// While a scenario is played.
    pub(crate) record: Option<Record>,
    /// The records of those who only follow some values, each under a number of its own.
    pub(crate) followed: BTreeMap<u64, Record>,
    /// Empty but in the plant.
    pub(crate) backlog: Backlog,
    /// An ECU that has yet to ask the plant for the codes that it had before.
    pub(crate) awaits_codes: bool,
    fast_forward: Option<FastForward>,
    breakdown: Option<Conflict>,
    is_connected: bool,
    planned_turn: Option<Instant>,
    complained_at: Option<Instant>,
}

impl Host {
    pub(crate) fn new(instant: Instant, node: Box<dyn OwnNode>, role: Role, speed: f64) -> Host {
        Host {
            awaits_codes: matches!(role, Role::Ecu(..)) && !node.is_stand_in(),
            node,
            role,
            now: Millis::ZERO,
            speed,
            speedometer: Speedometer::starting(instant, Millis::ZERO, speed),
            outgoing: Vec::new(),
            must_drain: false,
            record: None,
            followed: BTreeMap::new(),
            backlog: Backlog::default(),
            fast_forward: None,
            breakdown: None,
            is_connected: false,
            planned_turn: None,
            complained_at: None,
        }
    }

    pub(crate) fn network_time(&mut self) -> Millis {
        self.role.pace().network_time(self.now)
    }

    pub(crate) fn set_connected(&mut self, instant: Instant, is_connected: bool) {
        self.is_connected = is_connected;
        if let (Role::Plant(rivals, _), true) = (&mut self.role, is_connected) {
            rivals.join(instant);
        }
    }

    fn listens_until(&self, instant: Instant) -> Option<Instant> {
        match &self.role {
            Role::Plant(rivals, _) => rivals.listens_until(instant),
            Role::Ecu(..) => None,
        }
    }

    fn due(&self) -> Millis {
        self.node.deadline().clamp(self.now + Millis(1), self.now + LONGEST_REST)
    }

    pub(crate) fn next_turn(&mut self, instant: Instant) -> Instant {
        let due = self.due();
        let turn = self.listens_until(instant).unwrap_or_else(|| self.role.pace().next_turn(self.now, due));
        self.planned_turn = Some(turn.max(instant));
        turn
    }

    /// Begins every turn: it settles how much of the time since the last one is made up for.
    pub(crate) fn wake(&mut self, instant: Instant) {
        let late = self.planned_turn.take_if(|turn| instant > *turn + STALL).map(|turn| instant - turn);
        if let Some(stall) = late {
            warn!("the process stood still for {:.1} s, and its clock with it", stall.as_secs_f64());
            self.must_drain = true;
        }
        match self.listens_until(instant).or(late.map(|_| instant)) {
            Some(end) => {
                self.role.pace().resume(end, self.now);
                self.speedometer = Speedometer::starting(end, self.now, self.speed);
            }
            None => {
                let due = self.due();
                self.role.pace().forgive(instant, due);
            }
        }
    }

    /// Takes the frames that have come. The clock moves first, so that none arrives before it was sent.
    pub(crate) fn exchange(&mut self, instant: Instant, frames: &[(Bus, Frame)]) -> Result<(), Conflict> {
        if let (Role::Plant(_, leader), [_, ..]) = (&mut self.role, frames) {
            leader.hear_the_bus(instant);
        }
        for (_, frame) in frames.iter().filter(|(bus, frame)| is_pacing(*bus, frame)) {
            self.role.pace().receive(instant, self.now, frame);
        }
        self.advance(instant);
        for (bus, frame) in frames.iter().filter(|(bus, frame)| !is_pacing(*bus, frame)) {
            self.receive(instant, *bus, frame)?;
        }
        // What came in is answered in the same turn.
        if self.listens_until(instant).is_none() {
            self.run_until(self.now);
        }
        self.breakdown.clone().map_or(Ok(()), Err)
    }

    /// Brings the node up to `instant`, as far as the others allow.
    pub(crate) fn advance(&mut self, instant: Instant) {
        if self.listens_until(instant).is_some() {
            return;
        }
        let (goal, first_sent) = (self.role.pace().goal(instant, self.now), self.outgoing.len());
        self.run_until(goal.max(self.now));
        if let Some(frame) = self.role.pace().report(instant, self.now) {
            // A beat goes before the frames of its time, and an echo after them.
            let place = if matches!(self.role, Role::Plant(..)) { first_sent } else { self.outgoing.len() };
            self.outgoing.insert(place, Outgoing::normal(Bus::Harness, frame));
        }
        if let (Some(node), Some(record)) = (self.role.pace().take_lapse(), &mut self.record) {
            record.note_lapse(node);
        }
        self.follow_plant(instant);
        self.end_fast_forward_if_due(instant);
        self.check_speed(instant);
    }

    /// Through each of the node's deadlines, so that no frame is left out.
    fn run_until(&mut self, end: Millis) {
        let mut next = self.node.deadline().max(self.now);
        while next <= end && self.breakdown.is_none() {
            self.pass_time(next);
            if let Err(cause) = self.node.poll(next, &mut self.outgoing) {
                self.breakdown = Some(Conflict::BrokeDown(self.network_time(), cause));
            }
            self.note_changes();
            next = self.node.deadline().max(next + Millis(1));
        }
        self.pass_time(end);
    }

    fn pass_time(&mut self, until: Millis) {
        while self.now < until {
            let counts_time =
                self.record.iter().chain(self.followed.values()).any(|record| record.counts_time);
            self.now = if counts_time { self.now + Millis(1) } else { until };
            self.node.show_time(self.now);
            if counts_time {
                self.note_changes();
            }
        }
    }

    fn receive(&mut self, instant: Instant, bus: Bus, frame: &Frame) -> Result<(), Conflict> {
        match &mut self.role {
            Role::Plant(..) if bus == Bus::Vehicle => self.note_frame(frame),
            _ if bus == Bus::Vehicle => {}
            Role::Ecu(plant, _) => plant.receive(self.now, frame)?,
            Role::Plant(rivals, _) => rivals.receive(instant, frame)?,
        }
        let arrival = Arrival::new(bus, self.for_the_node(bus, frame));
        self.node.receive(self.now, &arrival);
        if let (Some(record), Some(message)) = (&mut self.record, arrival.message) {
            record.heard.put(message, true);
        }
        self.note_changes();
        Ok(())
    }

    /// An ECU stretches its diagnostic timeouts by the speed, for a scan tool that lives in real time. A
    /// scenario does not, so it must meet the timeouts that it would in virtual time.
    fn for_the_node(&self, bus: Bus, frame: &Frame) -> Frame {
        let is_tester = bus == Bus::Harness && self.record.as_ref().is_some_and(|record| record.is_tester);
        match PlantStatus::read(frame).filter(|_| is_tester) {
            Some(status) => PlantStatus::LAYOUT.frame(PlantStatus { sim_speed: 1.0, ..status }.encode()),
            None => *frame,
        }
    }

    fn note_frame(&mut self, frame: &Frame) {
        let (time, records) = (self.network_time(), self.record.iter_mut().chain(self.followed.values_mut()));
        let takers = records.filter(|record| record.frame_ids.contains(&frame.id().flagged()));
        takers.for_each(|record| record.frames.push((time, *frame)));
        self.backlog.add(time, frame);
    }

    pub(crate) fn note_changes(&mut self) {
        for record in self.record.iter_mut().chain(self.followed.values_mut()) {
            record.note(self.role.pace().network_time(self.now), &*self.node);
        }
    }

    fn follow_plant(&mut self, instant: Instant) {
        let Role::Ecu(plant, follower) = &mut self.role else { return };
        follower.set_speed(instant, plant.speed);
        if plant.speed != self.speed {
            self.speed = plant.speed;
            self.speedometer = Speedometer::starting(instant, self.now, self.speed);
        }
    }

    /// The ECUs go as fast as the plant, so it speaks for them.
    fn check_speed(&mut self, instant: Instant) {
        if self.speedometer.update(instant, self.now)
            && matches!(self.role, Role::Plant(..))
            && self.fast_forward.is_none()
            && self.speedometer.reading < KEEPING_UP * self.speed
            && self.complained_at.is_none_or(|at| instant > at + COMPLAINT_GAP)
        {
            self.complained_at = Some(instant);
            let (asked, reached) = (self.speed, self.speedometer.reading);
            warn!("this machine cannot keep up with --speed {asked}, so the network has slowed to {reached}");
        }
    }

    /// False in the plant itself.
    pub(crate) fn hears_plant(&self) -> bool {
        matches!(&self.role, Role::Ecu(plant, _) if plant.hears_plant(self.now))
    }

    pub(crate) fn not_ready(&self) -> Option<&'static str> {
        match &self.role {
            _ if !self.is_connected => Some("it has no bus"),
            Role::Ecu(..) if !self.hears_plant() => Some("it does not hear the plant"),
            Role::Ecu(..) if self.awaits_codes => Some("it asks the plant for its stored codes"),
            _ => self.node.not_ready(),
        }
    }
}
