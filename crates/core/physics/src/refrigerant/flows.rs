//! What flows without the compressor's help: through the expansion valve, back at rest, and out for good.

use super::r134a::{LIQUID_J_KG_K, LIQUID_KG_M3};
use super::{Circuit, openings};
use crate::math::{blend, ramp, square};
use crate::readings::Overrides;
use crate::surroundings::Surroundings;

/// With less than this share of the charge as liquid on the high side, bubbles reach the expansion valve.
const LIQUID_SEAL: f64 = 0.55;
/// The leak through a compressor that has stood, rated like the expansion valve.
const STANDING_COMPRESSOR_KG_S: f64 = 0.04;

/// Refrigerant on its way from one place to another.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub(super) kg_s: f64,
    pub(super) j_kg: f64,
}

impl Stream {
    pub(super) fn watts(self) -> f64 {
        self.kg_s * self.j_kg
    }
}

impl Circuit {
    /// What drives flow from the high side to the low. A forced pressure cannot push out gas that is not there.
    pub(super) fn drop_pa(&self, high_pa: f64, low_pa: f64) -> f64 {
        let [own_high_pa, own_low_pa] = self.pressures_pa(&Overrides::default());
        (high_pa.min(own_high_pa) - low_pa).max(0.0) - (low_pa.min(own_low_pa) - high_pa).max(0.0)
    }

    /// Gas that passes a standing compressor, from the high side to the low. It is negative the other way.
    pub(super) fn equalising(&self, drop_pa: f64, dt_s: f64) -> Stream {
        let (from, opening) = if drop_pa < 0.0 {
            (&self.low, 1.0)
        } else if self.compressor.is_turning() {
            (&self.high, 0.0)
        } else {
            (&self.high, 1.0 - self.circulating)
        };
        let kg_s = STANDING_COMPRESSOR_KG_S * opening * openings::orifice(drop_pa.abs(), from.gas_kg_m3());
        Stream {
            kg_s: from.available_kg_s(kg_s, dt_s).copysign(drop_pa),
            j_kg: from.saturation().vapour_j_kg,
        }
    }

    /// The flow through the expansion valve.
    pub(super) fn expansion(&self, drop_pa: f64, cooling_air_c: f64, around: &Surroundings) -> Stream {
        let rated_kg_s = self.spec.expansion_valve_g_s / 1000.0;
        let seal = self.high_side_liquid() / LIQUID_SEAL;
        let bubbles = square((1.0 - seal).max(0.0));
        let subcooling_k = 0.35 * ramp(seal, 1.0, 1.6) * (self.high.celsius() - cooling_air_c).max(0.0);
        let kg_m3 = 1.0 / blend(1.0 / LIQUID_KG_M3, 1.0 / self.high.gas_kg_m3(), bubbles);
        // Bubbles also choke the valve, because sound is slow in a froth.
        let choke = blend(1.0, 0.6, ramp(bubbles, 0.0, 0.2));
        let opening = choke * openings::liquid_line(self.superheat_k, &around.inputs.faults);
        let high = self.high.saturation();
        Stream {
            kg_s: self
                .high
                .available_kg_s(rated_kg_s * opening * openings::orifice(drop_pa, kg_m3), around.dt_s),
            j_kg: blend(high.liquid_j_kg, high.vapour_j_kg, bubbles) - LIQUID_J_KG_K * subcooling_k,
        }
    }

    /// The gas that leaves for good, by a leak or by the relief valve.
    pub(super) fn losses(&mut self, high_pa: f64, around: &mut Surroundings) -> Stream {
        let relief_kg_s = self
            .relief_valve
            .as_ref()
            .map_or(0.0, |valve| openings::relief_kg_s(high_pa, valve, self.specified_kg()));
        self.venting = relief_kg_s > 0.0;
        let kg_s = relief_kg_s + openings::leak_kg_s(high_pa, &around.inputs.faults);
        let lost = Stream {
            kg_s: self.high.available_kg_s(kg_s, around.dt_s),
            j_kg: self.high.saturation().vapour_j_kg,
        };
        around.boundary_w(-lost.watts());
        around.balance.refrigerant_lost_kg += lost.kg_s * around.dt_s;
        lost
    }
}
