//! An ECU's side: it runs at the plant's speed, and waits at the horizon.

use std::time::{Duration, Instant};

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_model::NodeId;

use super::{Beat, Echo, KEEP_ALIVE, Pace, echo_period, sends_fast, slack};
use crate::clock::{Clock, MAX_CATCH_UP};

/// After this much silence the plant may be another one, or have stood still.
const PLANT_SILENT: Duration = Duration::from_millis(500);

/// The key starts every ECU's frames at once, so all the processes would wake together, and be in each other's way. One
/// that sends fast frames keeps its clock this far ahead, and has the machine to itself.
const HEAD_START: Duration = Duration::from_micros(500);

pub(crate) struct Follower {
    ecu: NodeId,
    speed: f64,
    clock: Clock,
    /// The horizon. Once the plant is silent it moves by itself, in real time at most, so that the ECU comes
    /// to miss its pins and fails safe.
    horizon: Clock,
    last_beat: Option<(Instant, Beat)>,
    /// The plant's time less the ECU's.
    offset_ms: i64,
    echoed: (Instant, Millis),
    has_joined: bool,
    has_lapsed: bool,
}

impl Follower {
    pub(crate) fn new(instant: Instant, ecu: NodeId) -> Follower {
        Follower {
            ecu,
            speed: 1.0,
            clock: Clock::starting(instant, Millis::ZERO, 1.0),
            horizon: Clock::starting(instant, Millis::ZERO, 1.0),
            last_beat: None,
            offset_ms: 0,
            echoed: (instant, Millis::ZERO),
            has_joined: true,
            has_lapsed: false,
        }
    }

    pub(crate) fn set_speed(&mut self, instant: Instant, speed: f64) {
        self.speed = speed;
        self.clock.set_speed(instant, speed);
    }

    fn beat_in_force(&self, instant: Instant) -> Option<Beat> {
        self.last_beat.filter(|(heard_at, _)| instant < *heard_at + PLANT_SILENT).map(|(_, beat)| beat)
    }

    fn own_time(&self, network_time: Millis) -> Millis {
        Millis(network_time.0.saturating_add_signed(-self.offset_ms))
    }

    /// The next time that the plant wants to hear of, if it has not heard of the horizon yet.
    fn next_echo(&self) -> Option<Millis> {
        let (_, beat) = self.last_beat?;
        let time = self.own_time(beat.horizon).min(self.echoed.1 + echo_period(beat.is_lockstep));
        (time > self.echoed.1).then_some(time)
    }
}

impl Pace for Follower {
    fn receive(&mut self, instant: Instant, now: Millis, frame: &Frame) {
        let Some(beat) = Beat::read(frame) else { return };
        let (before, position) = (self.beat_in_force(instant), self.network_time(now));
        let new_position = match before {
            // A second plant, or a replayed log.
            Some(it) if it.tag != beat.tag || beat.time < it.time || beat.horizon < it.horizon => return,
            Some(_) => position.clamp(beat.time - MAX_CATCH_UP, beat.horizon),
            None => beat.time,
        };
        if before.is_none() || new_position != position {
            self.offset_ms = new_position.0.cast_signed() - now.0.cast_signed();
            (self.has_joined, self.has_lapsed) = (true, true);
        }
        self.last_beat = Some((instant, beat));

        // A beat is never early, and a clock that is left alone keeps the periods even.
        let time = self.own_time(beat.time);
        let has_head_start = self.speed <= 1.0 && !beat.is_lockstep && sends_fast(self.ecu);
        let anchor = if has_head_start { instant - HEAD_START } else { instant };
        if !(time..=time + slack(beat.is_lockstep)).contains(&self.clock.time_at(anchor)) {
            self.clock = Clock::starting(anchor, time, self.speed);
        }
        let grace = if beat.is_lockstep { PLANT_SILENT } else { KEEP_ALIVE };
        self.horizon = Clock::starting(instant + grace, self.own_time(beat.horizon), self.speed.min(1.0));
    }

    fn forgive(&mut self, instant: Instant, due: Millis) {
        self.clock.forgive(instant, due);
    }

    fn resume(&mut self, instant: Instant, now: Millis) {
        self.clock = Clock::starting(instant, now, self.speed);
        self.horizon = Clock::starting(instant, now, self.speed.min(1.0));
        (self.last_beat, self.has_lapsed) = (None, true);
    }

    fn goal(&mut self, instant: Instant, _: Millis) -> Millis {
        self.has_lapsed |= self.beat_in_force(instant).is_none();
        self.clock.time_at(instant).min(self.horizon.time_at(instant))
    }

    fn report(&mut self, instant: Instant, now: Millis) -> Option<Frame> {
        let is_due =
            self.next_echo().is_some_and(|time| now >= time) || instant >= self.echoed.0 + KEEP_ALIVE;
        (std::mem::take(&mut self.has_joined) || is_due).then(|| {
            self.echoed = (instant, now);
            let tag = self.beat_in_force(instant).map_or(0, |beat| beat.tag);
            Echo { ecu: self.ecu, reached: self.network_time(now), tag }.frame()
        })
    }

    fn next_turn(&self, _: Millis, due: Millis) -> Instant {
        let due = self.next_echo().map_or(due, |time| time.min(due));
        let is_allowed = self.last_beat.is_some_and(|(_, beat)| due <= self.own_time(beat.horizon));
        let on_time = self.clock.instant_of(due);
        let turn = if is_allowed { on_time } else { on_time.max(self.horizon.instant_of(due)) };
        turn.min(self.echoed.0 + KEEP_ALIVE)
    }

    fn network_time(&self, now: Millis) -> Millis {
        Millis(now.0.saturating_add_signed(self.offset_ms))
    }

    fn take_lapse(&mut self) -> Option<NodeId> {
        std::mem::take(&mut self.has_lapsed).then_some(self.ecu)
    }
}
