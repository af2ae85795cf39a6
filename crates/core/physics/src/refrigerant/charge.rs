//! Refrigerant that is put in or taken out: by the service cart, an opened joint, a fault or by hand.

use super::Circuit;
use super::r134a::Saturation;
use crate::surroundings::Surroundings;
use crate::{Balance, Cart};

// The textbook case of each fault.
const LOW_CHARGE_MISSING: f64 = 0.65;
const OVERCHARGE_EXTRA: f64 = 0.6;

/// The lag with which the cart empties the circuit.
const DRAWING_LAG_S: f64 = 45.0;
/// The vapour that recovery leaves behind.
const UNRECOVERED_KG: f64 = 0.8e-3;

/// A fault that scales the charge, and scales it back when it clears.
#[derive(Debug, Clone)]
pub(super) struct ChargeFault {
    /// The share of the charge that it adds at severity 1.
    extra: f64,
    severity: f64,
    /// What clearing it would divide the charge by.
    factor: f64,
}

impl ChargeFault {
    pub(super) const BOTH: [Self; 2] = [Self::adding(-LOW_CHARGE_MISSING), Self::adding(OVERCHARGE_EXTRA)];

    const fn adding(extra: f64) -> Self {
        Self { extra, severity: 0.0, factor: 1.0 }
    }

    /// Returns what this severity, if it is new, multiplies the charge by.
    fn change_to(&mut self, severity: f64) -> f64 {
        if severity == self.severity {
            return 1.0;
        }
        let before = self.factor;
        (self.severity, self.factor) = (severity, 1.0 + self.extra * severity);
        self.factor / before
    }
}

impl Circuit {
    pub(super) fn apply_charge_faults(&mut self, around: &mut Surroundings) {
        let faults = &around.inputs.faults;
        let [low_charge, overcharge] = &mut self.charge_faults;
        let factor = low_charge.change_to(faults.low_charge) * overcharge.change_to(faults.overcharge);
        if factor != 1.0 {
            self.book_charge_pct(self.charge_pct() * factor, around.balance);
        }
    }

    pub(crate) fn keep_charge(&mut self) {
        for fault in &mut self.charge_faults {
            fault.factor = 1.0;
        }
    }

    pub(crate) fn keep_air(&mut self) {
        self.air.keep();
    }

    /// The refrigerant escapes, and air takes its place.
    pub(crate) fn open(&mut self, balance: &mut Balance) {
        self.vented_kg += self.kg();
        self.book_charge_pct(0.0, balance);
        self.air.fill();
    }

    pub(super) fn run_cart(&mut self, around: &mut Surroundings) {
        match around.inputs.cart {
            Cart::Off => {}
            Cart::Recover => {
                self.draw_down_to(UNRECOVERED_KG, around);
            }
            Cart::Evacuate => {
                // A vacuum pump exhausts into the workshop.
                self.vented_kg += self.draw_down_to(0.0, around);
                self.air.pump_out(around.dt_s);
            }
            Cart::Charge { g_per_s } => {
                // Liquid from a cylinder that stands beside the car, into the high side.
                let kg = g_per_s / 1000.0 * around.dt_s;
                let joules = kg * Saturation::at(around.inputs.ambient_c).liquid_j_kg;
                self.high.receive(kg, joules);
                around.balance.take_in(kg, joules);
            }
        }
    }

    /// Draws liquid and vapour alike from both sides, and returns how much.
    fn draw_down_to(&mut self, left_kg: f64, around: &mut Surroundings) -> f64 {
        let before_kg = self.kg();
        if before_kg <= left_kg {
            return 0.0;
        }
        let share = (1.0 - left_kg / before_kg) * around.dt_s / DRAWING_LAG_S;
        for side in [&mut self.high, &mut self.low] {
            let (kg, joules) = (share * side.kg(), share * side.refrigerant_j());
            side.receive(-kg, -joules);
            around.balance.take_in(-kg, -joules);
        }
        share * before_kg
    }

    fn book_charge_pct(&mut self, pct: f64, balance: &mut Balance) {
        let (kg, joules) = (self.kg(), self.stored_j());
        self.set_charge_pct(pct);
        balance.take_in(self.kg() - kg, self.stored_j() - joules);
    }

    pub(super) fn charge_pct(&self) -> f64 {
        100.0 * self.kg() / self.specified_kg()
    }

    /// Refrigerant goes in on the high side, and comes out of both.
    pub(crate) fn set_charge_pct(&mut self, pct: f64) {
        let kg = self.specified_kg() * pct / 100.0;
        if kg < self.kg() {
            self.low.set_kg(self.low.kg() * kg / self.kg());
        }
        self.high.set_kg((kg - self.low.kg()).max(0.0));
    }
}
