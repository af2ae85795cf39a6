//! What a thermometer clamped to each pipe reads, and where frost forms.
//!
//! The pipes follow the refrigerant and do not act on it. They are too light to count in the books.

use super::Circuit;
use super::flows::Expansion;
use super::r134a::{boiling_c, superheated_c};
use super::suction::Suction;
use crate::Readings;
use crate::air::Air;
use crate::math::{blend, follow, ramp};
use crate::surroundings::Surroundings;

/// From this flow on, a pipe has the refrigerant's temperature and not the engine bay's.
const FLUSHING_KG_S: f64 = 1e-3;
/// A pipe's lag with no flow, and when flushed.
const LAG_S: [f64; 2] = [60.0, 6.0];
/// From the compressor's body to the engine bay. The condenser's conductance includes it.
const BODY_W_K: f64 = 7.0;
/// A real compressor would not outlast hotter gas, and damage is not modelled.
const HOTTEST_GAS_C: f64 = 200.0;
/// How far the liquid that enters the expansion valve warms its body above the boiling point.
const VALVE_WARMING: f64 = 0.35;

#[derive(Debug, Clone, Copy)]
struct Pipe {
    celsius: f64,
}

impl Pipe {
    fn carry(&mut self, kg_s: f64, refrigerant_c: f64, bay_c: f64, dt_s: f64) {
        let flushed = ramp(kg_s, 0.0, FLUSHING_KG_S);
        let lag_s = blend(LAG_S[0], LAG_S[1], flushed);
        follow(&mut self.celsius, blend(bay_c, refrigerant_c, flushed), lag_s, dt_s);
    }

    /// Frost needs a surface that is below both freezing and the air's dew point.
    fn is_frosted(self, air: Air) -> bool {
        self.celsius < 0.0 && Air::saturated(self.celsius).water_kg_kg < air.water_kg_kg
    }
}

#[derive(Debug, Clone)]
pub(super) struct Pipes {
    discharge_line: Pipe,
    liquid_line: Pipe,
    drier_outlet: Pipe,
    expansion_valve: Pipe,
    evaporator_outlet: Pipe,
    suction_line: Pipe,
    outside: Air,
}

impl Pipes {
    pub(super) fn soaked(celsius: f64) -> Self {
        let pipe = Pipe { celsius };
        Self {
            discharge_line: pipe,
            liquid_line: pipe,
            drier_outlet: pipe,
            expansion_valve: pipe,
            evaporator_outlet: pipe,
            suction_line: pipe,
            outside: Air { celsius, water_kg_kg: 0.0 },
        }
    }

    /// `boiling_c` is what the high-side gauge's scale shows, so trapped air reads as subcooling, as in a workshop.
    pub(super) fn read(&self, boiling_c: f64, readings: &mut Readings) {
        readings.discharge_line_c = self.discharge_line.celsius;
        readings.liquid_line_c = self.liquid_line.celsius;
        readings.drier_outlet_c = self.drier_outlet.celsius;
        readings.evaporator_outlet_c = self.evaporator_outlet.celsius;
        readings.suction_line_c = self.suction_line.celsius;
        readings.subcooling_k = (boiling_c - self.liquid_line.celsius).max(0.0);
        readings.drier_frost = self.drier_outlet.is_frosted(self.outside);
        readings.expansion_valve_frost = self.expansion_valve.is_frosted(self.outside);
        readings.suction_line_frost = self.suction_line.is_frosted(self.outside);
    }
}

impl Circuit {
    pub(super) fn warm_pipes(
        &mut self,
        suction: &Suction,
        expansion: &Expansion,
        [high_pa, low_pa]: [f64; 2],
        bay_c: f64,
        around: &Surroundings,
    ) {
        let (gas_kg_s, liquid_kg_s, dt_s) = (suction.drawn.kg_s, expansion.stream.kg_s, around.dt_s);
        let discharge_c = self.discharge_c(suction, bay_c);
        // Liquid that loses pressure in the drier starts to boil there.
        let mut dried_c = expansion.liquid_c;
        if expansion.drier_drop_pa > 0.0 {
            dried_c = dried_c.min(boiling_c(high_pa - expansion.drier_drop_pa));
        }
        let valve_c = blend(self.low.boiling_c(low_pa), dried_c, VALVE_WARMING);
        // Spilled liquid boils in the suction line, at a lower pressure than the evaporator's.
        let mut suction_c = suction.dry_line_c;
        if suction.wet_line > 0.0 {
            suction_c = blend(suction_c, boiling_c(low_pa * self.compressor.port_share), suction.wet_line);
        }

        let pipes = &mut self.pipes;
        pipes.discharge_line.carry(gas_kg_s, discharge_c, bay_c, dt_s);
        pipes.liquid_line.carry(liquid_kg_s, expansion.liquid_c, bay_c, dt_s);
        pipes.drier_outlet.carry(liquid_kg_s, dried_c, bay_c, dt_s);
        pipes.expansion_valve.carry(liquid_kg_s, valve_c, bay_c, dt_s);
        pipes.evaporator_outlet.carry(gas_kg_s, suction.outlet_c, bay_c, dt_s);
        pipes.suction_line.carry(gas_kg_s, suction_c, bay_c, dt_s);
        pipes.outside = around.outside;
    }

    /// The gas carries the compressor's work, less what its body loses to the engine bay.
    fn discharge_c(&self, suction: &Suction, bay_c: f64) -> f64 {
        let body_w = BODY_W_K * (self.pipes.discharge_line.celsius - bay_c);
        let j_kg = (suction.discharge_w - body_w) / suction.drawn.kg_s.max(FLUSHING_KG_S);
        superheated_c(self.high.saturation(), j_kg).min(HOTTEST_GAS_C)
    }
}
