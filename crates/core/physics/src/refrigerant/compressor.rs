//! The clutch, the compressor, its stroke control and the suction line.

use super::r134a::{isentropic_j_m3, suction_kg_m3};
use crate::Quantity;
use crate::air::ATMOSPHERE_PA;
use crate::math::{follow, ramp, square};
use crate::parameters::{self, CompressorKind};
use crate::surroundings::Surroundings;

/// Bearings, seals and pistons.
const FRICTION_NM: f64 = 1.2;
/// Past this shaft speed the reed valves choke, and more speed draws little more gas.
const CHOKING_RPM: f64 = 2100.0;
/// The rise in pressure at which half of the gas is lost, to blow-by and to the heat of the cylinders.
const HALF_LOST_PA: f64 = 4.0e6;
/// Velocity heads lost between the evaporator and the service port.
const SUCTION_LINE_HEADS: f64 = 12.0;
/// Across these discharge pressures the torque becomes more than the belt can carry.
const BELT_SLIPS_PA: [f64; 2] = [4.2e6, 5.0e6];
/// The share of the gas that leaks back in a worn compressor.
const WORN_LEAK: f64 = 0.7;

/// The swash plate's stop. Asked for less, the wide-open control valve returns the surplus through the crankcase.
const LEAST_STROKE: f64 = 0.05;
/// The least that it then delivers, against full stroke.
const LEAST_DELIVERY: f64 = 0.003;
/// Where its spring leaves the swash plate.
const RESTING_STROKE: f64 = 0.3;
const RESTING_LAG_S: f64 = 3.0;
/// Relative change of stroke each second, for a relative error in suction pressure.
const STROKE_GAIN_PER_S: f64 = 3.0;
/// Relative change of stroke for a relative change in evaporator pressure. Without it a dry low side hunts.
const STROKE_DAMPING: f64 = 3.0;
/// The most change in that pressure that one step answers.
const MOST_RISE: f64 = 0.3;
/// Across these fin temperatures the stroke that the control valve allows grows from its least to full.
const FLOOR_C: [f64; 2] = [3.5, 5.3];
/// Across these dry shares the evaporator counts as starved.
const STARVED: [f64; 2] = [0.4, 0.8];
/// The valve gives way only to fins warmer than this, and only near full duty.
const WARM_FINS_C: [f64; 2] = [5.3, 8.0];
const FULL_DRIVE: [f64; 2] = [0.9, 1.0];
/// The share of its suction pressure that it then gives up.
const GIVEN_UP: f64 = 0.95;
const GIVING_WAY_LAG_S: f64 = 30.0;
/// How much higher the ECV holds the suction pressure at half duty.
const HALF_DUTY_PA: f64 = 0.08e6;

/// What the compressor has on either side.
pub(super) struct Load {
    pub(super) engine_rpm: f64,
    pub(super) evaporator_pa: f64,
    pub(super) suction_c: f64,
    pub(super) discharge_pa: f64,
    /// Liquid that comes with each kilogram of gas.
    pub(super) liquid_kg_kg: f64,
    /// The share of the evaporator that has no liquid in it.
    pub(super) dry_share: f64,
    pub(super) fins_c: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Compressor {
    spec: parameters::Compressor,
    /// What the control valve asks for, which may be less than the least stroke.
    stroke: f64,
    /// 1 when the control valve has given up its suction pressure to a starved evaporator.
    giving_way: f64,
    last_evaporator_pa: Option<f64>,
    shaft_rpm: f64,
    pub(super) engaged: bool,
    pub(super) slipping: bool,
    /// Pressure at the service port, against that in the evaporator.
    pub(super) port_share: f64,
    pub(super) shaft_w: f64,
}

impl Compressor {
    pub(super) fn new(spec: &parameters::Compressor) -> Self {
        let stroke = if spec.kind == CompressorKind::Fixed { 1.0 } else { RESTING_STROKE };
        Self {
            spec: spec.clone(),
            stroke,
            giving_way: 0.0,
            last_evaporator_pa: None,
            shaft_rpm: 0.0,
            engaged: false,
            slipping: false,
            port_share: 1.0,
            shaft_w: 0.0,
        }
    }

    pub(super) fn is_turning(&self) -> bool {
        self.shaft_rpm > 0.0
    }

    pub(super) fn stroke_pct(&self) -> f64 {
        if self.is_turning() { 100.0 * self.stroke.max(LEAST_STROKE) } else { 0.0 }
    }

