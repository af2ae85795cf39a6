//! What surrounds an ECU's logic: its inputs and outputs, supervision and codes.

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_model::{Inbox, NodeId, Outbox, SeatSpec, Value, ValueId, Wakefulness};
use acnet_signals::Ignition;
use acnet_vehicle::Vehicle;

use super::codes::{CodeMemory, LOST_MESSAGE};
use super::{Cycle, Logic, values};

#[derive(Clone)]
pub(super) struct Core {
    pub(super) vehicle: Vehicle,
    pub(super) inbox: Inbox,
    pub(super) outbox: Outbox,
    pub(super) codes: CodeMemory,
    /// The outputs that a scan tool holds, by identifier.
    pub(super) tests: Vec<(u16, f64)>,
    pub(super) wakefulness: Wakefulness,
    supervised: Vec<&'static Message>,
    stepped_at: Millis,
}

impl Core {
    /// The state at power-on. Only the codes outlast a loss of power.
    pub(super) fn boot(node: NodeId, vehicle: &Vehicle, mut codes: CodeMemory, now: Millis) -> Core {
        let seat = SeatSpec::of(node, vehicle);
        codes.rest();
        Core {
            vehicle: vehicle.clone(),
            inbox: Inbox::new(&seat.reads, Millis::from_seconds(vehicle.network.timeout_s)),
            outbox: Outbox::default(),
            codes,
            tests: Vec::new(),
            wakefulness: Wakefulness::asleep(vehicle),
            supervised: seat.reads_on(Bus::Vehicle).collect(),
            stepped_at: now,
        }
    }

    pub(super) fn step<L: Logic>(&mut self, logic: &mut L, now: Millis) {
        let key_on = self.follow_ignition::<L>(now);
        let supervising = now >= self.wakefulness.supervises_from();
        if supervising {
            let is_lost = self.supervised.iter().any(|message| !self.inbox.has(now, message));
            self.codes.confirm(&LOST_MESSAGE, is_lost);
        }
        logic.step(&mut Cycle {
            now,
            dt_s: (now - self.stepped_at).seconds(),
            ignition: self.wakefulness.ignition(),
            key_on,
            inbox: &mut self.inbox,
            outbox: &mut self.outbox,
            are_codes_blank: self.codes.is_blank(),
            codes: &mut self.codes,
            tests: &self.tests,
            supervising,
        });
        self.stepped_at = now;
        self.codes.complete(|| data_monitor(logic));
    }

    /// Returns whether the ignition has just come on.
    fn follow_ignition<L: Logic>(&mut self, now: Millis) -> bool {
        let (message, signal) = const { L::NODE.ecu().expect("the plant has no logic").ignition };
        let pin = self.inbox.payload(now, message).map(|payload| Ignition::from_raw(signal.raw(payload)));
        // A missing harness says nothing of the key, so it ends no trip.
        if let Some(pin) = pin {
            self.codes.follow_key(pin.is_on());
        }
        let (before, ignition) = (self.wakefulness.ignition(), pin.unwrap_or_default());
        if self.wakefulness.follow(now, ignition) && !ignition.is_on() {
            self.codes.rest();
            self.tests.clear();
        }
        ignition.is_on() && !before.is_on()
    }
}

fn data_monitor<L: Logic>(logic: &L) -> Vec<(ValueId, Value)> {
    let monitored = L::READINGS.iter().zip(values::<L>()).filter(|(reading, _)| reading.did.is_some());
    monitored.map(|(reading, &id)| (id, reading.read(logic))).collect()
}
