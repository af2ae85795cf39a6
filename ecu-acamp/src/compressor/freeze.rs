//! CMP-5, CMP-6 and CMP-7: the compressor stops before the evaporator ices.

use acnet_control::{Memo, interpolate, latch, rounded};
use acnet_signals::Mode;
use acnet_vehicle::Amp;

use crate::sensors::Sensors;

#[derive(Clone, Default)]
pub(super) struct Freeze {
    by_evaporator: bool,
    by_ambient: bool,
    raise_c: Memo<f64>,
}

impl Freeze {
    /// Whether the compressor must rest.
    pub(super) fn step(&mut self, amp: &Amp, sensors: &Sensors, is_full_cold: bool, mode: Mode) -> bool {
        let Some(intake_c) = sensors.intake_c else { return false };
        // To the sensor's tenth, so that a reading can stand exactly at a threshold.
        let at_ambient = |curve: &[[f64; 2]]| rounded(interpolate(curve, sensors.ambient_c), 1);
        if let Some(figures) = &amp.freeze {
            let follows_ambient = !is_full_cold || matches!(mode, Mode::Vent | Mode::BiLevel | Mode::Foot);
            let operating_rate = amp.operating_rate.as_ref().filter(|_| follows_ambient);
            let raise_c =
                operating_rate.map(|it| self.raise_c.of(sensors.ambient_c, |_| at_ambient(&it.raise_c)));
            let lowered_c = rounded(intake_c - raise_c.unwrap_or(0.0), 3);
            latch(&mut self.by_evaporator, lowered_c <= figures.off_c, lowered_c >= figures.on_c);
        }
        if let Some(figures) = &amp.freeze_by_ambient {
            latch(
                &mut self.by_ambient,
                intake_c < at_ambient(&figures.off_c),
                intake_c > at_ambient(&figures.on_c),
            );
        }
        self.by_evaporator || self.by_ambient
    }
}