    /// Returns the gas pumped, in kg/s.
    pub(super) fn step(&mut self, load: &Load, around: &Surroundings) -> f64 {
        let (faults, forced) = (&around.inputs.faults, around.forced);
        let grip = if around.inputs.clutch_powered { 1.0 - faults.clutch_failed } else { 0.0 };
        let grip = forced[Quantity::Clutch].unwrap_or(grip);
        let belt_grip = 1.0 - ramp(load.discharge_pa, BELT_SLIPS_PA[0], BELT_SLIPS_PA[1]);
        self.engaged = grip > 0.0;
        self.slipping = self.engaged && grip < 1.0 && load.engine_rpm > 0.0;
        self.shaft_rpm = load.engine_rpm * self.spec.pulley_ratio * grip * belt_grip;

        let mut gas_kg_s = 0.0;
        let (stroke_before, port_pa) = (self.stroke, self.port_share * load.evaporator_pa);
        (self.port_share, self.shaft_w) = (1.0, 0.0);
        if self.is_turning() {
            self.regulate(port_pa, load, around);
            gas_kg_s = self.pump(0.5 * (stroke_before + self.stroke), load, around);
        } else if self.spec.kind != CompressorKind::Fixed {
            follow(&mut self.stroke, RESTING_STROKE, RESTING_LAG_S, around.dt_s);
        }
        self.last_evaporator_pa = Some(load.evaporator_pa);
        if let Some(kw) = forced[Quantity::CompressorKw] {
            self.shaft_w = 1000.0 * kw;
        }
        gas_kg_s
    }

    fn pump(&mut self, stroke: f64, load: &Load, around: &Surroundings) -> f64 {
        let spec = &self.spec;
        let turns_per_s = self.shaft_rpm / 60.0;
        let filled = 1.0 / (1.0 + square(self.shaft_rpm / CHOKING_RPM)).sqrt();
        let swept_m3_s = 1e-6 * spec.displacement_cm3 * stroke.max(LEAST_STROKE) * turns_per_s * filled;
        let rise_pa = (load.discharge_pa - load.evaporator_pa).max(0.0);
        let kept = (stroke / LEAST_STROKE).min(1.0)
            * (1.0 - WORN_LEAK * around.inputs.faults.compressor_worn)
            / (1.0 + square(rise_pa / HALF_LOST_PA));
        // Gas left in the clearance volume expands again, and keeps fresh gas out.
        let drawn_m3_s = |port_pa: f64| {
            let excess_ratio = (load.discharge_pa / port_pa - 1.0).max(0.0);
            swept_m3_s * (1.0 - spec.clearance_pct / 100.0 * excess_ratio).max(0.0)
        };
        // Isothermal flow along the line. Flow and pressure set each other, and two rounds settle them.
        let bore_m2 = std::f64::consts::FRAC_PI_4 * square(1e-3 * spec.suction_bore_mm);
        let kg_m3_pa = suction_kg_m3(load.evaporator_pa, load.suction_c) / load.evaporator_pa;
        let heads = SUCTION_LINE_HEADS * (1.0 + load.liquid_kg_kg);
        let port_share =
            |drawn_m3_s: f64| 1.0 / (1.0 + heads * kg_m3_pa * square(kept * drawn_m3_s / bore_m2)).sqrt();
        if around.forced[Quantity::LowSideMpa].is_none() {
            let first = port_share(drawn_m3_s(load.evaporator_pa));
            self.port_share = 0.5 * (first + port_share(drawn_m3_s(first * load.evaporator_pa)));
        }
        let port_pa = self.port_share * load.evaporator_pa;
        let drawn_m3_s = drawn_m3_s(port_pa);

        let ideal_w = drawn_m3_s * isentropic_j_m3(port_pa, load.discharge_pa) * (1.0 + load.liquid_kg_kg);
        self.shaft_w =
            ideal_w * 100.0 / spec.efficiency_pct + FRICTION_NM * std::f64::consts::TAU * turns_per_s;

        kept * drawn_m3_s * suction_kg_m3(port_pa, load.suction_c)
    }

    /// Tilts the swash plate until the suction pressure is the one that the control valve asks for.
    fn regulate(&mut self, port_pa: f64, load: &Load, around: &Surroundings) {
        let drive = match self.spec.kind {
            CompressorKind::Fixed => return,
            CompressorKind::Ecv => (around.inputs.ecv_duty_pct / 100.0).max(0.01),
            CompressorKind::SelfRegulating => 1.0,
        };
        // A valve that held one pressure whatever happened would ice the fins under a light load, and hide
        // a starved evaporator behind a normal low side. Workshop charts show neither, so this one gives way.
        let starved = ramp(load.dry_share, STARVED[0], STARVED[1])
            * ramp(load.fins_c, WARM_FINS_C[0], WARM_FINS_C[1])
            * ramp(drive, FULL_DRIVE[0], FULL_DRIVE[1]);
        follow(&mut self.giving_way, starved, GIVING_WAY_LAG_S, around.dt_s);
        let allowed = square(ramp(load.fins_c, FLOOR_C[0], FLOOR_C[1]));
        let wanted_pa = (ATMOSPHERE_PA + 1e6 * self.spec.held_suction_mpa)
            * (1.0 - GIVEN_UP * self.giving_way)
            + HALF_DUTY_PA * (1.0 / drive - 1.0);
        let rise = self
            .last_evaporator_pa
            .map_or(0.0, |last_pa| 2.0 * (load.evaporator_pa - last_pa) / (load.evaporator_pa + last_pa));
        let change = (STROKE_GAIN_PER_S * (port_pa / wanted_pa - 1.0)).clamp(-1.0, 1.0) * around.dt_s
            + STROKE_DAMPING * rise.clamp(-MOST_RISE, MOST_RISE);
        self.stroke = (self.stroke * (2.0 + change) / (2.0 - change)).min(allowed).max(LEAST_DELIVERY);
    }
}
