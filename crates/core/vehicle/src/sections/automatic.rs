//! The figures of automatic climate control.

use super::Curve;

section! {
    /// Automatic control. All of it follows the target air-mix angle: 0 % is full cold and 100 % full hot,
    /// and beyond them it asks for more air.
    Automatic {
        /// Ambient °C, and the °C added to the set temperature.
        set_correction_c: Curve = -40.0..=60.0,
        /// Ambient °C, and the angle that holds a shaded cabin at 25 °C.
        base_pct: Curve = -100.0..=200.0,
        /// Angle for each °C of setting above 25.
        setting_pct_per_c: f64 = 0.0..=20.0,
        /// Angle for each °C that the cabin is below its setting.
        cabin_pct_per_c: f64 = 0.0..=50.0,
        /// Angle taken off for each kW/m² of sun.
        sun_pct_per_kwm2: f64 = 0.0..=100.0,
        /// How fast a lasting error of 1 °C trims the angle.
        trim_pct_per_s: f64 = 0.0..=1.0,
        /// The most that it trims.
        trim_limit_pct: f64 = 0.0..=100.0,
        /// The time constant with which sun is recognised.
        sun_lag_s: f64 = 0.0..=600.0,
        /// Angle, and blower duty.
        blower_pct: Curve = -100.0..=200.0,
        /// Angles at which VENT becomes B/L, and B/L becomes FOOT.
        mode_up_pct: [f64; 2] = -100.0..=200.0,
        /// Angles at which they change back.
        mode_down_pct: [f64; 2] = -100.0..=200.0,
        /// Those angles rise by this for each kW/m² of sun.
        mode_sun_pct_per_kwm2: f64 = 0.0..=100.0,
        /// Angles at which recirculation ends, and at which part-fresh air does. With no part-fresh air,
        /// recirculation lasts until the second.
        intake_up_pct: [f64; 2] = -100.0..=200.0,
        /// Angles at which they return.
        intake_down_pct: [f64; 2] = -100.0..=200.0,
        /// The intake also follows the sun, and is fresh while the A/C is off.
        intake_follows_sun_and_compressor: bool,
        /// Ambient °C, and how far a separate defroster door opens while heating.
        defroster_pct: Curve = -40.0..=100.0,
        /// DEF switches the system on, with the fan in AUTO.
        def_switches_on: bool,
        /// So does any other mode, once the A/C switch is on.
        mode_switches_on: bool,
        evaporator: EvaporatorInput,
        sides: Sides,
        sun_minimum: Option<SunMinimum>,
        part_fresh: Option<PartFresh>,
    }
}

section! {
    /// The intake sensor as an input to AUTO: a warm evaporator asks for more cooling.
    EvaporatorInput {
        /// Evaporator °C, and what is taken off the angle. Keep it level where the compressor cycles.
        angle_pct: Curve = -40.0..=100.0,
        /// The intake door follows it.
        moves_intake: bool,
        /// The mode door does.
        moves_mode: bool,
        /// The blower does.
        moves_blower: bool,
        /// The air-mix doors do.
        moves_air_mix: bool,
    }
}

section! {
    /// With DUAL on, how the amp reckons each side's temperature from its one in-vehicle sensor.
    Sides {
        /// How far air through the heater core comes towards the coolant's temperature.
        heater_pct: f64 = 0.0..=100.0,
        /// The blower duty at which a side's own outlets count as much as the air and walls around it.
        even_duty_pct: f64 = 10.0..=500.0,
        /// How much warmer than the other a side gets for each kW/m² more of sun, at little air flow.
        sun_c_per_kwm2: f64 = 0.0..=30.0,
        /// The time constant with which the sides follow.
        lag_s: f64 = 1.0..=1200.0,
    }
}

section! {
    /// In VENT and B/L the least air flow follows the sun.
    SunMinimum {
        /// W/m², and blower duty.
        duty_pct: Curve = 0.0..=1400.0,
    }
}

section! {
    /// An intake position between fresh and recirculated.
    PartFresh {
        /// Its share of fresh air.
        fresh_pct: f64 = 5.0..=95.0,
    }
}

section! {
    /// In AUTO the blower waits for a cold engine.
    ColdStart {
        /// The wait ends when the coolant passes this.
        coolant_c: f64 = -40.0..=110.0,
        /// Whether coolant exactly at that temperature is still cold.
        waits_at_limit: bool,
        /// The longest wait.
        longest_s: f64 = 1.0..=1200.0,
        /// Target air-mix angle, and percent of the longest wait.
        by_air_mix_pct: Curve = 0.0..=200.0,
        /// Ambient °C, and percent of that again.
        by_ambient_pct: Curve = -40.0..=100.0,
    }
}

section! {
    /// What the amp does without its panel.
    PanelFailSafe {
        /// It starts after this long.
        after_s: f64 = 1.0..=600.0,
        /// It defrosts with the ambient temperature below this,
        ambient_c: f64 = -40.0..=55.0,
        /// and the coolant below this.
        coolant_c: f64 = -40.0..=130.0,
    }
}
