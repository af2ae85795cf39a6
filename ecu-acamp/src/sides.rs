//! TMP-3: the cabin's temperature on each side, reckoned from one sensor and from what each side is given.

use acnet_control::lag;
use acnet_vehicle::Amp;

use crate::inputs::Inputs;
use crate::outputs::Commands;
use crate::sensors::Sensors;

#[derive(Clone, Default)]
pub(crate) struct Sides {
    /// How much warmer the driver's side is than the passenger's. Without DUAL, or with no air to
    /// share out, the cabin counts as one.
    gap_c: f64,
}

impl Sides {
    pub(crate) fn step(
        &mut self,
        amp: &Amp,
        dual: bool,
        inputs: &Inputs,
        sensors: &Sensors,
        commands: &Commands,
        dt_s: f64,
    ) {
        let has_sides = dual && commands.blower_duty_pct > 0.0;
        let Some(figures) = amp.automatic.as_ref().filter(|_| has_sides).map(|it| &it.sides) else {
            self.gap_c = 0.0;
            return;
        };
        // Each door lets its share of the air from the evaporator through the heater core.
        let cooled_c = sensors.intake_c.unwrap_or(sensors.in_vehicle_c);
        let core_c = inputs.coolant_c.unwrap_or(cooled_c);
        let full_heat_c = (core_c - cooled_c).max(0.0) * figures.heater_pct / 100.0;
        let by_outlets_c = full_heat_c * (commands.air_mix_pct[0] - commands.air_mix_pct[1]) / 100.0;
        let by_sun_c = figures.sun_c_per_kwm2 * (sensors.sun_wm2[0] - sensors.sun_wm2[1]) / 1000.0;

        // The harder it blows, the more the outlets count and the less the sun does.
        let outlets_share = commands.blower_duty_pct / (commands.blower_duty_pct + figures.even_duty_pct);
        let settled_c = outlets_share * by_outlets_c + (1.0 - outlets_share) * by_sun_c;
        self.gap_c = lag(self.gap_c, settled_c, dt_s, figures.lag_s);
    }

    /// The driver's side, then the passenger's. The sensor sits between them.
    pub(crate) fn cabin_c(&self, sensors: &Sensors) -> [f64; 2] {
        [sensors.in_vehicle_c + self.gap_c / 2.0, sensors.in_vehicle_c - self.gap_c / 2.0]
    }
}
