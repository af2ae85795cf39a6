//! The holes that refrigerant flows through: expansion valve, drier, relief valve and a leak.

use super::r134a::LIQUID_KG_M3;
use crate::Faults;
use crate::air::ATMOSPHERE_PA;
use crate::math::{blend, ramp, square};
use crate::parameters::ReliefValve;

/// The superheat at which the expansion valve starts to open, and at which it is wide open.
const VALVE_SUPERHEAT_K: [f64; 2] = [2.0, 16.0];
/// What passes the closed valve.
const BLEED: f64 = 0.04;
/// Where a valve that cannot close stays: a little past the end of its normal travel.
const STUCK_OPENING: f64 = 1.2;
/// What a blocked drier passes, against the wide-open valve.
const BLOCKED_DRIER: f64 = 0.22;
/// Below about this difference in pressure, flow is laminar.
const LAMINAR_PA: f64 = 30e3;
/// A full leak at 1 MPa.
const LEAK_KG_S: f64 = 2.2e-3;
/// The share of the specified charge that the relief valve vents each second, for each pascal too many.
const RELIEF_PER_S_PA: f64 = 70e-9;

/// How open the liquid line is, against the wide-open expansion valve.
pub(super) fn liquid_line(superheat_k: f64, faults: &Faults) -> f64 {
    let asked = ramp(superheat_k, VALVE_SUPERHEAT_K[0], VALVE_SUPERHEAT_K[1]);
    let valve = asked.max(STUCK_OPENING * faults.expansion_valve_open.sqrt());
    let passes = |fault: f64, least: f64| blend(least, STUCK_OPENING, square(1.0 - fault));
    valve
        .max(BLEED)
        .min(passes(faults.expansion_valve_shut, BLEED))
        .min(passes(faults.drier_blocked, BLOCKED_DRIER))
}

/// The flow through an orifice, against its flow of liquid at 1 MPa.
pub(super) fn orifice(drop_pa: f64, kg_m3: f64) -> f64 {
    drop_pa * (kg_m3 / (LIQUID_KG_M3 * 1e6 * (drop_pa + LAMINAR_PA))).sqrt()
}

pub(super) fn leak_kg_s(high_pa: f64, faults: &Faults) -> f64 {
    faults.refrigerant_leak * LEAK_KG_S * orifice((high_pa - ATMOSPHERE_PA).max(0.0), LIQUID_KG_M3)
}

pub(super) fn relief_kg_s(high_pa: f64, valve: &ReliefValve, specified_kg: f64) -> f64 {
    RELIEF_PER_S_PA * specified_kg * (high_pa - (ATMOSPHERE_PA + 1e6 * valve.opens_mpa)).max(0.0)
}
