//! The books that show that the model makes and loses nothing.

/// What the car holds, and what has crossed its boundary since it was parked.
///
/// Holdings are worked out from temperatures and masses, and crossings from the flows at the boundary,
/// so the two agree only if every exchange inside is sound. Setting or forcing a quantity is not booked.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Balance {
    /// Heat in the refrigerant loop, evaporator, ducts, cabin and engine, counted from 0 °C.
    pub stored_j: f64,
    /// Energy that came in, less what went out.
    pub gained_j: f64,
    /// Energy that crossed the boundary, in either direction.
    pub turnover_j: f64,
    /// Refrigerant in the loop.
    pub refrigerant_kg: f64,
    /// Refrigerant that leaked, was vented or was taken out, less what was put in.
    pub refrigerant_lost_kg: f64,
}

impl Balance {
    /// Books energy that comes in from outside; negative if it leaves.
    pub(crate) fn gain(&mut self, joules: f64) {
        self.gained_j += joules;
        self.turnover_j += joules.abs();
    }

    /// Books refrigerant that comes in from outside, with its energy; both are negative if it leaves.
    pub(crate) fn take_in(&mut self, kg: f64, joules: f64) {
        self.refrigerant_lost_kg -= kg;
        self.gain(joules);
    }
}
