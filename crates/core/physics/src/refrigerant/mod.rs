//! The R-134a loop: a high side and a low side, joined by the compressor and the expansion valve.

mod charge;
mod compressor;
mod condenser;
mod flows;
mod leaks;
mod openings;
mod pipes;
mod r134a;
mod suction;
mod trapped_air;
mod vessel;

use self::charge::ChargeFault;
use self::compressor::Compressor;
use self::condenser::Condenser;
use self::pipes::Pipes;
use self::r134a::{Saturation, boiling_c};
use self::trapped_air::TrappedAir;
use self::vessel::Vessel;
use crate::air::ATMOSPHERE_PA;
use crate::evaporator::Evaporator;
use crate::front_end::FrontEnd;
use crate::math::follow;
use crate::parameters::{self, Parameters, ReliefValve};
use crate::readings::Overrides;
use crate::surroundings::Surroundings;
use crate::{Cart, Quantity, Readings};

// The circuit is sized for its charge, so these are for each kilogram of that.
const HIGH_SIDE_M3_KG: f64 = 1.6e-3;
const LOW_SIDE_M3_KG: f64 = 2.6e-3;
/// How the charge of a parked car lies, on the high side and the low.
const PARKED_SHARES: [f64; 2] = [0.65, 0.35];
/// The evaporator's tubes and the suction line.
const LOW_SIDE_METAL_J_K: f64 = 1300.0;
/// The lag with which oil seals a turning compressor, and drains from one that stands.
const OIL_LAG_S: f64 = 15.0;
/// The deepest vacuum that a gauge shows: -0.1 MPa.
const VACUUM_PA: f64 = 1400.0;

/// The temperature at which R-134a boils under this gauge pressure.
pub fn saturation_c(gauge_mpa: f64) -> f64 {
    boiling_c(absolute_pa(gauge_mpa))
}

/// The gauge pressure under which R-134a boils at this temperature.
pub fn saturation_mpa(celsius: f64) -> f64 {
    gauge_mpa(Saturation::at(celsius).pa)
}

#[derive(Debug, Clone)]
pub(crate) struct Circuit {
    spec: parameters::Circuit,
    boiling_w_k: f64,
    relief_valve: Option<ReliefValve>,
    compressor: Compressor,
    condenser: Condenser,
    high: Vessel,
    low: Vessel,
    air: TrappedAir,
    pipes: Pipes,
    /// A low charge, and an overcharge.
    charge_faults: [ChargeFault; 2],
    /// 1 while oil seals the compressor, and 0 once it has drained.
    oil_seal: f64,
    superheat_k: f64,
    venting: bool,
    leak_kg_s: f64,
    /// All the refrigerant that has reached the atmosphere.
    vented_kg: f64,
    compressor_j: f64,
}

