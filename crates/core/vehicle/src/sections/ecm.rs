//! The ECM's figures, and the two tables that other parts share with it.

use acnet_control::{latch, stage};

section! {
    /// The ECM.
    Ecm {
        /// The refrigerant pressure sensor, and the cuts on it.
        pressure_cut: Option<PressureBand>,
        pressure_cut_at_speed: Option<PressureCutAtSpeed>,
        oil_circulation: Option<EcmOilCirculation>,
        load_cut: LoadCut,
        coolant_fan: CoolantFan,
        /// The A/C's fan demand, where the amp does not send one.
        ac_fan: Option<FanStages>,
        coolant_fail_safe: CoolantFailSafe,
    }
}

impl Ecm {
    /// The high-pressure limit at an engine speed.
    pub fn high_limit_mpa(&self, band: &PressureBand, engine_rpm: f64) -> f64 {
        let at_speed = self.pressure_cut_at_speed.as_ref().filter(|it| engine_rpm >= it.from_rpm);
        at_speed.map_or(band.high_mpa, |it| it.high_mpa)
    }
}

section! {
    /// The high-side gauge pressures between which the compressor may run.
    PressureBand {
        /// The upper limit.
        high_mpa: f64 = 0.5..=4.2,
        /// The lower limit.
        low_mpa: f64 = -0.09..=1.0,
        /// Whether a pressure exactly at a limit is outside.
        cuts_at_limit: bool,
        /// A high cut ends this far below its limit.
        high_hysteresis_mpa: f64 = 0.01..=1.5,
        /// A low cut ends this far above its limit.
        low_hysteresis_mpa: f64 = 0.001..=0.5,
    }
}

impl PressureBand {
    /// Updates whether `mpa` is too high, against `limit_mpa`.
    pub fn latch_high(&self, cut: &mut bool, mpa: f64, limit_mpa: f64) -> bool {
        let outside = mpa > limit_mpa || (self.cuts_at_limit && mpa == limit_mpa);
        latch(cut, outside, mpa <= self.high_cut_ends_mpa(limit_mpa) + ROUNDING_MPA)
    }

    /// Updates whether `mpa` is too low.
    pub fn latch_low(&self, cut: &mut bool, mpa: f64) -> bool {
        let outside = mpa < self.low_mpa || (self.cuts_at_limit && mpa == self.low_mpa);
        latch(cut, outside, mpa >= self.low_cut_ends_mpa() - ROUNDING_MPA)
    }

    pub fn high_cut_ends_mpa(&self, limit_mpa: f64) -> f64 {
        limit_mpa - self.high_hysteresis_mpa
    }

    pub fn low_cut_ends_mpa(&self) -> f64 {
        self.low_mpa + self.low_hysteresis_mpa
    }
}

/// Lets a difference of two decimals reach a third that it equals on paper.
const ROUNDING_MPA: f64 = 1e-9;

section! {
    /// A lower high-pressure limit above idle.
    PressureCutAtSpeed {
        /// It applies at this engine speed and above.
        from_rpm: f64 = 500.0..=8000.0,
        /// The limit.
        high_mpa: f64 = 0.5..=4.2,
    }
}

section! {
    /// The ECM runs the compressor once after a cold start.
    EcmOilCirculation {
        /// Coolant at or below this is cold.
        coolant_c: f64 = -40.0..=130.0,
        /// The length of the run.
        run_s: f64 = 0.5..=60.0,
    }
}

section! {
    /// The cuts that spare the engine.
    LoadCut {
        /// Cut at this pedal travel or more.
        pedal_cut_pct: f64 = 1.0..=100.0,
        /// Released at this or less.
        pedal_release_pct: f64 = 0.0..=100.0,
        /// Cut at this engine speed or more.
        high_cut_rpm: f64 = 1000.0..=10000.0,
        /// Released at this or less.
        high_release_rpm: f64 = 1000.0..=10000.0,
        /// Cut at this engine speed or less.
        low_cut_rpm: f64 = 0.0..=1500.0,
        /// Released at this or more.
        low_release_rpm: f64 = 0.0..=1500.0,
        /// Cut at this coolant temperature or more.
        overheat_cut_c: f64 = 80.0..=145.0,
        /// Released at this or less.
        overheat_release_c: f64 = 80.0..=145.0,
    }
}

section! {
    /// The coolant's demand on the cooling fan.
    CoolantFan {
        /// Up to the low and to the high stage.
        up_c: [f64; 2] = 40.0..=140.0,
        /// Down from them.
        down_c: [f64; 2] = 40.0..=140.0,
        /// Duty at rest and in the two stages.
        duty_pct: [f64; 3] = 0.0..=100.0,
    }
}

section! {
    /// Cooling-fan strength by stages of road speed and refrigerant pressure.
    FanStages {
        /// Up to speed stages 2 and 3.
        speed_up_kph: [f64; 2] = 0.0..=250.0,
        /// Down from them.
        speed_down_kph: [f64; 2] = 0.0..=250.0,
        /// Up to pressure stages 2, 3 and 4.
        pressure_up_mpa: [f64; 3] = 0.0..=4.2,
        /// Down from them.
        pressure_down_mpa: [f64; 3] = 0.0..=4.2,
        /// A row for each speed stage, a column for each pressure stage.
        strength_pct: [[f64; 4]; 3] = 0.0..=100.0,
    }
}

impl FanStages {
    /// Moves the speed and pressure stages (from 0), and gives the strength for them.
    pub fn advance(&self, stages: &mut [usize; 2], speed_kph: f64, pressure_mpa: f64) -> f64 {
        stages[0] = stage(stages[0], speed_kph, &self.speed_up_kph, &self.speed_down_kph);
        stages[1] = stage(stages[1], pressure_mpa, &self.pressure_up_mpa, &self.pressure_down_mpa);
        self.strength_pct[stages[0]][stages[1]]
    }
}

section! {
    /// What stands in for a failed coolant sensor.
    CoolantFailSafe {
        /// At key-on.
        start_c: f64 = -40.0..=110.0,
        /// In the end.
        end_c: f64 = -40.0..=110.0,
        /// The time from one to the other.
        rise_s: f64 = 1.0..=3600.0,
        /// Fan duty meanwhile.
        fan_pct: f64 = 0.0..=100.0,
    }
}
