//! What differs between an ECU's process and the plant's: what each makes of the plant's frames.

use std::time::{Duration, Instant};

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_model::{Breakdown, NodeId};
use acnet_signals::Typed;
use acnet_signals::pins::{PlantIdentity, PlantStatus};

use crate::pace::{Follower, Leader, Pace};

/// As long as a pin keeps its level.
const PLANT_LOST_AFTER: Millis = Millis(1000);
/// Three of the identity's periods.
const IDENTITY_LASTS: Millis = Millis(1500);
/// Over the hub's pause after a handshake, and one period of another plant's clock.
const LISTEN_FIRST: Duration = Duration::from_millis(250);
/// Plants that start together find each other in this time. Later on, a replayed log must not end one.
const PROBATION: Duration = Duration::from_secs(2);

/// Why a process cannot stay on this bus.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Conflict {
    /// The plant runs the vehicle of this hash.
    OtherVehicle(u32),
    OtherPlant,
    /// The user's ECU did, at that time of the plant's.
    BrokeDown(Millis, Breakdown),
}

pub(crate) enum Role {
    Ecu(PlantWatch, Follower),
    Plant(RivalWatch, Leader),
}

impl Role {
    pub(crate) fn ecu(instant: Instant, ecu: NodeId, vehicle_hash: u32) -> Role {
        Role::Ecu(PlantWatch::new(vehicle_hash), Follower::new(instant, ecu))
    }

    pub(crate) fn plant(instant: Instant, instance: u32, speed: f64) -> Role {
        Role::Plant(RivalWatch::new(instance), Leader::new(instant, instance, speed))
    }

    pub(crate) fn pace(&mut self) -> &mut dyn Pace {
        match self {
            Role::Ecu(_, follower) => follower,
            Role::Plant(_, leader) => leader,
        }
    }
}

/// An ECU's view of the plant.
pub(crate) struct PlantWatch {
    own_hash: u32,
    heard_at: Option<Millis>,
    matched_at: Option<Millis>,
    pub(crate) speed: f64,
}

impl PlantWatch {
    fn new(own_hash: u32) -> PlantWatch {
        PlantWatch { own_hash, heard_at: None, matched_at: None, speed: 1.0 }
    }

    /// Takes a frame of the harness. While the right plant speaks, a stranger's identity is no conflict.
    pub(crate) fn receive(&mut self, now: Millis, frame: &Frame) -> Result<(), Conflict> {
        if let Some(status) = PlantStatus::read(frame).filter(|status| status.sim_speed > 0.0) {
            (self.heard_at, self.speed) = (Some(now), acnet_control::rounded(status.sim_speed, 2));
        }
        match PlantIdentity::read(frame).map(|identity| identity.vehicle_hash as u32) {
            Some(hash) if hash == self.own_hash => self.matched_at = Some(now),
            Some(hash) if !is_within(self.matched_at, now, IDENTITY_LASTS) => {
                return Err(Conflict::OtherVehicle(hash));
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn hears_plant(&self, now: Millis) -> bool {
        is_within(self.heard_at, now, PLANT_LOST_AFTER) && is_within(self.matched_at, now, IDENTITY_LASTS)
    }
}

fn is_within(event: Option<Millis>, now: Millis, span: Millis) -> bool {
    event.is_some_and(|at| now < at + span)
}

/// The plant's watch for a second one.
pub(crate) struct RivalWatch {
    /// The time of its start in milliseconds, wrapping: of two plants, the elder stays.
    own_instance: u32,
    joined_at: Option<Instant>,
}

impl RivalWatch {
    fn new(own_instance: u32) -> RivalWatch {
        RivalWatch { own_instance, joined_at: None }
    }

    pub(crate) fn join(&mut self, instant: Instant) {
        self.joined_at.get_or_insert(instant);
    }

    /// A plant sends nothing, and its clock stands, until it has listened for another.
    pub(crate) fn listens_until(&self, instant: Instant) -> Option<Instant> {
        Some(self.joined_at.unwrap_or(instant) + LISTEN_FIRST).filter(|&end| instant < end)
    }

    /// Takes a frame of the harness.
    pub(crate) fn receive(&self, instant: Instant, frame: &Frame) -> Result<(), Conflict> {
        let is_elder = |other: PlantIdentity| {
            self.own_instance.wrapping_sub(other.plant_instance as u32).cast_signed() > 0
        };
        let is_there_first = match self.joined_at {
            _ if self.listens_until(instant).is_some() => PlantStatus::read(frame).is_some(),
            Some(joined) if instant < joined + PROBATION => PlantIdentity::read(frame).is_some_and(is_elder),
            _ => false,
        };
        if is_there_first { Err(Conflict::OtherPlant) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(sim_speed: f64) -> Frame {
        PlantStatus::LAYOUT.frame(PlantStatus { sim_time: 0.0, sim_speed }.encode())
    }

    fn identity(hash: u32, instance: u32) -> Frame {
        let identity = PlantIdentity { vehicle_hash: hash.into(), plant_instance: instance.into() };
        PlantIdentity::LAYOUT.frame(identity.encode())
    }

    #[test]
    fn an_ecu_learns_the_plants_speed_and_misses_it_after_a_second() {
        let mut watch = PlantWatch::new(7);
        watch.receive(Millis(0), &status(10.0)).unwrap();
        watch.receive(Millis(0), &identity(7, 0)).unwrap();
        assert_eq!(watch.speed, 10.0);
        assert_eq!([999, 1000].map(|ms| watch.hears_plant(Millis(ms))), [true, false]);
    }

    #[test]
    fn another_vehicle_is_a_conflict_unless_the_right_plant_still_speaks() {
        let mut watch = PlantWatch::new(7);
        assert_eq!(watch.receive(Millis(0), &identity(8, 0)), Err(Conflict::OtherVehicle(8)));
        watch.receive(Millis(0), &identity(7, 0)).unwrap();
        assert_eq!(watch.receive(Millis(1499), &identity(8, 0)), Ok(()));
        assert_eq!(watch.receive(Millis(1500), &identity(8, 0)), Err(Conflict::OtherVehicle(8)));
    }

    #[test]
    fn of_two_plants_the_younger_leaves_and_a_settled_one_stays() {
        let (start, mut watch) = (Instant::now(), RivalWatch::new(5));
        watch.join(start);
        let leaves = |ms, frame| watch.receive(start + Duration::from_millis(ms), &frame).is_err();
        assert!(leaves(100, status(1.0)));
        assert!(leaves(300, identity(0, u32::MAX)), "an elder from before the count wrapped");
        assert!(!leaves(300, identity(0, 6)));
        assert!(!leaves(2000, identity(0, 4)));
    }
}