impl Circuit {
    pub(crate) fn soaked(parameters: &Parameters, celsius: f64) -> Self {
        let kg = parameters.circuit.charge_g / 1000.0;
        let condenser_j_k = 1000.0 * parameters.condenser.heat_capacity_kj_k;
        Self {
            spec: parameters.circuit.clone(),
            boiling_w_k: parameters.evaporator.refrigerant_side_w_k,
            relief_valve: parameters.relief_valve.clone(),
            compressor: Compressor::new(&parameters.compressor),
            condenser: Condenser::new(&parameters.condenser),
            high: Vessel::new(HIGH_SIDE_M3_KG * kg, condenser_j_k, PARKED_SHARES[0] * kg, celsius),
            low: Vessel::new(LOW_SIDE_M3_KG * kg, LOW_SIDE_METAL_J_K, PARKED_SHARES[1] * kg, celsius),
            air: TrappedAir::default(),
            pipes: Pipes::soaked(celsius),
            charge_faults: ChargeFault::BOTH,
            oil_seal: 0.0,
            superheat_k: 0.0,
            venting: false,
            leak_kg_s: 0.0,
            vented_kg: 0.0,
            compressor_j: 0.0,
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
        // A fault that comes and goes must not refill the circuit under the cart's hoses.
        if matches!(around.inputs.cart, Cart::Off) {
            self.apply_charge_faults(around);
            self.air.apply_fault(around.inputs.faults.air_in_circuit);
        }
        self.run_cart(around);
        self.circulate(engine_rpm, evaporator, front, around);

        let is_turning = self.compressor.is_turning();
        self.air.drift(is_turning, self.high_side_liquid(), around.dt_s);
        follow(&mut self.oil_seal, f64::from(is_turning), OIL_LAG_S, around.dt_s);
        self.compressor_j += self.compressor.shaft_w * around.dt_s;
    }

    /// Works out every flow of refrigerant and heat, and then gives each side its sum.
    fn circulate(
        &mut self,
        engine_rpm: f64,
        evaporator: &mut Evaporator,
        front: &mut FrontEnd,
        around: &mut Surroundings,
    ) {
        let (dt_s, own_pa) = (around.dt_s, self.own_pressures_pa());
        let pressures_pa = with_forced(own_pa, around.forced);
        let drop_pa = flows::drop_pa(pressures_pa, own_pa);
        let liquid = self.high_side_liquid();

        let suction = self.draw(engine_rpm, pressures_pa, evaporator, front.bay_c(), around);
        let amounts = [liquid, self.kg() / self.specified_kg()];
        let condensing_w = self.condenser.cool(self.high.celsius(), amounts, &self.air, front, around);
        let expansion = self.expand(drop_pa.max(0.0), liquid, front.inlet_c(), around);
        let returned = [expansion.stream, self.equalising(drop_pa, dt_s)];
        let [high_lost, low_lost] = self.lose(pressures_pa, own_pa, around);
        self.warm_pipes(&suction, &expansion, pressures_pa, front.bay_c(), around);

        let returned_w = returned[0].watts() + returned[1].watts();
        let pumped_kg_s = suction.drawn.kg_s - returned[0].kg_s - returned[1].kg_s;
        let high_w = suction.discharge_w - returned_w - condensing_w - high_lost.watts();
        let low_w = returned_w + suction.low_side_w - suction.drawn.watts() - low_lost.watts();
        self.high.receive((pumped_kg_s - high_lost.kg_s) * dt_s, high_w * dt_s);
        self.low.receive((-pumped_kg_s - low_lost.kg_s) * dt_s, low_w * dt_s);
        evaporator.give_up(suction.evaporator_w * dt_s);
    }

    /// Absolute pressure of refrigerant and air together, in the condenser and in the evaporator.
    fn own_pressures_pa(&self) -> [f64; 2] {
        let [high_air_pa, low_air_pa] = self.air.sides_pa();
        [self.high.pa() + high_air_pa, self.low.pa() + low_air_pa].map(|pa| pa.max(VACUUM_PA))
    }

    /// Liquid on the high side, against the specified charge.
    fn high_side_liquid(&self) -> f64 {
        self.high.liquid_kg() / self.specified_kg()
    }

    fn specified_kg(&self) -> f64 {
        self.spec.charge_g / 1000.0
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

    /// Heats or chills the high side to the temperature that gives this pressure.
    pub(crate) fn set_high_side_mpa(&mut self, mpa: f64) {
        self.high.set_celsius(boiling_c(absolute_pa(mpa) - self.air.sides_pa()[0]));
    }

    pub(crate) fn set_low_side_mpa(&mut self, mpa: f64) {
        self.low.set_celsius(boiling_c(absolute_pa(mpa) - self.air.sides_pa()[1]));
    }

    pub(crate) fn read(&self, forced: &Overrides, readings: &mut Readings) {
        let [high_pa, low_pa] = with_forced(self.own_pressures_pa(), forced);
        readings.high_side_mpa = gauge_mpa(high_pa);
        readings.low_side_mpa = gauge_mpa(low_pa * self.compressor.port_share);
        readings.air_mpa = self.air.sides_pa()[0] / 1e6;
        readings.clutch = self.compressor.engaged;
        readings.clutch_slipping = self.compressor.slipping;
        readings.stroke_pct = self.compressor.stroke_pct();
        readings.compressor_kw = self.compressor.shaft_w / 1000.0;
        readings.compressor_wh = self.compressor_j / 3600.0;
        readings.charge_pct = self.charge_pct();
        readings.charge_g = 1000.0 * self.kg();
        readings.relief_valve_open = self.venting;
        readings.leak_g_per_s = 1000.0 * self.leak_kg_s;
        readings.vented_g = 1000.0 * self.vented_kg;
        readings.superheat_k = self.superheat_k;
        self.pipes.read(self.high.boiling_c(high_pa), readings);
    }
}

fn with_forced([high_pa, low_pa]: [f64; 2], forced: &Overrides) -> [f64; 2] {
    [
        forced[Quantity::HighSideMpa].map_or(high_pa, absolute_pa),
        forced[Quantity::LowSideMpa].map_or(low_pa, absolute_pa),
    ]
}

fn absolute_pa(gauge_mpa: f64) -> f64 {
    (ATMOSPHERE_PA + 1e6 * gauge_mpa).max(VACUUM_PA)
}

fn gauge_mpa(absolute_pa: f64) -> f64 {
    (absolute_pa.max(VACUUM_PA) - ATMOSPHERE_PA) / 1e6
}
