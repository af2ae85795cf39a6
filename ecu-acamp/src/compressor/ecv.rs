//! CMP-8 and CMP-9: the duty on the compressor's control valve.

use acnet_control::interpolate;

use crate::panel::Settings;

#[derive(Clone, Default)]
pub(super) struct Ecv {
    /// `None` while the A/C is off.
    duty_pct: Option<f64>,
}

impl Ecv {
    /// The duty. It and `intake_c` are `None` while no cooling is wanted, or the sensor has failed.
    pub(super) fn step(
        &mut self,
        figures: &acnet_vehicle::Ecv,
        settings: &Settings,
        intake_c: Option<f64>,
        is_flat_out: bool,
        dt_s: f64,
    ) -> Option<f64> {
        self.duty_pct = intake_c.map(|intake_c| {
            let above_c = intake_c - settings.evaporator_limit_c(figures);
            let change_pct = interpolate(&figures.rate_pct_per_s, above_c.abs()) * dt_s;
            match self.duty_pct {
                _ if is_flat_out => 100.0,
                None => figures.start_pct,
                Some(duty_pct) if above_c > 0.0 => (duty_pct + change_pct).min(100.0),
                Some(duty_pct) => (duty_pct - change_pct).max(0.0),
            }
        });
        self.duty_pct
    }
}
