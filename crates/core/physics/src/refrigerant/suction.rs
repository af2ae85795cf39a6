//! From the evaporator's tubes to the compressor's outlet: boiling, superheat, spilled liquid and the suction line.

use super::Circuit;
use super::compressor::Load;
use super::flows::Stream;
use super::r134a::GAS_J_KG_K;
use crate::evaporator::Evaporator;
use crate::math::{blend, ramp};
use crate::surroundings::Surroundings;

/// The share of the specified charge that, as liquid, wets the whole evaporator.
const EVAPORATOR_HOLDS: f64 = 0.15;
/// What a dry tube conducts, against a wet one.
const DRY_TUBE: f64 = 0.05;
/// How far the gas comes towards the warm face's temperature, for each share of the evaporator that is dry.
const SUPERHEATING_PER_DRY_SHARE: f64 = 2.6;
/// Across these fills, the evaporator goes from spilling no liquid to as much as there is gas.
const EVAPORATOR_SPILLS: [f64; 2] = [1.0, 1.8];
/// The spilled liquid, for each kilogram of gas, that wets the whole suction line.
const WETS_THE_LINE_KG_KG: f64 = 0.3;
/// How far dry gas comes towards the engine bay's temperature on its way to the compressor.
const SUCTION_LINE_WARMING: f64 = 0.05;
/// The suction line and the compressor's body, once liquid boils in them.
const WET_LINE_W_K_PER_KG_S: f64 = 1400.0;
/// From the outside air into the low side's pipes, while nothing flows to carry that heat off.
const STANDING_LINE_W_K: f64 = 4.0;

/// What leaves the evaporator.
struct Outlet {
    /// The share of the evaporator that is wet.
    wet: f64,
    gas_c: f64,
    /// The liquid that goes with each kilogram of gas.
    spill_kg_kg: f64,
}

/// What the compressor takes from the low side, and the heat that goes with it.
pub(super) struct Suction {
    pub(super) drawn: Stream,
    /// The gas as it leaves the evaporator.
    pub(super) outlet_c: f64,
    /// The gas as it reaches the compressor, if no liquid comes with it.
    pub(super) dry_line_c: f64,
    /// The share of the suction line that spilled liquid wets.
    pub(super) wet_line: f64,
    /// From the evaporator's fins.
    pub(super) evaporator_w: f64,
    /// Into the low side's liquid, from the fins and through the suction line.
    pub(super) low_side_w: f64,
    /// All that reaches the high side.
    pub(super) discharge_w: f64,
}

impl Circuit {
    /// Boils refrigerant in `evaporator`, and has the compressor draw the gas.
    pub(super) fn draw(
        &mut self,
        engine_rpm: f64,
        [high_pa, low_pa]: [f64; 2],
        evaporator: &Evaporator,
        bay_c: f64,
        around: &mut Surroundings,
    ) -> Suction {
        let (outlet, low_c) = (self.outlet(evaporator), self.low.celsius());
        self.superheat_k = outlet.gas_c - self.low.boiling_c(low_pa).min(low_c);
        let load = Load {
            engine_rpm,
            evaporator_pa: low_pa,
            suction_c: blend(outlet.gas_c, bay_c, SUCTION_LINE_WARMING),
            discharge_pa: high_pa,
            liquid_kg_kg: outlet.spill_kg_kg,
            dry_share: 1.0 - outlet.wet,
            fins_c: evaporator.fins_c(),
        };
        let drawn = self.compress(&load, around);
        let gas_kg_s = drawn.kg_s / (1.0 + outlet.spill_kg_kg);
        let wet_line = ramp(outlet.spill_kg_kg, 0.0, WETS_THE_LINE_KG_KG);

        let boiling_w = self.boiling_w_k * blend(DRY_TUBE, 1.0, outlet.wet) * (evaporator.fins_c() - low_c);
        let superheating_w = gas_kg_s * GAS_J_KG_K * (outlet.gas_c - low_c);
        let dry_line_w = gas_kg_s * GAS_J_KG_K * (load.suction_c - outlet.gas_c);
        let wet_line_w = gas_kg_s * WET_LINE_W_K_PER_KG_S * wet_line * (bay_c - low_c);
        let standing_w = STANDING_LINE_W_K * (1.0 - self.oil_seal) * (around.inputs.ambient_c - low_c);
        around.boundary_w(dry_line_w + wet_line_w + standing_w + self.compressor.shaft_w);
        Suction {
            drawn,
            outlet_c: outlet.gas_c,
            dry_line_c: load.suction_c,
            wet_line,
            evaporator_w: boiling_w + superheating_w,
            low_side_w: boiling_w + wet_line_w + standing_w,
            discharge_w: drawn.watts() + superheating_w + dry_line_w + self.compressor.shaft_w,
        }
    }

    /// The last, dry part of the evaporator superheats the gas, and an overfull one spills liquid.
    fn outlet(&self, evaporator: &Evaporator) -> Outlet {
        let fill = self.low.liquid_kg() / (EVAPORATOR_HOLDS * self.specified_kg());
        let (wet, low_c) = (fill.min(1.0), self.low.celsius());
        let warming = (SUPERHEATING_PER_DRY_SHARE * (1.0 - wet)).min(1.0);
        Outlet {
            wet,
            gas_c: blend(low_c, evaporator.warm_face_c().max(low_c), warming),
            spill_kg_kg: ramp(fill, EVAPORATOR_SPILLS[0], EVAPORATOR_SPILLS[1]),
        }
    }

    fn compress(&mut self, load: &Load, around: &Surroundings) -> Stream {
        let (spill, saturation) = (load.liquid_kg_kg, self.low.saturation());
        // Where trapped air makes up part of the pressure, it makes up that part of the gas.
        let purity = (self.low.pa() / load.evaporator_pa).min(1.0);
        let kg_s = self.compressor.step(load, around) * purity * (1.0 + spill);
        Stream {
            kg_s: self.low.available_kg_s(kg_s, around.dt_s),
            j_kg: blend(saturation.vapour_j_kg, saturation.liquid_j_kg, spill / (1.0 + spill)),
        }
    }
}
