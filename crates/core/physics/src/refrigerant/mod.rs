//! The R-134a loop: a high side and a low side, joined by the compressor and the expansion valve.

mod compressor;
mod flows;
mod openings;
mod r134a;
mod vessel;

use self::compressor::{Compressor, Load};
use self::flows::Stream;
use self::r134a::{GAS_J_KG_K, boiling_c};
use self::vessel::{VACUUM_PA, Vessel};
use crate::air::{AIR_J_KG_K, ATMOSPHERE_PA, Fins};
use crate::evaporator::Evaporator;
use crate::front_end::{FrontEnd, RATED_AIR_KG_S};
use crate::math::{blend, follow, ramp};
use crate::parameters::{self, Parameters, ReliefValve};
use crate::readings::Overrides;
use crate::surroundings::Surroundings;
use crate::{Quantity, Readings};

// The circuit is sized for its charge, so these are for each kilogram of that.
const HIGH_SIDE_M3_KG: f64 = 1.6e-3;
const LOW_SIDE_M3_KG: f64 = 2.6e-3;
/// The liquid that wets the whole evaporator.
const EVAPORATOR_HOLDS: f64 = 0.27;
/// Across these amounts, liquid backs up from the tank until it fills the condenser.
const CONDENSER_FLOODS: [f64; 2] = [0.74, 1.7];

/// What a flooded condenser loses of its surface.
const FLOODED_LOSS: f64 = 0.9;
/// How the charge of a parked car lies, on the high side and the low.
const PARKED_SHARES: [f64; 2] = [0.65, 0.35];
/// The lag with which trapped air gathers in the condenser, or spreads from it.
const CIRCULATION_LAG_S: f64 = 15.0;

/// The evaporator's tubes and the suction line.
const LOW_SIDE_METAL_J_K: f64 = 600.0;
/// What a dry tube conducts, against a wet one.
const DRY_TUBE: f64 = 0.05;
/// How far the gas comes towards the warm face's temperature, for each share of the evaporator that is dry.
const SUPERHEATING_PER_DRY_SHARE: f64 = 1.5;
/// Across these fills, the evaporator goes from spilling no liquid to as much as there is gas.
const EVAPORATOR_SPILLS: [f64; 2] = [1.0, 2.0];
/// The spilled liquid, for each kilogram of gas, that wets the whole suction line.
const WETS_THE_LINE_KG_KG: f64 = 0.3;
/// How far dry gas comes towards the engine bay's temperature on its way to the compressor.
const SUCTION_LINE_WARMING: f64 = 0.1;
/// The suction line and the compressor's body, once liquid boils in them.
const WET_LINE_W_K_PER_KG_S: f64 = 1900.0;

// The textbook case of each fault.
const LOW_CHARGE_MISSING: f64 = 0.65;
const OVERCHARGE_EXTRA: f64 = 0.6;
const TRAPPED_AIR_PA: f64 = 0.45e6;
/// The share of the condenser that trapped air blankets.
const AIR_BLANKET: f64 = 0.25;
/// The share of the condenser that dirt covers.
const DIRT_COVER: f64 = 0.55;

#[derive(Debug, Clone)]
pub(crate) struct Circuit {
    spec: parameters::Circuit,
    condenser: Fins,
    boiling_w_k: f64,
    relief_valve: Option<ReliefValve>,
    compressor: Compressor,
    high: Vessel,
    low: Vessel,
    /// What the charge faults have multiplied the charge by.
    charge_factor: f64,
    /// The pressure of trapped air, were it all on the high side.
    air_pa: f64,
    /// 1 while refrigerant circulates. As it falls to 0, trapped air spreads from the condenser, and the
    /// oil that seals the compressor drains.
    circulating: f64,
    superheat_k: f64,
    venting: bool,
}

/// What leaves the evaporator.
struct Outlet {
    /// The share of the evaporator that is wet.
    wet: f64,
    gas_c: f64,
    /// The liquid that goes with each kilogram of gas.
    spill_kg_kg: f64,
}

/// What the compressor takes from the low side, and the heat that goes with it.
struct Suction {
    drawn: Stream,
    /// From the evaporator, into the gas.
    superheating_w: f64,
    /// From the engine bay, into spilled liquid.
    wet_line_w: f64,
    /// All that reaches the high side.
    discharge_w: f64,
}

impl Circuit {
    pub(crate) fn soaked(parameters: &Parameters, celsius: f64) -> Self {
        let kg = parameters.circuit.charge_g / 1000.0;
        let condenser_j_k = 1000.0 * parameters.condenser.heat_capacity_kj_k;
        Self {
            spec: parameters.circuit.clone(),
            condenser: Fins::new(parameters.condenser.air_side_w_k, RATED_AIR_KG_S),
            boiling_w_k: parameters.evaporator.refrigerant_side_w_k,
            relief_valve: parameters.relief_valve.clone(),
            compressor: Compressor::new(&parameters.compressor),
            high: Vessel::new(HIGH_SIDE_M3_KG * kg, condenser_j_k, PARKED_SHARES[0] * kg, celsius),
            low: Vessel::new(LOW_SIDE_M3_KG * kg, LOW_SIDE_METAL_J_K, PARKED_SHARES[1] * kg, celsius),
            charge_factor: 1.0,
            air_pa: 0.0,
            circulating: 0.0,
            superheat_k: 0.0,
            venting: false,
        }
    }

