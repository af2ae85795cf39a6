//! The air side of the evaporator: its fins, the water that condenses on them, and ice.

use crate::air::{Air, Fins};
use crate::math::{blend, follow, ramp};
use crate::surroundings::Surroundings;
use crate::{Readings, parameters};

/// The air flow at which `air_side_w_k` holds.
const RATED_AIR_KG_S: f64 = 0.14;
const FUSION_J_KG: f64 = 334e3;
/// From fins above freezing to the ice on them, when that is thickest.
const MELTING_W_K: f64 = 600.0;
/// What still passes a block of ice, around its edges.
const ICED_FLOW: f64 = 0.08;

#[derive(Debug, Clone)]
pub(crate) struct Evaporator {
    spec: parameters::Evaporator,
    fins: Fins,
    fins_c: f64,
    sensor_c: f64,
    /// How much warmer than the fins the face is where the air comes in.
    warm_face_k: f64,
    ice_kg: f64,
    cooling_w: f64,
}

impl Evaporator {
    pub(crate) fn soaked(spec: &parameters::Evaporator, celsius: f64) -> Self {
        Self {
            spec: spec.clone(),
            fins: Fins::new(spec.air_side_w_k, RATED_AIR_KG_S),
            fins_c: celsius,
            sensor_c: celsius,
            warm_face_k: 0.0,
            ice_kg: 0.0,
            cooling_w: 0.0,
        }
    }

    /// Passes air over the fins, and returns it as it leaves. Condensate freezes or drains at once.
    pub(crate) fn treat(&mut self, inlet: Air, air_kg_s: f64, around: &Surroundings) -> Air {
        let dew_kg_kg = Air::saturated(self.fins_c).water_kg_kg;
        let at_fins = Air { celsius: self.fins_c, water_kg_kg: inlet.water_kg_kg.min(dew_kg_kg) };
        let outlet = inlet.mixed_with(at_fins, self.fins.effectiveness(air_kg_s));
        self.cooling_w = air_kg_s * (inlet.j_kg() - outlet.j_kg());
        self.warm_face_k = (inlet.celsius - self.fins_c) * ramp(air_kg_s, 0.0, 0.5 * RATED_AIR_KG_S);

        let condensate_kg_s = air_kg_s * (inlet.water_kg_kg - outlet.water_kg_kg);
        let freezing_kg_s = condensate_kg_s * ramp(-self.fins_c, 0.0, 1.0) * ramp(self.ice(), 1.0, 0.95);
        let melting_kg_s = MELTING_W_K * self.ice().sqrt() * self.fins_c.max(0.0) / FUSION_J_KG;
        let frozen_kg = ((freezing_kg_s - melting_kg_s) * around.dt_s).max(-self.ice_kg);
        self.ice_kg += frozen_kg;
        self.give_up(-self.cooling_w * around.dt_s - FUSION_J_KG * frozen_kg);
        follow(&mut self.sensor_c, self.fins_c, self.spec.sensor_lag_s, around.dt_s);
        outlet
    }

    pub(crate) fn give_up(&mut self, joules: f64) {
        self.fins_c -= joules / self.j_k();
    }

    /// The air that gets through, against what would with no ice.
    pub(crate) fn open_share(&self) -> f64 {
        blend(1.0, ICED_FLOW, self.ice())
    }

    pub(crate) fn fins_c(&self) -> f64 {
        self.fins_c
    }

    /// Moves the sensor too, so that it reads the new value at once.
    pub(crate) fn set_fins_c(&mut self, celsius: f64) {
        (self.fins_c, self.sensor_c) = (celsius, celsius);
    }

    pub(crate) fn warm_face_c(&self) -> f64 {
        self.fins_c + self.warm_face_k
    }

    pub(crate) fn stored_j(&self) -> f64 {
        self.j_k() * self.fins_c - FUSION_J_KG * self.ice_kg
    }

    pub(crate) fn read(&self, readings: &mut Readings) {
        readings.evaporator_c = self.fins_c;
        readings.intake_sensor_c = self.sensor_c;
        readings.ice_pct = 100.0 * self.ice();
        readings.cooling_kw = self.cooling_w / 1000.0;
    }

    fn ice(&self) -> f64 {
        (1000.0 * self.ice_kg / self.spec.blocking_ice_g).min(1.0)
    }

    fn j_k(&self) -> f64 {
        1000.0 * self.spec.heat_capacity_kj_k
    }
}
