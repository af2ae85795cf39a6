//! The condenser with its liquid tank: the heat that it gives off, and how far it cools the liquid.
//!
//! `liquid` is always that on the high side, against the specified charge.

use super::trapped_air::TrappedAir;
use crate::air::{AIR_J_KG_K, ATMOSPHERE_PA, Fins};
use crate::front_end::{FrontEnd, RATED_AIR_KG_S};
use crate::math::ramp;
use crate::parameters;
use crate::surroundings::Surroundings;

/// Across these amounts, liquid backs up from the tank until it fills the condenser.
const FLOODS: [f64; 2] = [0.74, 1.7];
/// What a flooded condenser loses of its surface.
const FLOODED_LOSS: f64 = 0.9;
/// Across these amounts, liquid fills the last tubes and is cooled there.
const SUBCOOLS: [f64; 2] = [0.55, 0.88];
/// How far those tubes bring it towards the air's temperature.
const SUBCOOLING: f64 = 0.35;
/// How much a circuit full of air adds to the condenser's resistance, by blanketing its tubes.
const AIR_BLANKET: f64 = 0.4;
/// The share of the condenser that dirt covers, in the textbook case.
const DIRT_COVER: f64 = 0.55;
/// What sprayed water conducts, against the fins' rated conductance to air.
const SPRAY: f64 = 0.8;

#[derive(Debug, Clone)]
pub(super) struct Condenser {
    spec: parameters::Condenser,
    fins: Fins,
}

impl Condenser {
    pub(super) fn new(spec: &parameters::Condenser) -> Self {
        Self { spec: spec.clone(), fins: Fins::new(spec.air_side_w_k, RATED_AIR_KG_S) }
    }

    /// Returns the heat that the air of `front`, and any water, carry off.
    pub(super) fn cool(
        &mut self,
        condensing_c: f64,
        liquid: f64,
        air: &TrappedAir,
        front: &mut FrontEnd,
        around: &mut Surroundings,
    ) -> f64 {
        let inputs = around.inputs;
        let working = (1.0 - FLOODED_LOSS * ramp(liquid, FLOODS[0], FLOODS[1]))
            * (1.0 - DIRT_COVER * inputs.faults.condenser_blocked)
            / (1.0 + AIR_BLANKET * air.spread_pa() / ATMOSPHERE_PA);
        let air_w_k = front.air_kg_s() * AIR_J_KG_K * self.fins.effectiveness(front.air_kg_s());
        let air_w = working * air_w_k * (condensing_c - front.inlet_c());
        front.warm_by(air_w);
        let water_w_k = if inputs.condenser_sprayed { SPRAY * self.spec.air_side_w_k } else { 0.0 };
        let water_w = working * water_w_k * (condensing_c - inputs.ambient_c);
        -around.boundary_w(-air_w - water_w)
    }

    /// How far the liquid that leaves is below `condensing_c`.
    pub(super) fn subcooling_k(&self, condensing_c: f64, liquid: f64, front: &FrontEnd) -> f64 {
        SUBCOOLING * ramp(liquid, SUBCOOLS[0], SUBCOOLS[1]) * (condensing_c - front.inlet_c()).max(0.0)
    }
}
