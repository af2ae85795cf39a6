//! SEN-2 to SEN-4 and FSF-5: what the amp makes of its sensors.

use acnet_control::{lag, slew};
use acnet_ecu::Cycle;
use acnet_vehicle::{AmbientLag, Amp, IntakeLag};

use crate::inputs::{Inputs, valid};

/// The recognised values. A failed sensor has its substitute.
#[derive(Clone, Default)]
pub(crate) struct Sensors {
    pub(crate) ambient_c: f64,
    pub(crate) in_vehicle_c: f64,
    /// `None` has no substitute: the compressor stops.
    pub(crate) intake_c: Option<f64>,
    /// The driver's side, then the passenger's.
    pub(crate) sun_wm2: [f64; 2],
    slow_ambient: SlowAmbient,
    was_on: bool,
}

impl Sensors {
    pub(crate) fn step(&mut self, amp: &Amp, inputs: &Inputs, cycle: &Cycle) {
        let substitutes = &amp.substitutes;
        // Only a running amp filters; at ignition ON it starts from what it measures.
        let filters = self.was_on && cycle.ignition.is_on();
        self.was_on = cycle.ignition.is_on();

        let ambient_c = match &amp.ambient_lag {
            Some(figures) => self.slow_ambient.step(figures, inputs, cycle.dt_s),
            None => valid(inputs.ambient_c),
        };
        self.ambient_c = ambient_c.unwrap_or(substitutes.ambient_c);
        self.in_vehicle_c = valid(inputs.in_vehicle_c).unwrap_or(substitutes.in_vehicle_c);
        self.intake_c = match (&amp.intake_lag, self.intake_c, valid(inputs.intake_c)) {
            (Some(figures), Some(known_c), Some(measured_c)) if filters => {
                Some(follow_intake(figures, known_c, measured_c, cycle.dt_s))
            }
            (.., measured_c) => measured_c,
        };

        let Some(automatic) = &amp.automatic else { return };
        for (side, known_wm2) in self.sun_wm2.iter_mut().enumerate() {
            let measured_wm2 =
                valid(inputs.sun_wm2[side].or(inputs.sun_wm2[0])).unwrap_or(substitutes.sun_wm2);
            let lagged_wm2 = lag(*known_wm2, measured_wm2, cycle.dt_s, automatic.sun_lag_s);
            *known_wm2 = if filters { lagged_wm2 } else { measured_wm2 };
        }
    }

    pub(crate) fn mean_sun_wm2(&self) -> f64 {
        (self.sun_wm2[0] + self.sun_wm2[1]) / 2.0
    }
}

/// SEN-3: the recognised intake temperature follows quickly from afar, and slowly once it is close.
fn follow_intake(figures: &IntakeLag, known_c: f64, measured_c: f64, dt_s: f64) -> f64 {
    let beyond_close_c = (measured_c - known_c).abs() - figures.close_c;
    slew(
        known_c,
        measured_c,
        beyond_close_c.min(figures.fast_c_per_s * dt_s).max(figures.slow_c_per_s * dt_s),
    )
}

/// SEN-2: the engine bay warms the ambient sensor at a standstill, so a rise is believed only slowly.
#[derive(Clone, Default)]
struct SlowAmbient {
    /// It outlasts ignition off, and a failure of the sensor.
    kept_c: Option<f64>,
    /// The coolant has been looked at since the ignition came on.
    has_started: bool,
}

impl SlowAmbient {
    fn step(&mut self, figures: &AmbientLag, inputs: &Inputs, dt_s: f64) -> Option<f64> {
        self.has_started &= inputs.ignition.is_on();
        let measured_c = valid(inputs.ambient_c)?;
        if self.has_started {
            let most_rise_c = figures.rise_c_per_100s * dt_s / 100.0;
            self.kept_c = self.kept_c.map(|kept_c| measured_c.min(kept_c + most_rise_c));
        } else if let Some(coolant_c) = inputs.coolant_c.filter(|_| inputs.ignition.is_on()) {
            self.has_started = true;
            self.kept_c = self.kept_c.filter(|_| coolant_c >= figures.cold_engine_c).or(Some(measured_c));
        }
        self.kept_c.or(Some(measured_c))
    }
}
