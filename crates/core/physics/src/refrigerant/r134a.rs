//! Properties of R-134a. `scripts/fit-r134a.py` fits the polynomials to CoolProp, and prints the tests' rows.

use crate::math::{ZERO_C_K, polynomial};

/// The liquid's density, taken as constant.
pub(super) const LIQUID_KG_M3: f64 = 1100.0;
pub(super) const LIQUID_J_KG_K: f64 = 1500.0;
pub(super) const GAS_J_KG_K: f64 = 900.0;
// The mean heat capacity of gas over the first 30 K above boiling, which grows with its pressure.
const HOT_GAS_J_KG_K: f64 = 830.0;
const HOT_GAS_J_KG_K_PA: f64 = 2.4e-4;

const GAS_CONSTANT_J_KG_K: f64 = 81.49;
const CRITICAL_K: f64 = 374.212;
/// The fits end just short of the critical point.
const FITTED_C: [f64; 2] = [-80.0, 100.0];
const FITTED_PA: [f64; 2] = [3.7e3, 3.9724e6];
/// Past the fits, pressure goes on at the slope that it had there.
const SUPERCRITICAL_PA_K: f64 = 81e3;

// In ln(p / 1 MPa).
const INVERSE_BOILING_K: [f64; 6] =
    [3.1993646e-03, -3.8005050e-04, -1.5166312e-06, 1.8967625e-06, 3.7486486e-07, 2.5632419e-08];
// In the square root of (1 - T / critical T).
const KELVIN_LOG_MPA: [f64; 8] = [
    5.2445976e+02,
    -7.9943138e+00,
    -3.2929078e+03,
    3.3975211e+01,
    2.9236683e+03,
    -9.1098002e+03,
    1.1961085e+04,
    -7.3093311e+03,
];
const COMPRESSIBILITY: [f64; 6] =
    [2.7482772e-01, 1.4787062e+00, -1.4450896e+00, 5.1979841e+00, -8.3883301e+00, 3.7164607e+00];
const LIQUID_J_KG: [f64; 6] =
    [1.8422231e+05, -1.9755210e+05, -1.7533436e+05, -5.4807448e+05, 7.8008939e+05, -3.7462507e+05];
const VAPOUR_J_KG: [f64; 6] =
    [1.9406239e+05, 2.9663947e+05, -7.8160136e+05, 8.7081004e+05, -1.1925558e+06, 6.9190247e+05];

/// Liquid and vapour together at one temperature. Enthalpy counts from liquid at 0 °C.
#[derive(Debug, Clone, Copy)]
pub(super) struct Saturation {
    pub(super) celsius: f64,
    pub(super) pa: f64,
    pub(super) vapour_kg_m3: f64,
    pub(super) liquid_j_kg: f64,
    pub(super) vapour_j_kg: f64,
    compressibility: f64,
}

impl Saturation {
    pub(super) fn at(celsius: f64) -> Self {
        let fitted_c = celsius.clamp(FITTED_C[0], FITTED_C[1]);
        let (kelvin, beyond_k) = (fitted_c + ZERO_C_K, celsius - fitted_c);
        let x = (1.0 - kelvin / CRITICAL_K).sqrt();
        let pa = 1e6 * libm::exp(polynomial(&KELVIN_LOG_MPA, x) / kelvin);
        let compressibility = polynomial(&COMPRESSIBILITY, x);
        Self {
            celsius,
            pa: pa + SUPERCRITICAL_PA_K * beyond_k.max(0.0),
            vapour_kg_m3: pa / (compressibility * GAS_CONSTANT_J_KG_K * kelvin),
            liquid_j_kg: polynomial(&LIQUID_J_KG, x) + LIQUID_J_KG_K * beyond_k,
            vapour_j_kg: polynomial(&VAPOUR_J_KG, x) + LIQUID_J_KG_K * beyond_k,
            compressibility,
        }
    }

    pub(super) fn latent_j_kg(&self) -> f64 {
        self.vapour_j_kg - self.liquid_j_kg
    }

    /// The pressure of gas at this temperature: ideal when thin, and saturated at the vapour's density.
    pub(super) fn gas_pa(&self, kg_m3: f64) -> f64 {
        let share = (kg_m3 / self.vapour_kg_m3).min(1.0);
        self.pa * share / (self.compressibility + (1.0 - self.compressibility) * share)
    }
}

pub(super) fn boiling_c(pa: f64) -> f64 {
    let fitted_pa = pa.clamp(FITTED_PA[0], FITTED_PA[1]);
    let kelvin = 1.0 / polynomial(&INVERSE_BOILING_K, libm::log(fitted_pa / 1e6));
    kelvin - ZERO_C_K + (pa - fitted_pa).max(0.0) / SUPERCRITICAL_PA_K
}

