//! What passes between the circuit and the atmosphere: by the relief valve, and by a hole in either side.

use super::flows::Stream;
use super::r134a::LIQUID_KG_M3;
use super::{Circuit, openings};
use crate::air::ATMOSPHERE_PA;
use crate::surroundings::Surroundings;

/// A full leak at 1 MPa.
const LEAK_KG_S: f64 = 2.5e-3;
/// The lag with which air fills an empty circuit through a full leak, for each kilogram of its specified charge.
const AIRING_LAG_S_KG: f64 = 40.0;
/// The share of the specified charge that the relief valve vents each second, for each pascal too many.
const RELIEF_PER_S_PA: f64 = 70e-9;

impl Circuit {
    /// The gas that leaves the high side and the low for good. `own_pa` are the pressures with nothing forced.
    pub(super) fn lose(
        &mut self,
        pressures_pa: [f64; 2],
        own_pa: [f64; 2],
        around: &mut Surroundings,
    ) -> [Stream; 2] {
        let holes = [around.inputs.faults.refrigerant_leak, around.inputs.faults.low_side_leak];
        let relief_kg_s = self.relief_kg_s(pressures_pa[0]);
        (self.venting, self.leak_kg_s) = (relief_kg_s > 0.0, 0.0);
        let mut lost = [Stream::NONE; 2];
        if holes == [0.0; 2] && !self.venting {
            return lost;
        }
        for (side, relief_kg_s) in [relief_kg_s, 0.0].into_iter().enumerate() {
            let vessel = [&self.high, &self.low][side];
            let above_pa = (pressures_pa[side] - ATMOSPHERE_PA).max(0.0);
            let leak_kg_s = holes[side] * LEAK_KG_S * openings::orifice(above_pa, LIQUID_KG_M3);
            let kg_s = vessel.available_kg_s(leak_kg_s + relief_kg_s, around.dt_s);
            lost[side] = Stream { kg_s, j_kg: vessel.saturation().vapour_j_kg };
            around.balance.take_in(-kg_s * around.dt_s, -lost[side].watts() * around.dt_s);
            self.leak_kg_s += leak_kg_s.min(kg_s);
            self.vented_kg += kg_s * around.dt_s;
            self.breathe(holes[side], own_pa[side], around.dt_s);
        }
        lost
    }

    fn relief_kg_s(&self, high_pa: f64) -> f64 {
        let Some(valve) = &self.relief_valve else { return 0.0 };
        RELIEF_PER_S_PA * self.specified_kg() * (high_pa - (ATMOSPHERE_PA + 1e6 * valve.opens_mpa)).max(0.0)
    }

    /// A vacuum draws air in through a hole. Air leaves only by its own pressure, since it is liquid that leaks first.
    fn breathe(&mut self, hole: f64, side_pa: f64, dt_s: f64) {
        let inwards_pa = (ATMOSPHERE_PA - side_pa).max(0.0) - (self.air.spread_pa() - ATMOSPHERE_PA).max(0.0);
        self.air.admit(hole * inwards_pa * dt_s / (AIRING_LAG_S_KG * self.specified_kg()));
    }
}
