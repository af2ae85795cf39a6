//! What the ignition means for an ECU's place on the vehicle bus.

use acnet_control::Millis;
use acnet_signals::Ignition;
use acnet_vehicle::Vehicle;

/// When an ECU sends (REQ-6), and from when it may miss the others' messages (FSF-3).
#[derive(Debug, Clone)]
pub struct Wakefulness {
    ignition: Ignition,
    sleeps_at: Millis,
    sleeps_after: Millis,
    supervises_from: Millis,
    supervises_after: Millis,
}

impl Wakefulness {
    pub fn asleep(vehicle: &Vehicle) -> Wakefulness {
        let network = &vehicle.network;
        Wakefulness {
            ignition: Ignition::Off,
            sleeps_at: Millis::ZERO,
            sleeps_after: Millis::from_seconds(network.sleep_after_s),
            supervises_from: Millis::NEVER,
            supervises_after: Millis::from_seconds(network.grace_s + network.timeout_s),
        }
    }

    /// Returns whether the ignition has changed.
    #[inline]
    pub fn follow(&mut self, now: Millis, ignition: Ignition) -> bool {
        if ignition == self.ignition {
            return false;
        }
        if !ignition.is_on() {
            self.supervises_from = Millis::NEVER;
        } else if !self.ignition.is_on() {
            self.supervises_from = now + self.supervises_after;
        }
        self.sleeps_at = if ignition == Ignition::Off { now + self.sleeps_after } else { Millis::NEVER };
        self.ignition = ignition;
        true
    }

    #[inline]
    pub fn ignition(&self) -> Ignition {
        self.ignition
    }

    /// It sends until a while after the ignition goes off.
    #[inline]
    pub fn is_awake(&self, now: Millis) -> bool {
        now < self.sleeps_at
    }

    /// By then the senders have had time to wake. Never, unless the ignition is on.
    #[inline]
    pub fn supervises_from(&self) -> Millis {
        self.supervises_from
    }
}
