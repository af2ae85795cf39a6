//! What the faults that are on have done to the car's parts.

use acnet_model::NodeId;
use acnet_model::fault::{Effect, Failure, LeakPlace, Part, Physical, Sensor};
use acnet_physics::Faults;
use acnet_signals::Door;
use acnet_signals::sensors::OPEN_V;

#[derive(Clone, Default)]
pub(crate) struct Damage {
    /// The oldest first.
    effects: Vec<Effect>,
    pub(crate) physical: Faults,
}

impl Damage {
    pub(crate) fn of(effects: Vec<Effect>) -> Damage {
        let mut physical = Faults::default();
        for effect in &effects {
            match *effect {
                Effect::Physical(fault, severity) => *severity_of(&mut physical, fault) = severity,
                Effect::Leak(place, severity) if place.is_on_high_side() => {
                    physical.refrigerant_leak += severity
                }
                Effect::Leak(_, severity) => physical.low_side_leak += severity,
                _ => {}
            }
        }
        Damage { effects, physical }
    }

    #[inline]
    pub(crate) fn has(&self, part: Part) -> bool {
        self.effects.iter().any(|effect| matches!(*effect, Effect::Part(broken) if broken == part))
    }

    pub(crate) fn leaks(&self) -> impl Iterator<Item = LeakPlace> {
        self.effects.iter().filter_map(|effect| match *effect {
            Effect::Leak(place, severity) if severity > 0.0 => Some(place),
            _ => None,
        })
    }

    /// Whether its motor cannot move it, for a jam or for want of current.
    #[inline]
    pub(crate) fn is_stuck(&self, door: Door) -> bool {
        let stops_it = |effect: &Effect| matches!(*effect, Effect::DoorStuck(it) | Effect::DoorMotorOpen(it) if it == door);
        self.effects.iter().any(stops_it)
    }

    #[inline]
    pub(crate) fn has_open_pbr(&self, door: Door) -> bool {
        self.effects.iter().any(|effect| matches!(*effect, Effect::DoorPbrOpen(open) if open == door))
    }

    #[inline]
    pub(crate) fn has_no_ignition(&self, ecu: NodeId) -> bool {
        self.effects.iter().any(|effect| matches!(*effect, Effect::IgnitionWireOpen(open) if open == ecu))
    }

    /// What a sensor reports of `truth`, or the level of its line if its circuit has failed. Of several failures
    /// of one sensor, the latest counts.
    #[inline]
    pub(crate) fn sensed(&self, sensor: Sensor, truth: f64) -> Result<f64, f64> {
        let latest = self.effects.iter().rev().find_map(|effect| match *effect {
            Effect::Sensor(failed, failure) if failed == sensor => Some(failure),
            _ => None,
        });
        match latest {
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
