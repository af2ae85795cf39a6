//! What the faults that are on have done to the car's parts.

use acnet_node::NodeId;
use acnet_node::fault::{Effect, Failure, Part, Physical, Sensor};
use acnet_physics::Faults;
use acnet_signals::Door;
use acnet_signals::sensors::OPEN_V;

#[derive(Default)]
pub(crate) struct Damage {
    /// Of several failures of one sensor, the latest counts.
    sensors: [Option<Failure>; Sensor::COUNT],
    /// A bit for each broken [`Part`].
    parts: u32,
    stuck_doors: [bool; Door::ALL.len()],
    open_motors: [bool; Door::ALL.len()],
    open_pbrs: [bool; Door::ALL.len()],
    open_ignition_wires: [bool; NodeId::ALL.len()],
    pub(crate) physical: Faults,
}

impl Damage {
    pub(crate) fn of(effects: &[Effect]) -> Damage {
        let mut damage = Damage::default();
        for effect in effects {
            match *effect {
                Effect::Sensor(sensor, failure) => damage.sensors[sensor as usize] = Some(failure),
                Effect::DoorStuck(door) => damage.stuck_doors[door as usize] = true,
                Effect::DoorMotorOpen(door) => damage.open_motors[door as usize] = true,
                Effect::DoorPbrOpen(door) => damage.open_pbrs[door as usize] = true,
                Effect::IgnitionWireOpen(ecu) => damage.open_ignition_wires[ecu as usize] = true,
                Effect::Part(part) => damage.parts |= 1 << part as u32,
                Effect::Physical(fault, severity) => *severity_of(&mut damage.physical, fault) = severity,
                // Each ECU carries these out itself.
                Effect::PowerLoss | Effect::Network(..) => {}
            }
        }
        damage
    }

    pub(crate) fn has(&self, part: Part) -> bool {
        self.parts >> part as u32 & 1 == 1
    }

    /// Whether its motor cannot move it, for a jam or for want of current.
    pub(crate) fn is_stuck(&self, door: Door) -> bool {
        self.stuck_doors[door as usize] || self.open_motors[door as usize]
    }

    pub(crate) fn has_open_pbr(&self, door: Door) -> bool {
        self.open_pbrs[door as usize]
    }

    pub(crate) fn has_no_ignition(&self, ecu: NodeId) -> bool {
        self.open_ignition_wires[ecu as usize]
    }

    /// What a sensor reports of `truth`, or the level of its line if its circuit has failed.
    pub(crate) fn sensed(&self, sensor: Sensor, truth: f64) -> Result<f64, f64> {
        match self.sensors[sensor as usize] {
            None => Ok(truth),
            Some(Failure::Offset(error)) => Ok(truth + error),
            Some(Failure::Reads(reading)) => Ok(reading),
            Some(Failure::Open) => Err(OPEN_V),
            Some(Failure::Short) => Err(0.0),
        }
    }

    /// The voltage at the ECU from a sensor with that `curve`.
    pub(crate) fn volts(&self, sensor: Sensor, truth: f64, curve: impl FnOnce(f64) -> f64) -> f64 {
        self.sensed(sensor, truth).map_or_else(|level_v| level_v, curve)
    }
}

fn severity_of(faults: &mut Faults, fault: Physical) -> &mut f64 {
    match fault {
        Physical::RefrigerantLeak => &mut faults.refrigerant_leak,
        Physical::LowCharge => &mut faults.low_charge,
        Physical::Overcharge => &mut faults.overcharge,
        Physical::AirInCircuit => &mut faults.air_in_circuit,
        Physical::CondenserBlocked => &mut faults.condenser_blocked,
        Physical::FanSeized => &mut faults.fan_seized,
        Physical::DrierBlocked => &mut faults.drier_blocked,
        Physical::ExpansionValveOpen => &mut faults.expansion_valve_open,
        Physical::ExpansionValveShut => &mut faults.expansion_valve_shut,
        Physical::CompressorWorn => &mut faults.compressor_worn,
        Physical::ClutchFailed => &mut faults.clutch_failed,
        Physical::CabinFilterBlocked => &mut faults.cabin_filter_blocked,
        Physical::ThermostatOpen => &mut faults.thermostat_open,
        Physical::LowBattery => &mut faults.low_battery,
    }
}
