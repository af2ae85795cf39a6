//! The narrow places that refrigerant flows through: the drier and the expansion valve.

use super::r134a::LIQUID_KG_M3;
use crate::Faults;
use crate::math::{blend, ramp, square};

/// The superheat at which the expansion valve starts to open, and at which it is wide open.
const VALVE_SUPERHEAT_K: [f64; 2] = [3.5, 9.5];
/// What passes the closed valve.
const BLEED: f64 = 0.033;
/// What a blocked drier passes, against the wide-open valve.
const BLOCKED_DRIER: f64 = 0.09;
/// Below about this difference in pressure, flow is laminar.
const LAMINAR_PA: f64 = 30e3;

/// The drier and the expansion valve together.
pub(super) struct LiquidLine {
    /// Against the wide-open valve.
    pub(super) opening: f64,
    /// The share of the drop in pressure that falls across the drier.
    pub(super) drier_share: f64,
}

pub(super) fn liquid_line(superheat_k: f64, faults: &Faults) -> LiquidLine {
    let asked = ramp(superheat_k, VALVE_SUPERHEAT_K[0], VALVE_SUPERHEAT_K[1]);
    let passes = |fault: f64, least: f64| blend(least, 1.0, square(1.0 - fault));
    let valve = asked
        .max(faults.expansion_valve_open.sqrt())
        .max(BLEED)
        .min(passes(faults.expansion_valve_shut, BLEED));
    let opening = valve.min(passes(faults.drier_blocked, BLOCKED_DRIER));
    // The valve's drop goes with the square of the flow, and the drier takes the rest.
    LiquidLine { opening, drier_share: 1.0 - square(opening / valve) }
}

/// The flow through an orifice, against its flow of liquid at 1 MPa.
pub(super) fn orifice(drop_pa: f64, kg_m3: f64) -> f64 {
    drop_pa * (kg_m3 / (LIQUID_KG_M3 * 1e6 * (drop_pa + LAMINAR_PA))).sqrt()
}
