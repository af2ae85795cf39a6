//! What the faults that are on have done to the car's parts.

use acnet_harness::{Harness, Line};
use acnet_model::fault::{CanWires, Effect, Failure, LeakPlace, Physical, Sensor};
use acnet_physics::Faults;
use acnet_signals::Door;

#[derive(Clone, Default)]
pub(crate) struct Damage {
    /// The oldest first.
    effects: Vec<Effect>,
    pub(crate) physical: Faults,
    pub(crate) can_wires: CanWires,
    cut_motors: [bool; Door::ALL.len()],
    cut_pbrs: [bool; Door::ALL.len()],
    cut_lcus: [bool; Door::ALL.len()],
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
        let can_wires = CanWires::of(&effects);
        Damage { effects: without_outdated(&effects), physical, can_wires, ..Damage::default() }
    }

    pub(crate) fn leaks(&self) -> impl Iterator<Item = LeakPlace> {
        self.effects.iter().filter_map(|effect| match *effect {
            Effect::Leak(place, severity) if severity > 0.0 => Some(place),
            _ => None,
        })
    }

    pub(crate) fn effects(&self) -> &[Effect] {
        &self.effects
    }

    /// Notes which doors a broken wire or an unplugged connector cuts off.
    pub(crate) fn follow_lines(&mut self, harness: &Harness) {
        let is_cut =
            |line: fn(Door) -> Line| std::array::from_fn(|place| !harness.is_whole(line(Door::ALL[place])));
        (self.cut_motors, self.cut_pbrs, self.cut_lcus) =
            (is_cut(Line::Motor), is_cut(Line::Pbr), is_cut(Line::Lcu));
    }

    /// Whether its motor cannot move it, for a jam or for want of current.
    #[inline]
    pub(crate) fn is_stuck(&self, door: Door) -> bool {
        self.cut_motors[door as usize]
            || self.effects.iter().any(|it| matches!(*it, Effect::DoorStuck(stuck) if stuck == door))
    }

    #[inline]
    pub(crate) fn has_open_pbr(&self, door: Door) -> bool {
        self.cut_pbrs[door as usize]
    }

    #[inline]
    pub(crate) fn has_cut_lcu(&self, door: Door) -> bool {
        self.cut_lcus[door as usize]
    }

    /// What a sensor makes of `truth`. An open or a short is its circuit's business.
    #[inline]
    pub(crate) fn sensed(&self, sensor: Sensor, truth: f64) -> f64 {
        let wrong = self.effects.iter().find_map(|effect| match *effect {
            Effect::Sensor(failed, Failure::Offset(error)) if failed == sensor => Some(truth + error),
            Effect::Sensor(failed, Failure::Reads(reading)) if failed == sensor => Some(reading),
            _ => None,
        });
        wrong.unwrap_or(truth)
    }
}

/// Of several failures of one sensor, the latest counts.
fn without_outdated(effects: &[Effect]) -> Vec<Effect> {
    let sensor = |effect: &Effect| if let Effect::Sensor(sensor, _) = *effect { Some(sensor) } else { None };
    let is_latest = |&(place, effect): &(usize, &Effect)| {
        sensor(effect).is_none() || effects[place + 1..].iter().all(|later| sensor(later) != sensor(effect))
    };
    effects.iter().enumerate().filter(is_latest).map(|(_, effect)| *effect).collect()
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
