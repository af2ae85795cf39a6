//! TMP-1 to TMP-4: the target air-mix angle of each zone.

use acnet_control::{Memo, interpolate};
use acnet_vehicle::{Automatic, Vehicle};

use crate::panel::{Selections, Settings};
use crate::sensors::Sensors;

/// The angles of a pinned setting: beyond the ends of every curve.
const PINNED_COLD_PCT: f64 = -100.0;
const PINNED_HOT_PCT: f64 = 200.0;
/// The setting that `base_pct` is drawn for.
const BASE_SETTING_C: f64 = 25.0;
/// One sensor serves the whole cabin. A zone is taken to have gone this share of the way from the
/// front zones' mean setting to its own (assumed).
const ZONE_SHARE: f64 = 0.5;
/// A greater error is a pull-down or a warm-up, which must not wind the trim up (assumed).
const TRIM_WITHIN_C: f64 = 3.0;

/// The target air-mix angles: 0 % is full cold and 100 % full hot, and beyond them asks for more air.
pub(crate) struct Zones {
    /// The driver's, the passenger's and the rear zone.
    pub(crate) angles_pct: [f64; 3],
    /// What the sun has taken off the driver's angle.
    pub(crate) sun_pct: f64,
}

impl Zones {
    pub(crate) fn driver_pct(&self) -> f64 {
        self.angles_pct[0]
    }

    pub(crate) fn air_mix_pct(&self) -> [f64; 3] {
        self.angles_pct.map(|angle| angle.clamp(0.0, 100.0))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Temperature {
    trim_pct: f64,
    /// The correction of the setting in °C, and the base angle in percent.
    by_ambient: Memo<[f64; 2]>,
    /// The driver's setting, corrected. `None` on a manual system.
    pub(crate) target_c: Option<f64>,
}

impl Temperature {
    pub(crate) fn step(
        &mut self,
        vehicle: &Vehicle,
        wishes: &Selections,
        settings: &Settings,
        sensors: &Sensors,
        blows: bool,
        dt_s: f64,
    ) -> Zones {
        let panel = &vehicle.amp.panel;
        let set_c = wishes.dials().map(|dial| dial.celsius());
        let Some(figures) = &vehicle.amp.automatic else {
            // TMP-4: a manual dial moves the door directly.
            let travel = [[panel.full_cold_c, 0.0], [panel.full_hot_c, 100.0]];
            return Zones { angles_pct: set_c.map(|celsius| interpolate(&travel, celsius)), sun_pct: 0.0 };
        };
        let curves = [&figures.set_correction_c, &figures.base_pct];
        let [correction_c, base_pct] =
            self.by_ambient.of(sensors.ambient_c, |celsius| curves.map(|curve| interpolate(curve, celsius)));
        let correction_c = correction_c + settings.temperature_trim_c();
        let targets_c = set_c.map(|celsius| celsius + correction_c);
        self.target_c = Some(targets_c[0]);
        let mut zones = regulate(figures, base_pct + self.trim_pct, targets_c, wishes.dual, sensors);

        // TMP-2: a setting at either end of the dial pins the door there.
        let pinned = set_c.map(|celsius| {
            let cold = (celsius <= panel.full_cold_c).then_some(PINNED_COLD_PCT);
            cold.or((celsius >= panel.full_hot_c).then_some(PINNED_HOT_PCT))
        });
        for (angle, pinned) in zones.angles_pct.iter_mut().zip(pinned) {
            *angle = pinned.unwrap_or(*angle);
        }

        let error_c = f64::midpoint(targets_c[0], targets_c[1]) - sensors.in_vehicle_c;
        if blows && pinned[..2] == [None; 2] && error_c.abs() < TRIM_WITHIN_C {
            let trim_pct = self.trim_pct + figures.trim_pct_per_s * error_c * dt_s;
            self.trim_pct = trim_pct.clamp(-figures.trim_limit_pct, figures.trim_limit_pct);
        }
        zones
    }
}

/// TMP-1 and TMP-3: each zone's angle follows its setting, the cabin, the outside air and its own sun.
fn regulate(figures: &Automatic, base_pct: f64, targets_c: [f64; 3], dual: bool, sensors: &Sensors) -> Zones {
    let front_c = f64::midpoint(targets_c[0], targets_c[1]);
    let sun_pct = |zone: usize| {
        let own_wm2 = sensors.sun_wm2.get(zone).filter(|_| dual);
        own_wm2.copied().unwrap_or(sensors.mean_sun_wm2()) * figures.sun_pct_per_kwm2 / 1000.0
    };
    let angle = |zone: usize| {
        let target_c = targets_c[zone];
        let cabin_c = sensors.in_vehicle_c + ZONE_SHARE * (target_c - front_c);
        let for_setting = figures.setting_pct_per_c * (target_c - BASE_SETTING_C);
        base_pct + for_setting + figures.cabin_pct_per_c * (target_c - cabin_c) - sun_pct(zone)
    };
    Zones { angles_pct: std::array::from_fn(angle), sun_pct: sun_pct(0) }
}
