//! The condenser with its liquid tank: the heat that it gives off, and how far it cools the liquid.
//!
//! `liquid` is always that on the high side, against the specified charge.

use super::trapped_air::TrappedAir;
use crate::air::{AIR_J_KG_K, ATMOSPHERE_PA, Fins};
use crate::front_end::{FrontEnd, RATED_AIR_KG_S};
use crate::math::{ramp, square};
use crate::parameters;
use crate::surroundings::Surroundings;

/// With more than this the tank is full, and liquid backs up into the condenser.
const TANK_FULL: f64 = 0.77;
/// The least that a well-fed evaporator and the vapour hold together.
const ELSEWHERE_WHEN_FED: f64 = 0.21;
/// What they hold when the evaporator is quite dry, and nearly so.
const ELSEWHERE_WHEN_DRY: [f64; 2] = [0.047, 0.065];
/// Across these amounts the last vapour goes, and nearly all the surface with it.
const FILLS_UP: [f64; 2] = [1.4, 1.7];
const LOSS_WHEN_FULL: f64 = 0.9;
/// The backed-up liquid that takes half of the surface that flooding can.
const HALF_FLOODED: f64 = 0.06;
/// Across these amounts, liquid fills the last tubes, where it is cooled below its boiling point.
const SUBCOOLS: [f64; 2] = [0.55, 0.68];
/// The flow, against the wide-open expansion valve's, that those tubes cool halfway to the air's temperature.
const HALF_SUBCOOLED: f64 = 0.27;
/// How much a circuit full of air adds to the condenser's resistance, by blanketing its tubes.
const AIR_BLANKET: f64 = 0.4;
/// The share of the condenser that dirt covers, in the textbook case.
const DIRT_COVER: f64 = 0.55;
/// What sprayed water conducts, against the fins' rated conductance to air.
const SPRAY: f64 = 1.5;

#[derive(Debug, Clone)]
pub(super) struct Condenser {
    spec: parameters::Condenser,
    fins: Fins,
}

impl Condenser {
    pub(super) fn new(spec: &parameters::Condenser) -> Self {
        Self { spec: spec.clone(), fins: Fins::new(spec.air_side_w_k, RATED_AIR_KG_S) }
    }

    /// Returns the heat that the air of `front`, and any water, carry off. The high side's `liquid` and the whole
    /// `charge` are against the specified charge.
    pub(super) fn cool(
        &mut self,
        condensing_c: f64,
        [liquid, charge]: [f64; 2],
        air: &TrappedAir,
        front: &mut FrontEnd,
        around: &mut Surroundings,
    ) -> f64 {
        let inputs = around.inputs;
        let flooding = square(backed_up(liquid, charge) / HALF_FLOODED);
        let working = (1.0 - self.spec.flooded_loss_pct / 100.0 * flooding / (1.0 + flooding))
            * (1.0 - LOSS_WHEN_FULL * ramp(liquid, FILLS_UP[0], FILLS_UP[1]))
            * (1.0 - DIRT_COVER * inputs.faults.condenser_blocked)
            / (1.0 + AIR_BLANKET * air.spread_pa() / ATMOSPHERE_PA);
        let air_w_k = front.air_kg_s() * AIR_J_KG_K * self.fins.effectiveness(front.air_kg_s());
        let air_w = working * air_w_k * (condensing_c - front.inlet_c());
        front.warm_by(air_w);
        let water_w_k = if inputs.condenser_sprayed { SPRAY * self.spec.air_side_w_k } else { 0.0 };
        let water_w = working * water_w_k * (condensing_c - inputs.ambient_c);
        -around.boundary_w(-air_w - water_w)
    }
}

/// The liquid that stands in the condenser's tubes. What a starved evaporator gives up counts only once that is dry:
/// in a workshop a restriction never raises the high side, and yet a shut valve leaves the subcooling (assumed).
fn backed_up(liquid: f64, charge: f64) -> f64 {
    let elsewhere = charge - liquid;
    let given_up = (ELSEWHERE_WHEN_FED - elsewhere).max(0.0);
    let excused = given_up * ramp(elsewhere, ELSEWHERE_WHEN_DRY[0], ELSEWHERE_WHEN_DRY[1]);
    (liquid - excused - TANK_FULL).max(0.0)
}

/// How far the liquid that leaves comes towards the air's temperature. `flow` is against the wide-open valve's.
pub(super) fn subcooling(liquid: f64, flow: f64) -> f64 {
    ramp(liquid, SUBCOOLS[0], SUBCOOLS[1]) * HALF_SUBCOOLED / (HALF_SUBCOOLED + flow)
}