    /// Draws heat from `evaporator` and gives it to the air of `front`.
    pub(crate) fn step(
        &mut self,
        engine_rpm: f64,
        evaporator: &mut Evaporator,
        front: &mut FrontEnd,
        around: &mut Surroundings,
    ) {
        self.apply_charge_faults(around);
        let (dt_s, [high_pa, low_pa]) = (around.dt_s, self.pressures_pa(around.forced));
        let outlet = self.evaporate(evaporator, low_pa);
        let boiling_w_k = self.boiling_w_k * blend(DRY_TUBE, 1.0, outlet.wet);
        let boiling_w = boiling_w_k * (evaporator.fins_c() - self.low.celsius());
        let load = Load {
            engine_rpm,
            evaporator_pa: low_pa,
            suction_c: blend(outlet.gas_c, front.bay_c(), SUCTION_LINE_WARMING),
            discharge_pa: high_pa,
            liquid_kg_kg: outlet.spill_kg_kg,
            dry_share: 1.0 - outlet.wet,
            fins_c: evaporator.fins_c(),
        };
        let Suction { drawn, superheating_w, wet_line_w, discharge_w } =
            self.compress(&load, outlet.gas_c, front.bay_c(), around);

        let condensing_w = self.condensing_w(front, around);
        let drop_pa = self.drop_pa(high_pa, low_pa);
        let expanded = self.expansion(drop_pa.max(0.0), front.inlet_c(), around);
        let equalising = self.equalising(drop_pa, dt_s);
        let returned_w = expanded.watts() + equalising.watts();
        let lost = self.losses(high_pa, around);
        let moved_kg = (drawn.kg_s - expanded.kg_s - equalising.kg_s) * dt_s;
        self.high.receive(
            moved_kg - lost.kg_s * dt_s,
            (discharge_w - returned_w - condensing_w - lost.watts()) * dt_s,
        );
        self.low.receive(-moved_kg, (returned_w - drawn.watts() + boiling_w + wet_line_w) * dt_s);
        evaporator.give_up((boiling_w + superheating_w) * dt_s);
        front.warm_by(condensing_w);
        follow(&mut self.circulating, f64::from(self.compressor.is_turning()), CIRCULATION_LAG_S, dt_s);
    }

    /// The last, dry part of the evaporator superheats the gas, and an overfull one spills liquid.
    fn evaporate(&mut self, evaporator: &Evaporator, low_pa: f64) -> Outlet {
        let fill = self.low.liquid_kg() / (EVAPORATOR_HOLDS * self.specified_kg());
        let (wet, low_c) = (fill.min(1.0), self.low.celsius());
        let warming = (SUPERHEATING_PER_DRY_SHARE * (1.0 - wet)).min(1.0);
        let gas_c = blend(low_c, evaporator.warm_face_c().max(low_c), warming);
        let dew_c = if fill > 0.0 { low_c } else { boiling_c(low_pa).min(low_c) };
        self.superheat_k = gas_c - dew_c;
        Outlet { wet, gas_c, spill_kg_kg: ramp(fill, EVAPORATOR_SPILLS[0], EVAPORATOR_SPILLS[1]) }
    }

    fn compress(&mut self, load: &Load, gas_c: f64, bay_c: f64, around: &mut Surroundings) -> Suction {
        let (spill, low_c) = (load.liquid_kg_kg, self.low.celsius());
        // Where trapped air makes up part of the pressure, it makes up that part of the gas.
        let purity = (self.low.pa() / load.evaporator_pa).min(1.0);
        let drawn_kg_s = self.compressor.step(load, around) * purity * (1.0 + spill);
        let saturation = self.low.saturation();
        let drawn = Stream {
            kg_s: self.low.available_kg_s(drawn_kg_s, around.dt_s),
            j_kg: blend(saturation.vapour_j_kg, saturation.liquid_j_kg, spill / (1.0 + spill)),
        };
        let gas_kg_s = drawn.kg_s / (1.0 + spill);
        let superheating_w = gas_kg_s * GAS_J_KG_K * (gas_c - low_c);
        let dry_line_w = around.boundary_w(gas_kg_s * GAS_J_KG_K * (load.suction_c - gas_c));
        let wet_line_w_k = WET_LINE_W_K_PER_KG_S * gas_kg_s * ramp(spill, 0.0, WETS_THE_LINE_KG_KG);
        let wet_line_w = around.boundary_w(wet_line_w_k * (bay_c - low_c));
        let discharge_w =
            drawn.watts() + superheating_w + dry_line_w + around.boundary_w(self.compressor.shaft_w);
        Suction { drawn, superheating_w, wet_line_w, discharge_w }
    }

