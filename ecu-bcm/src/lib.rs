//! The body control module: it puts the request wires, the door and the ignition on CAN (REQ-5, REQ-6).

mod values;

use acnet_control::Millis;
use acnet_ecu::{ActiveTest, Cycle, Logic, Reading};
use acnet_model::NodeId;
use acnet_signals::sensors::is_active;
use acnet_signals::{Ignition, can, pins};
use acnet_vehicle::Vehicle;

/// `RearDefogger` has both of its bits set when on.
const DEFOGGER_BITS: u64 = 0b11;

#[derive(Clone, Default)]
pub struct Bcm {
    ignition: Ignition,
    ac_on: bool,
    blower_on: bool,
    door_open: bool,
    engine_runs: bool,
    blower_relay: bool,
    defogger_relay: bool,
}

impl Logic for Bcm {
    const NODE: NodeId = NodeId::Bcm;
    const CYCLE: Millis = Millis(100);
    const READINGS: &[Reading<Bcm>] = values::READINGS;
    const TESTS: &[&ActiveTest] = &[&values::BLOWER_RELAY, &values::DEFOGGER_RELAY];

    fn new(_: &Vehicle) -> Bcm {
        Bcm::default()
    }

    fn step(&mut self, cycle: &mut Cycle) {
        let pins: Option<pins::BcmInputs> = cycle.read();
        let ignition_on = cycle.ignition.is_on();
        let live_pins = pins.filter(|_| ignition_on);
        let wants_defogger = live_pins.is_some_and(|it| it.defogger_switch);
        *self = Bcm {
            ignition: cycle.ignition,
            ac_on: live_pins.is_some_and(|it| is_active(it.bcm_ac_wire)),
            blower_on: live_pins.is_some_and(|it| is_active(it.bcm_blower_wire)),
            door_open: pins.is_some_and(|it| it.door_switch),
            engine_runs: cycle.read().is_some_and(|it: can::EngineData| it.engine_speed > 0.0),
            blower_relay: cycle.held_flag(&values::BLOWER_RELAY).unwrap_or(ignition_on),
            defogger_relay: cycle.held_flag(&values::DEFOGGER_RELAY).unwrap_or(wants_defogger),
        };
        cycle.put(can::BodyRequests {
            ignition_on,
            blower_on: self.blower_on,
            rear_defogger: if self.defogger_relay { DEFOGGER_BITS } else { 0 },
            ac_on: self.ac_on,
        });
        cycle.put(can::BodyStatus { driver_door_open: self.door_open, ignition_position: self.ignition });
        cycle.put(pins::BcmOutputs {
            blower_relay_coil: self.blower_relay,
            defogger_relay_coil: self.defogger_relay,
        });
    }
}
