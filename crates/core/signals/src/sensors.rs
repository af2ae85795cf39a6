//! Sensor curves, for both ends of a wire: the plant makes volts, and an ECU reads them.
//!
//! All figures are assumed, except the thermistor's table. Readings are rounded to the ECU's
//! resolution, so that a quantity held exactly at a threshold is read exactly at it.

use acnet_control::{interpolate, rounded};

/// What an input reads with its sensor open: the ECU's pull-up.
pub const OPEN_V: f64 = 5.0;
/// The mean level of a sound speed-sensor line.
pub const SPEED_BIAS_V: f64 = 2.5;

/// Why a voltage is no reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
// As wide as a reading, so that a `Result` of the two is copied as whole words. The ECUs copy several in every cycle.
#[repr(u64)]
pub enum Circuit {
    Open,
    Short,
}

/// `volts`, if a sound sensor can give it.
#[inline]
pub fn in_range(volts: f64) -> Result<f64, Circuit> {
    match volts {
        ..0.1 => Err(Circuit::Short),
        4.95.. => Err(Circuit::Open),
        _ => Ok(volts),
    }
}

/// Whether a request wire is grounded.
#[inline]
pub fn is_active(wire_v: f64) -> bool {
    wire_v < 2.5
}

/// A sensor whose voltage is linear in its quantity.
#[derive(Debug, Clone, Copy)]
pub struct Linear {
    volts_at_zero: f64,
    volts_per_unit: f64,
    least: f64,
    most: f64,
    decimals: usize,
}

/// Gauge pressure in MPa, valid down to a full vacuum.
pub const PRESSURE: Linear =
    Linear { volts_at_zero: 0.6, volts_per_unit: 1.0, least: -0.1, most: 4.3, decimals: 3 };
/// Pedal travel, or a door's position by its PBR, in percent.
pub const POSITION: Linear =
    Linear { volts_at_zero: 0.5, volts_per_unit: 0.04, least: 0.0, most: 100.0, decimals: 1 };
/// Sun in W/m².
pub const SUN: Linear =
    Linear { volts_at_zero: 4.5, volts_per_unit: -0.003, least: 0.0, most: 1400.0, decimals: 0 };

impl Linear {
    #[inline]
    pub fn volts(&self, quantity: f64) -> f64 {
        self.volts_at_zero + self.volts_per_unit * quantity.clamp(self.least, self.most)
    }

    #[inline]
    pub fn read(&self, volts: f64) -> Result<f64, Circuit> {
        let quantity = (in_range(volts)? - self.volts_at_zero) / self.volts_per_unit;
        Ok(rounded(quantity.clamp(self.least, self.most), self.decimals))
    }
}

/// SEN-1: a thermistor under the ECU's pull-up resistor.
#[derive(Debug, Clone, Copy)]
pub struct Thermistor {
    pull_up_kohm: f64,
    hottest_c: f64,
}

pub const AIR_THERMISTOR: Thermistor = Thermistor { pull_up_kohm: 4.7, hottest_c: 100.0 };
pub const COOLANT_THERMISTOR: Thermistor = Thermistor { pull_up_kohm: 1.5, hottest_c: 150.0 };

const COLDEST_C: f64 = -42.0;
const BETA_K: f64 = 3385.0;
const ZERO_C_IN_K: f64 = 273.15;
/// °C and kΩ of the 2003 X-Trail's in-vehicle sensor (related); assumed for every other sensor.
const KOHM_BY_C: [[f64; 2]; 13] = [
    [-15.0, 12.73],
    [-10.0, 9.92],
    [-5.0, 7.80],
    [0.0, 6.19],
    [5.0, 4.95],
    [10.0, 3.99],
    [15.0, 3.24],
    [20.0, 2.65],
    [25.0, 2.19],
    [30.0, 1.81],
    [35.0, 1.51],
    [40.0, 1.27],
    [45.0, 1.07],
];
const C_BY_KOHM: [[f64; 2]; 13] = {
    let mut rows = KOHM_BY_C;
    let mut row = 0;
    while row < 13 {
        rows[12 - row] = [KOHM_BY_C[row][1], KOHM_BY_C[row][0]];
        row += 1;
    }
    rows
};

impl Thermistor {
    pub fn pull_up_ohms(&self) -> f64 {
        1000.0 * self.pull_up_kohm
    }

    #[inline]
    pub fn ohms(&self, celsius: f64) -> f64 {
        let celsius = celsius.clamp(COLDEST_C, self.hottest_c);
        let table_c = celsius.clamp(KOHM_BY_C[0][0], KOHM_BY_C[12][0]);
        let mut kohm = interpolate(&KOHM_BY_C, table_c);
        if celsius != table_c {
            kohm *= libm::exp(BETA_K * (1.0 / (celsius + ZERO_C_IN_K) - 1.0 / (table_c + ZERO_C_IN_K)));
        }
        1000.0 * kohm
    }

    /// At the ECU, in a sound circuit.
    pub fn volts(&self, celsius: f64) -> f64 {
        let ohms = self.ohms(celsius);
        OPEN_V * ohms / (ohms + self.pull_up_ohms())
    }

    /// °C, to a tenth.
    pub fn read(&self, volts: f64) -> Result<f64, Circuit> {
        let kohm = self.pull_up_kohm * in_range(volts)? / (OPEN_V - volts);
        let table_kohm = kohm.clamp(C_BY_KOHM[0][0], C_BY_KOHM[12][0]);
        let mut celsius = interpolate(&C_BY_KOHM, table_kohm);
        if kohm != table_kohm {
            celsius =
                1.0 / (1.0 / (celsius + ZERO_C_IN_K) + libm::log(kohm / table_kohm) / BETA_K) - ZERO_C_IN_K;
        }
        Ok(rounded(celsius.clamp(COLDEST_C, self.hottest_c), 1))
    }

    /// What a data monitor shows: an open sensor reads very cold, and a shorted one very hot.
    pub fn apparent_c(&self, reading: Result<f64, Circuit>) -> f64 {
        match reading {
            Ok(celsius) => celsius,
            Err(Circuit::Open) => COLDEST_C,
            Err(Circuit::Short) => self.hottest_c,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Typed;
    use crate::pins::EcmInputs;

    fn over_the_harness(volts: f64) -> f64 {
        EcmInputs::decode(EcmInputs { pressure_sensor: volts, ..Default::default() }.encode()).pressure_sensor
    }

    #[test]
    fn every_temperature_survives_its_trip() {
        for sensor in [AIR_THERMISTOR, COOLANT_THERMISTOR] {
            for tenths in -420..=(sensor.hottest_c * 10.0) as i32 {
                let celsius = f64::from(tenths) / 10.0;
                assert_eq!(sensor.read(over_the_harness(sensor.volts(celsius))), Ok(celsius));
            }
        }
    }

    #[test]
    fn every_pressure_survives_its_trip() {
        for mpa in (-100..=4300).map(|kpa| f64::from(kpa) / 1000.0) {
            assert_eq!(PRESSURE.read(over_the_harness(PRESSURE.volts(mpa))), Ok(mpa));
        }
    }

    #[test]
    fn the_thermistor_divides_five_volts_by_its_table() {
        assert!((AIR_THERMISTOR.volts(25.0) - 5.0 * 2.19 / (2.19 + 4.7)).abs() < 1e-9);
        assert_eq!(AIR_THERMISTOR.read(5.0), Err(Circuit::Open));
        assert_eq!(AIR_THERMISTOR.read(0.0), Err(Circuit::Short));
    }
}
