//! The plant's side: it names the horizon.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_model::NodeId;

use super::{Beat, Echo, KEEP_ALIVE, Pace, slack, window};
use crate::clock::Clock;

/// An ECU that is silent for longer is dead or stopped, and the car goes on without it.
const PATIENCE: Duration = Duration::from_millis(800);
/// When the buses have been silent for this long, it may be they that stand still, so no ECU is given up.
const OUTAGE: Duration = Duration::from_millis(300);
/// An echo from further back is from a replayed log.
const OLDEST_ECHO: Millis = Millis(1000);

#[derive(Debug, Clone, Copy)]
struct Progress {
    reached: Millis,
    heard_at: Instant,
    /// Otherwise it has only said that it is there.
    follows: bool,
}

/// A scenario's runner wants lockstep, and the network to wait for its next step.
#[derive(Debug, Clone, Copy)]
struct Hold {
    at: Millis,
    expires: Instant,
}

pub(crate) struct Leader {
    tag: u64,
    speed: f64,
    clock: Clock,
    ecus: BTreeMap<NodeId, Progress>,
    bus_heard_at: Instant,
    hold: Option<Hold>,
    /// It never moves back: somebody may have reached it.
    pub(crate) horizon: Millis,
    has_news: bool,
    beat_at: Instant,
    lapse: Option<NodeId>,
    /// The simulated time by which the network has fallen behind its speed for good.
    lost: Millis,
    /// That, and what it has yet to make up; and the most that it has been since a runner last took it.
    pub(crate) lag: Millis,
    pub(crate) peak_lag: Millis,
    /// A hold has expired.
    pub(crate) has_run_free: bool,
}

impl Leader {
    pub(crate) fn new(instant: Instant, instance: u32, speed: f64) -> Leader {
        Leader {
            tag: 1 + u64::from(instance) % 2047,
            speed,
            clock: Clock::starting(instant, Millis::ZERO, speed),
            ecus: BTreeMap::new(),
            bus_heard_at: instant,
            hold: None,
            horizon: Millis::ZERO,
            has_news: false,
            beat_at: instant,
            lapse: None,
            lost: Millis::ZERO,
            lag: Millis::ZERO,
            peak_lag: Millis::ZERO,
            has_run_free: false,
        }
    }

    /// Keeps the network in lockstep and stops it `at` that time, or at the horizon if that is later.
    pub(crate) fn hold(&mut self, at: Millis, expires: Instant) {
        self.has_news |= self.hold.replace(Hold { at, expires }).is_none();
    }

    pub(crate) fn let_go(&mut self) {
        self.has_news |= self.hold.take().is_some();
    }

    /// Goes on from `now`, and makes up for nothing of the old speed.
    pub(crate) fn set_speed(&mut self, instant: Instant, now: Millis, speed: f64) {
        (self.speed, self.clock) = (speed, Clock::starting(instant, now, speed));
    }

    /// For any frame at all.
    pub(crate) fn hear_the_bus(&mut self, instant: Instant) {
        if self.is_in_an_outage(instant) {
            // The echoes are right behind it.
            self.forget_silence(instant);
        }
        self.bus_heard_at = instant;
    }

    fn is_in_an_outage(&self, instant: Instant) -> bool {
        instant > self.bus_heard_at + OUTAGE
    }

    fn give_up_on_the_silent(&mut self, instant: Instant) {
        if self.hold.is_some_and(|hold| instant > hold.expires) {
            self.let_go();
            self.has_run_free = true;
        }
        if self.is_in_an_outage(instant) {
            return;
        }
        for (ecu, _) in self.ecus.extract_if(.., |_, ecu| instant > ecu.heard_at + PATIENCE) {
            self.lapse = Some(ecu);
        }
    }

    fn widen(&mut self, instant: Instant, now: Millis) {
        let is_lockstep = self.hold.is_some();
        // A silent ECU may be dead, so real time goes on: at speed 1 a kill shows no pause on the bus.
        let creep = if is_lockstep { 0.0 } else { self.speed.min(1.0) };
        let assumed = |ecu: &Progress| {
            ecu.reached + Millis::from_seconds(creep * (instant - ecu.heard_at).as_secs_f64())
        };
        let slowest = self.ecus.values().map(assumed).fold(now, Millis::min);
        let stop = self.hold.map_or(Millis::NEVER, |hold| hold.at);
        let allowed = stop.min(slowest + window(is_lockstep));
        if allowed >= self.horizon + slack(is_lockstep) || (allowed > self.horizon && allowed == stop) {
            (self.horizon, self.has_news) = (allowed, true);
        }
    }

    fn forget_silence(&mut self, instant: Instant) {
        self.ecus.values_mut().for_each(|ecu| ecu.heard_at = instant);
    }
}

impl Pace for Leader {
    fn receive(&mut self, instant: Instant, now: Millis, frame: &Frame) {
        let Some(echo) = Echo::read(frame) else { return };
        let follows = echo.tag == self.tag && echo.reached + OLDEST_ECHO >= now;
        let reached = if follows { echo.reached.min(self.horizon) } else { now };
        if self.ecus.get(&echo.ecu).is_some_and(|it| it.follows && (!follows || reached < it.reached)) {
            return;
        }
        self.ecus.insert(echo.ecu, Progress { reached, heard_at: instant, follows });
    }

    fn forgive(&mut self, instant: Instant, due: Millis) {
        self.lost += self.clock.forgive(instant, due);
    }

    fn resume(&mut self, instant: Instant, now: Millis) {
        self.clock = Clock::starting(instant, now, self.speed);
        self.forget_silence(instant);
        self.lapse = Some(NodeId::Plant);
    }

    fn goal(&mut self, instant: Instant, now: Millis) -> Millis {
        self.give_up_on_the_silent(instant);
        self.widen(instant, now);
        self.clock.time_at(instant).min(self.horizon)
    }

    fn report(&mut self, instant: Instant, now: Millis) -> Option<Frame> {
        self.lag = self.lost + (self.clock.time_at(instant) - now);
        self.peak_lag = self.peak_lag.max(self.lag);
        self.widen(instant, now);
        (std::mem::take(&mut self.has_news) || instant >= self.beat_at + KEEP_ALIVE).then(|| {
            self.beat_at = instant;
            Beat { time: now, horizon: self.horizon, is_lockstep: self.hold.is_some(), tag: self.tag }.frame()
        })
    }

    fn next_turn(&self, now: Millis, due: Millis) -> Instant {
        let next_beat = self.beat_at + KEEP_ALIVE;
        if now < self.horizon {
            self.clock.instant_of(due.min(self.horizon)).min(next_beat)
        } else {
            next_beat
        }
    }

    fn network_time(&self, now: Millis) -> Millis {
        now
    }

    fn take_lapse(&mut self) -> Option<NodeId> {
        self.lapse.take()
    }
}
