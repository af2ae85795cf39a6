//! One side of the loop: a volume of refrigerant, and the metal that shares its temperature.

use super::r134a::{LIQUID_J_KG_K, LIQUID_KG_M3, Saturation, boiling_c};

/// What no pump gets out.
const TRACE_KG: f64 = 1e-9;
/// How much denser saturated vapour gets for each kelvin, as a share.
const VAPOUR_GROWTH_PER_K: f64 = 0.032;

/// Mass and energy are the state, so that both are conserved; temperature and pressure follow from them.
#[derive(Debug, Clone)]
pub(super) struct Vessel {
    volume_m3: f64,
    metal_j_k: f64,
    kg: f64,
    joules: f64,
    saturation: Saturation,
}

impl Vessel {
    pub(super) fn new(volume_m3: f64, metal_j_k: f64, kg: f64, celsius: f64) -> Self {
        let mut vessel = Self { volume_m3, metal_j_k, kg, joules: 0.0, saturation: Saturation::at(celsius) };
        vessel.joules = vessel.stored_j();
        vessel
    }

    pub(super) fn kg(&self) -> f64 {
        self.kg
    }

    pub(super) fn saturation(&self) -> &Saturation {
        &self.saturation
    }

    pub(super) fn celsius(&self) -> f64 {
        self.saturation.celsius
    }

    pub(super) fn liquid_kg(&self) -> f64 {
        let vapour_kg_m3 = self.saturation.vapour_kg_m3;
        ((self.kg - vapour_kg_m3 * self.volume_m3) / (1.0 - vapour_kg_m3 / LIQUID_KG_M3)).clamp(0.0, self.kg)
    }

    pub(super) fn gas_kg_m3(&self) -> f64 {
        (self.kg / self.volume_m3).clamp(1e-6, self.saturation.vapour_kg_m3)
    }

    /// The saturation pressure while any liquid is left, and less after that.
    pub(super) fn pa(&self) -> f64 {
        self.saturation.gas_pa(self.gas_kg_m3())
    }

    /// The boiling point at `pa`. That is the vessel's own temperature, unless it is dry, holds air or is forced.
    pub(super) fn boiling_c(&self, pa: f64) -> f64 {
        if (pa - self.saturation.pa).abs() < 1.0 { self.celsius() } else { boiling_c(pa) }
    }

    pub(super) fn stored_j(&self) -> f64 {
        self.metal_j_k * self.celsius() + self.refrigerant_j()
    }

    pub(super) fn refrigerant_j(&self) -> f64 {
        self.kg * self.saturation.vapour_j_kg - self.liquid_kg() * self.saturation.latent_j_kg()
    }

    /// `kg_s`, or as much of it as one of three outlets may take in a step.
    pub(super) fn available_kg_s(&self, kg_s: f64, dt_s: f64) -> f64 {
        kg_s.min(0.33 * (self.kg - TRACE_KG).max(0.0) / dt_s)
    }

    /// Takes in mass and energy, and finds the new temperature.
    pub(super) fn receive(&mut self, kg: f64, joules: f64) {
        self.kg += kg;
        self.joules += joules;
        if self.newton_step().abs() > 0.2 {
            self.newton_step();
        }
    }

    /// Moves the temperature towards the one that holds `joules`, and returns how far. What it misses
    /// stays in `joules`, and is made up by the next.
    fn newton_step(&mut self) -> f64 {
        let liquid_kg = self.liquid_kg();
        let boiling_kg = if liquid_kg > 0.0 { self.kg - liquid_kg } else { 0.0 };
        let j_k = self.metal_j_k
            + self.kg * LIQUID_J_KG_K
            + boiling_kg * VAPOUR_GROWTH_PER_K * self.saturation.latent_j_kg();
        let rise_k = (self.joules - self.stored_j()) / j_k;
        self.saturation = Saturation::at(self.celsius() + rise_k);
        rise_k
    }

    pub(super) fn set_celsius(&mut self, celsius: f64) {
        *self = Self::new(self.volume_m3, self.metal_j_k, self.kg, celsius);
    }

    /// Fills or drains at constant temperature.
    pub(super) fn set_kg(&mut self, kg: f64) {
        *self = Self::new(self.volume_m3, self.metal_j_k, kg, self.celsius());
    }
}
