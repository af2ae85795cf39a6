//! Air in the circuit. It does not condense, so it adds its own pressure to the refrigerant's.
//!
//! A circuit holds a few grams at most, whose heat is left out of the books.

use crate::air::ATMOSPHERE_PA;
use crate::math::{blend, follow, ramp};

/// The textbook case of the fault: a circuit that was charged without being evacuated.
const FAULT_PA: f64 = ATMOSPHERE_PA;
/// How its pressure grows when all of it is in the condenser, which is smaller than the circuit and hotter.
const GATHERED_GROWTH: f64 = 2.9;
const GATHERING_LAG_S: f64 = 15.0;
/// The Altima's symptom table has the high side drop at once when the compressor stops.
const SPREADING_LAG_S: f64 = 0.4;
/// With less than this share of the charge as liquid before the expansion valve, air passes it and circulates.
const TRAPPING_LIQUID: f64 = 0.1;
const VACUUM_PUMP_LAG_S: f64 = 20.0;

/// Amounts are the pressure that the air has when it is spread through the circuit.
#[derive(Debug, Clone, Default)]
pub(super) struct TrappedAir {
    own_pa: f64,
    /// What the fault put in, and takes out when it clears.
    injected_pa: f64,
    severity: f64,
    /// 1 when the flow has swept all of it into the condenser.
    gathered: f64,
}

impl TrappedAir {
    pub(super) fn spread_pa(&self) -> f64 {
        self.own_pa + self.injected_pa
    }

    /// Its partial pressure on the high side and on the low.
    pub(super) fn sides_pa(&self) -> [f64; 2] {
        [GATHERED_GROWTH, 0.0].map(|growth| self.spread_pa() * blend(1.0, growth, self.gathered))
    }

    pub(super) fn apply_fault(&mut self, severity: f64) {
        if severity > self.severity {
            self.injected_pa += FAULT_PA * (severity - self.severity);
        } else if severity < self.severity {
            self.injected_pa *= severity / self.severity;
        }
        self.severity = severity;
    }

    pub(super) fn keep(&mut self) {
        (self.own_pa, self.injected_pa) = (self.spread_pa(), 0.0);
    }

    /// The circuit stands open.
    pub(super) fn fill(&mut self) {
        (self.own_pa, self.injected_pa, self.gathered) = (ATMOSPHERE_PA, 0.0, 0.0);
    }

    /// Lets air in, or out if `pa` is negative.
    pub(super) fn admit(&mut self, pa: f64) {
        if pa >= 0.0 {
            self.own_pa += pa;
        } else {
            let left = (1.0 + pa / self.spread_pa()).max(0.0);
            self.own_pa *= left;
            self.injected_pa *= left;
        }
    }

    pub(super) fn pump_out(&mut self, dt_s: f64) {
        follow(&mut self.own_pa, 0.0, VACUUM_PUMP_LAG_S, dt_s);
        follow(&mut self.injected_pa, 0.0, VACUUM_PUMP_LAG_S, dt_s);
    }

    /// `liquid` is that on the high side, against the specified charge.
    pub(super) fn drift(&mut self, is_pumped: bool, liquid: f64, dt_s: f64) {
        if is_pumped {
            follow(&mut self.gathered, ramp(liquid, 0.0, TRAPPING_LIQUID), GATHERING_LAG_S, dt_s);
        } else {
            follow(&mut self.gathered, 0.0, SPREADING_LAG_S, dt_s);
        }
    }
}