    fn apply_charge_faults(&mut self, around: &mut Surroundings) {
        let faults = &around.inputs.faults;
        let factor =
            (1.0 - LOW_CHARGE_MISSING * faults.low_charge) * (1.0 + OVERCHARGE_EXTRA * faults.overcharge);
        if factor != self.charge_factor {
            let (kg, joules) = (self.kg(), self.stored_j());
            self.set_charge_pct(self.charge_pct() * factor / self.charge_factor);
            self.charge_factor = factor;
            around.balance.refrigerant_lost_kg += kg - self.kg();
            around.balance.gain(self.stored_j() - joules);
        }
        // Air leaves with the last of the refrigerant.
        self.air_pa = TRAPPED_AIR_PA * faults.air_in_circuit * ramp(self.charge_pct(), 0.0, 50.0);
    }

    /// Absolute pressure in the condenser and in the evaporator.
    fn pressures_pa(&self, forced: &Overrides) -> [f64; 2] {
        let [high_air_pa, low_air_pa] = self.air_shares_pa();
        [
            forced[Quantity::HighSideMpa].map_or(self.high.pa() + high_air_pa, absolute_pa),
            forced[Quantity::LowSideMpa].map_or(self.low.pa() + low_air_pa, absolute_pa),
        ]
    }

    fn air_shares_pa(&self) -> [f64; 2] {
        let spread_pa = self.air_pa * HIGH_SIDE_M3_KG / (HIGH_SIDE_M3_KG + LOW_SIDE_M3_KG);
        [self.air_pa, 0.0].map(|swept_pa| blend(spread_pa, swept_pa, self.circulating))
    }

    fn condensing_w(&mut self, front: &FrontEnd, around: &mut Surroundings) -> f64 {
        let faults = &around.inputs.faults;
        let flooded = ramp(self.high_side_liquid(), CONDENSER_FLOODS[0], CONDENSER_FLOODS[1]);
        let working = (1.0 - FLOODED_LOSS * flooded)
            * (1.0 - AIR_BLANKET * faults.air_in_circuit)
            * (1.0 - DIRT_COVER * faults.condenser_blocked);
        let air_w_k = front.air_kg_s() * AIR_J_KG_K;
        let w_k = working * air_w_k * self.condenser.effectiveness(front.air_kg_s());
        -around.boundary_w(w_k * (front.inlet_c() - self.high.celsius()))
    }

    /// Liquid on the high side, against the specified charge.
    fn high_side_liquid(&self) -> f64 {
        self.high.liquid_kg() / self.specified_kg()
    }

    fn specified_kg(&self) -> f64 {
        self.spec.charge_g / 1000.0
    }

    fn charge_pct(&self) -> f64 {
        100.0 * self.kg() / self.specified_kg()
    }

    pub(crate) fn kg(&self) -> f64 {
        self.high.kg() + self.low.kg()
    }

    pub(crate) fn stored_j(&self) -> f64 {
        self.high.stored_j() + self.low.stored_j()
    }

    pub(crate) fn high_side_c(&self) -> f64 {
        self.high.celsius()
    }

    pub(crate) fn is_venting(&self) -> bool {
        self.venting
    }

    pub(crate) fn shaft_w(&self) -> f64 {
        self.compressor.shaft_w
    }

    /// Refrigerant goes in on the high side, and comes out of both.
    pub(crate) fn set_charge_pct(&mut self, pct: f64) {
        let kg = self.specified_kg() * pct / 100.0;
        if kg < self.kg() {
            self.low.set_kg(self.low.kg() * kg / self.kg());
        }
        self.high.set_kg((kg - self.low.kg()).max(0.0));
    }

    /// Heats or chills the high side to the temperature that gives this pressure.
    pub(crate) fn set_high_side_mpa(&mut self, mpa: f64) {
        self.high.set_celsius(boiling_c(absolute_pa(mpa) - self.air_shares_pa()[0]));
    }

    pub(crate) fn set_low_side_mpa(&mut self, mpa: f64) {
        self.low.set_celsius(boiling_c(absolute_pa(mpa) - self.air_shares_pa()[1]));
    }

    pub(crate) fn read(&self, forced: &Overrides, readings: &mut Readings) {
        let [high_pa, low_pa] = self.pressures_pa(forced);
        readings.high_side_mpa = gauge_mpa(high_pa);
        readings.low_side_mpa = gauge_mpa(low_pa * self.compressor.port_share);
        readings.clutch = self.compressor.engaged;
        readings.charge_pct = self.charge_pct();
        readings.compressor_kw = self.compressor.shaft_w / 1000.0;
        readings.relief_valve_open = self.venting;
        readings.superheat_k = self.superheat_k;
        readings.stroke_pct = self.compressor.stroke_pct();
    }
}

fn absolute_pa(gauge_mpa: f64) -> f64 {
    (ATMOSPHERE_PA + 1e6 * gauge_mpa).max(VACUUM_PA)
}

fn gauge_mpa(absolute_pa: f64) -> f64 {
    (absolute_pa.max(VACUUM_PA) - ATMOSPHERE_PA) / 1e6
}
