//! The A/C amp's figures, other than those of automatic control.

use super::{Automatic, ColdStart, Curve, FanStages, PanelFailSafe};

section! {
    /// The A/C amp.
    Amp {
        panel: Panel,
        blower: Blower,
        doors: Doors,
        substitutes: Substitutes,
        codes: AmpCodes,
        defrost_request: Option<DefrostRequest>,
        oil_circulation: Option<AmpOilCirculation>,
        freeze: Option<Freeze>,
        freeze_by_ambient: Option<FreezeByAmbient>,
        operating_rate: Option<OperatingRate>,
        ecv: Option<Ecv>,
        /// The amp works out the A/C's fan demand, and sends it to the ECM.
        fan_stages: Option<FanStages>,
        hot_start: Option<HotStart>,
        blower_dip: Option<BlowerDip>,
        foot_demist: Option<FootDemist>,
        ambient_lag: Option<AmbientLag>,
        intake_lag: Option<IntakeLag>,
        automatic: Option<Automatic>,
        cold_start: Option<ColdStart>,
        panel_fail_safe: Option<PanelFailSafe>,
        panel_codes: Option<PanelCodes>,
        /// The panel's switch test: BACK and UP, held after turning to ACC.
        switch_test: Option<TestEntry>,
        /// Self-diagnosis in steps: OFF, held after ignition ON.
        self_diagnosis: Option<TestEntry>,
    }
}

section! {
    /// The control panel.
    Panel {
        /// A setting at or below this pins the air-mix door at full cold.
        full_cold_c: f64 = 18.0..=32.0,
        /// A setting at or above this pins it at full hot.
        full_hot_c: f64 = 18.0..=32.0,
        /// A MAX A/C switch: full cold at the face, with recirculation.
        max_ac: bool,
        /// A MAX DEF switch: DEF at full heat and fan.
        max_def: bool,
        /// D/F and DEF raise A/C ON, whatever the A/C switch says.
        defrost_dries_air: bool,
    }
}

section! {
    /// The blower.
    Blower {
        /// Duty at fan speeds 1 to 7.
        duty_pct: [f64; 7] = 5.0..=100.0,
        /// The time that duty takes from the lowest speed to the highest.
        rise_s: f64 = 0.1..=60.0,
    }
}

section! {
    /// Door positions that override the driver's choice.
    Doors {
        /// Fresh air in D/F and DEF.
        fresh_to_defrost: bool,
        /// Fresh air in DEF alone. If true, it takes the place of `fresh_to_defrost`.
        fresh_in_def: bool,
        /// Fresh air in FOOT and D/F.
        fresh_in_foot: bool,
        /// Fresh air while the system is off.
        fresh_when_off: bool,
        /// The mode door rests at FOOT while the system is off.
        foot_when_off: bool,
        /// Step motors find their zero at the first ignition ON after a loss of power.
        zero_reset: bool,
        /// With `zero_reset`, they also do once the ignition has stopped a moving door this many times.
        reset_after_stops: u32 = 1..=1000,
    }
}

section! {
    /// What stands in for a failed sensor or a lost message.
    Substitutes {
        /// Ambient temperature.
        ambient_c: f64 = -40.0..=55.0,
        /// In-vehicle temperature.
        in_vehicle_c: f64 = -40.0..=55.0,
        /// Sun.
        sun_wm2: f64 = 0.0..=1400.0,
        /// Coolant temperature: warm, so that the blower does not wait.
        coolant_c: f64 = -40.0..=130.0,
        /// Refrigerant pressure: high, so that the fan is asked for.
        pressure_mpa: f64 = 0.0..=4.2,
    }
}

section! {
    /// Trouble codes that differ between vehicles.
    AmpCodes {
        /// The intake sensor has B24A4 for both open and short.
        one_for_intake_sensor: bool,
    }
}

section! {
    /// D/F and DEF raise A/C ON without the LED, and that request can outlast them.
    DefrostRequest {
        /// After longer than this in those modes, the request outlasts them.
        latch_after_s: f64 = 1.0..=3600.0,
    }
}

section! {
    /// The amp runs the compressor once after each engine start.
    AmpOilCirculation {
        /// The length of the run.
        run_s: f64 = 0.5..=60.0,
    }
}

section! {
    /// Freeze protection on the evaporator's temperature.
    Freeze {
        /// Off at or below this.
        off_c: f64 = -20.0..=20.0,
        /// On again at or above this.
        on_c: f64 = -20.0..=20.0,
    }
}

section! {
    /// Freeze protection whose thresholds follow the ambient temperature.
    FreezeByAmbient {
        /// Ambient °C, and the evaporator °C below which the compressor stops.
        off_c: Curve = -40.0..=60.0,
        /// Ambient °C, and the evaporator °C above which it runs again.
        on_c: Curve = -40.0..=60.0,
    }
}

section! {
    /// Less running in cool weather.
    OperatingRate {
        /// Ambient °C, and the °C added to both thresholds of freeze protection.
        raise_c: Curve = -40.0..=60.0,
    }
}

section! {
    /// Control of the compressor's discharge by its ECV.
    Ecv {
        /// The evaporator's target upper limit, until a workshop changes it.
        target_c: f64 = 3.0..=12.0,
        /// Duty when the A/C is switched on.
        start_pct: f64 = 0.0..=100.0,
        /// The °C between evaporator and target, and the % of duty that changes in a second.
        rate_pct_per_s: Curve = 0.0..=50.0,
    }
}

section! {
    /// The blower waits while a hot evaporator is cooled.
    HotStart {
        /// At or above this, the evaporator is hot.
        evaporator_c: f64 = 10.0..=80.0,
        /// The wait.
        wait_s: f64 = 0.1..=30.0,
    }
}

section! {
    /// The blower slows while the mode door moves.
    BlowerDip {
        /// The duty to which it dips from above.
        duty_pct: f64 = 5.0..=100.0,
    }
}

section! {
    /// FOOT becomes D/F in a hard frost.
    FootDemist {
        /// At or below this ambient temperature.
        on_c: f64 = -40.0..=20.0,
        /// Until this or above.
        off_c: f64 = -40.0..=20.0,
    }
}

section! {
    /// A rise of the ambient temperature is recognised slowly.
    AmbientLag {
        /// The greatest rise in 100 s.
        rise_c_per_100s: f64 = 0.01..=100.0,
        /// With coolant below this at ignition ON, the sensor is believed at once.
        cold_engine_c: f64 = -40.0..=130.0,
    }
}

section! {
    /// The evaporator's temperature is recognised fast from afar, and slowly when close.
    IntakeLag {
        /// Within this, it is close.
        close_c: f64 = 0.1..=10.0,
        /// The rate when close.
        slow_c_per_s: f64 = 0.05..=100.0,
        /// The rate when far.
        fast_c_per_s: f64 = 0.05..=100.0,
    }
}

section! {
    /// Two-digit codes on the panel.
    PanelCodes {
        /// A supply below this is out of range.
        battery_low_v: f64 = 5.0..=25.0,
        /// So is one above this.
        battery_high_v: f64 = 5.0..=25.0,
    }
}

section! {
    /// How a self-test is entered.
    TestEntry {
        /// The buttons must go down this soon after the key is turned.
        window_s: f64 = 1.0..=60.0,
        /// And stay down this long.
        hold_s: f64 = 0.5..=30.0,
    }
}