/// The temperature of gas with this enthalpy, at the pressure of `saturation`. Wet gas stays at the boiling point.
pub(super) fn superheated_c(saturation: &Saturation, j_kg: f64) -> f64 {
    let j_kg_k = HOT_GAS_J_KG_K + HOT_GAS_J_KG_K_PA * saturation.pa;
    saturation.celsius + (j_kg - saturation.vapour_j_kg).max(0.0) / j_kg_k
}

/// The density of slightly superheated gas, at the pressures of the low side.
pub(super) fn suction_kg_m3(pa: f64, celsius: f64) -> f64 {
    pa * (1.0 + 2.75e-7 * pa) / (GAS_CONSTANT_J_KG_K * (celsius + ZERO_C_K))
}

/// The least work that compresses one cubic metre of suction gas.
pub(super) fn isentropic_j_m3(suction_pa: f64, discharge_pa: f64) -> f64 {
    let log_ratio = libm::log((discharge_pa / suction_pa).max(1.0));
    suction_pa * log_ratio * (1.0 + 0.017 * log_ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From CoolProp: °C, Pa, vapour kg/m³, liquid J/kg, vapour J/kg.
    const SATURATED: [[f64; 5]; 12] = [
        [-40.00, 51_208.98, 2.77, -51_855.94, 174_002.96],
        [-25.00, 106_399.87, 5.51, -32_811.85, 183_449.21],
        [-10.00, 200_603.31, 10.04, -13_303.40, 192_664.93],
        [0.00, 292_803.18, 14.43, 0.00, 198_603.47],
        [10.00, 414_607.47, 20.23, 13_577.25, 204_318.13],
        [20.00, 571_706.91, 27.78, 27_467.74, 209_748.33],
        [30.00, 770_196.30, 37.54, 41_722.40, 214_818.52],
        [40.00, 1_016_593.02, 50.09, 56_409.26, 219_428.54],
        [50.00, 1_317_905.49, 66.27, 71_623.17, 223_437.01],
        [70.00, 2_116_825.70, 115.57, 104_282.41, 228_649.79],
        [90.00, 3_244_182.61, 216.76, 142_928.19, 225_415.59],
        [100.00, 3_972_378.80, 373.01, 173_297.93, 207_683.24],
    ];
    /// From CoolProp: suction Pa, suction °C, discharge Pa, suction kg/m³, isentropic J/kg.
    const COMPRESSED: [[f64; 5]; 3] = [
        [200_000.0, 5.0, 1_000_000.0, 9.33, 36_156.0],
        [300_000.0, 10.0, 1_500_000.0, 14.10, 35_247.0],
        [450_000.0, 20.0, 2_500_000.0, 21.05, 36_740.0],
    ];
    /// From CoolProp: boiling °C, gas °C, gas J/kg.
    const DISCHARGED: [[f64; 3]; 5] = [
        [35.0, 55.0, 238_353.0],
        [50.0, 75.0, 252_270.0],
        [60.0, 85.0, 257_666.0],
        [75.0, 110.0, 277_404.0],
        [85.0, 130.0, 295_149.0],
    ];

    #[track_caller]
    fn assert_within(share: f64, ours: f64, theirs: f64) {
        assert!((ours / theirs - 1.0).abs() < share, "{ours} against CoolProp's {theirs}");
    }

    #[test]
    fn saturation_agrees_with_coolprop() {
        for [celsius, pa, vapour_kg_m3, liquid_j_kg, vapour_j_kg] in SATURATED {
            let ours = Saturation::at(celsius);
            assert_within(0.001, ours.pa, pa);
            assert_within(0.01, ours.vapour_kg_m3, vapour_kg_m3);
            assert_within(0.005, ours.vapour_j_kg, vapour_j_kg);
            assert!((ours.liquid_j_kg - liquid_j_kg).abs() < 500.0, "liquid at {celsius} °C");
            assert!((boiling_c(pa) - celsius).abs() < 0.2, "boiling point at {pa} Pa");
        }
    }

    #[test]
    fn compression_agrees_with_coolprop() {
        for [suction_pa, celsius, discharge_pa, kg_m3, j_kg] in COMPRESSED {
            assert_within(0.01, suction_kg_m3(suction_pa, celsius), kg_m3);
            assert_within(0.03, isentropic_j_m3(suction_pa, discharge_pa), j_kg * kg_m3);
        }
    }

    #[test]
    fn discharge_temperature_agrees_with_coolprop() {
        for [boiling_c, gas_c, j_kg] in DISCHARGED {
            let ours_c = superheated_c(&Saturation::at(boiling_c), j_kg);
            assert!((ours_c - gas_c).abs() < 2.0, "{ours_c} °C against CoolProp's {gas_c}");
        }
    }

    #[test]
    fn pressure_keeps_rising_past_the_critical_point() {
        let pressures = [99.0, 100.0, 101.0, 102.0, 150.0].map(|celsius| Saturation::at(celsius).pa);
        assert!(pressures.is_sorted_by(|lower, higher| lower < higher), "{pressures:?}");
        assert!((boiling_c(pressures[4]) - 150.0).abs() < 0.2);
    }
}
