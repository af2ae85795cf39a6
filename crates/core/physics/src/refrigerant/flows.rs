//! What flows without the compressor's help: through the expansion valve, and back at rest.

use super::r134a::{LIQUID_J_KG_K, LIQUID_KG_M3};
use super::{Circuit, condenser, openings};
use crate::math::{blend, ramp, square};
use crate::surroundings::Surroundings;

/// With less than this share of the charge as liquid on the high side, bubbles reach the expansion valve.
const LIQUID_SEAL: f64 = 0.71;
/// What a valve passes once bubbles choke it, because sound is slow in a froth.
const CHOKED: f64 = 0.48;
/// The shortage of liquid, against that seal, that chokes it fully.
const CHOKING_SHORTAGE: f64 = 0.33;
/// The leak through a compressor that has stood, rated like the expansion valve.
const STANDING_COMPRESSOR_KG_S: f64 = 0.06;

/// Refrigerant on its way from one place to another.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub(super) kg_s: f64,
    pub(super) j_kg: f64,
}

impl Stream {
    pub(super) const NONE: Self = Self { kg_s: 0.0, j_kg: 0.0 };

    pub(super) fn watts(self) -> f64 {
        self.kg_s * self.j_kg
    }
}

/// What passes the drier and the expansion valve.
pub(super) struct Expansion {
    pub(super) stream: Stream,
    /// The liquid before the drier.
    pub(super) liquid_c: f64,
    pub(super) drier_drop_pa: f64,
}

/// What drives flow from the high side to the low. A forced pressure cannot push out gas that is not there.
pub(super) fn drop_pa([high_pa, low_pa]: [f64; 2], [own_high_pa, own_low_pa]: [f64; 2]) -> f64 {
    (high_pa.min(own_high_pa) - low_pa).max(0.0) - (low_pa.min(own_low_pa) - high_pa).max(0.0)
}

impl Circuit {
    /// Gas that passes a standing compressor, from the high side to the low. It is negative the other way.
    pub(super) fn equalising(&self, drop_pa: f64, dt_s: f64) -> Stream {
        let (from, opening) = if drop_pa < 0.0 {
            (&self.low, 1.0)
        } else if self.compressor.is_turning() {
            return Stream::NONE;
        } else {
            (&self.high, 1.0 - self.oil_seal)
        };
        let kg_s = STANDING_COMPRESSOR_KG_S * opening * openings::orifice(drop_pa.abs(), from.gas_kg_m3());
        Stream {
            kg_s: from.available_kg_s(kg_s, dt_s).copysign(drop_pa),
            j_kg: from.saturation().vapour_j_kg,
        }
    }

    /// The flow through the expansion valve. `liquid` is that on the high side, against the specified charge.
    pub(super) fn expand(
        &self,
        drop_pa: f64,
        liquid: f64,
        cooling_air_c: f64,
        around: &Surroundings,
    ) -> Expansion {
        let shortage = (1.0 - liquid / LIQUID_SEAL).max(0.0);
        // The first bubbles weigh next to nothing, but take up room.
        let bubbles = shortage * square(shortage);
        let kg_m3 = 1.0 / blend(1.0 / LIQUID_KG_M3, 1.0 / self.high.gas_kg_m3(), bubbles);
        let choke = blend(1.0, CHOKED, ramp(shortage, 0.0, CHOKING_SHORTAGE));
        let line = openings::liquid_line(self.superheat_k, &around.inputs.faults);
        let flow = choke * line.opening * openings::orifice(drop_pa, kg_m3);
        let kg_s = flow * self.spec.expansion_valve_g_s / 1000.0;
        let high = self.high.saturation();
        let subcooling_k = condenser::subcooling(liquid, flow) * (high.celsius - cooling_air_c).max(0.0);
        Expansion {
            stream: Stream {
                kg_s: self.high.available_kg_s(kg_s, around.dt_s),
                j_kg: blend(high.liquid_j_kg, high.vapour_j_kg, bubbles) - LIQUID_J_KG_K * subcooling_k,
            },
            liquid_c: high.celsius - subcooling_k,
            drier_drop_pa: line.drier_share * drop_pa,
        }
    }
}
