//! TMP-1 to TMP-4 and TMP-6: the target air-mix angle of each zone.

use acnet_control::{Memo, interpolate};
use acnet_vehicle::{Automatic, Panel, Vehicle};

use crate::panel::{Selections, Settings};
use crate::sensors::Sensors;

/// The angles of a pinned setting: beyond the ends of every curve.
const PINNED_COLD_PCT: f64 = -100.0;
const PINNED_HOT_PCT: f64 = 200.0;
/// The setting that `base_pct` is drawn for.
const BASE_SETTING_C: f64 = 25.0;
/// The rear has no sensor. It is taken to have gone this share of the way from the front zones' mean
/// setting to its own (assumed).
const REAR_SHARE: f64 = 0.5;
/// A greater error is a pull-down or a warm-up, which must not wind the trim up (assumed).
const TRIM_WITHIN_C: f64 = 3.0;

/// What the amp knows of the air in and around the cabin.
pub(crate) struct Climate<'a> {
    pub(crate) sensors: &'a Sensors,
    /// The cabin on the driver's side, then on the passenger's.
    pub(crate) sides_c: [f64; 2],
    pub(crate) blows: bool,
}

/// The target air-mix angles: 0 % is full cold and 100 % full hot, and beyond them asks for more air.
pub(crate) struct Zones {
    /// The driver's, the passenger's and the rear zone.
    pub(crate) angles_pct: [f64; 3],
    /// What the sun has taken off the driver's angle.
    pub(crate) sun_pct: f64,
    /// TMP-6: what a warm evaporator takes off the angles, for the outputs that follow it.
    evaporator_pct: f64,
}

impl Zones {
    pub(crate) fn driver_pct(&self) -> f64 {
        self.angles_pct[0]
    }

    /// The angles for one output, which may or may not follow the evaporator.
    pub(crate) fn for_output(&self, follows_evaporator: bool) -> [f64; 3] {
        let taken_off_pct = if follows_evaporator { self.evaporator_pct } else { 0.0 };
        self.angles_pct.map(|angle| angle - taken_off_pct)
    }

    pub(crate) fn air_mix_pct(&self, automatic: Option<&Automatic>) -> [f64; 3] {
        let angles_pct = self.for_output(automatic.is_some_and(|it| it.evaporator.moves_air_mix));
        angles_pct.map(|angle| angle.clamp(0.0, 100.0))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Temperature {
    /// What a lasting error has added to the driver's angle, and to the passenger's.
    trims_pct: [f64; 2],
    /// How far apart the two settings were when those were learnt; `None` without DUAL.
    trimmed_apart_c: Option<f64>,
    /// The correction of the setting in °C, and the base angle in percent.
    by_ambient: Memo<[f64; 2]>,
    by_evaporator_pct: Memo<f64>,
    /// The driver's setting, corrected. `None` on a manual system.
    pub(crate) target_c: Option<f64>,
}

impl Temperature {
    pub(crate) fn step(
        &mut self,
        vehicle: &Vehicle,
        wishes: &Selections,
        settings: &Settings,
        climate: &Climate,
        dt_s: f64,
    ) -> Zones {
        let (panel, sensors) = (&vehicle.amp.panel, climate.sensors);
        let set_c = wishes.dials().map(|dial| dial.celsius());
        let Some(figures) = &vehicle.amp.automatic else {
            // TMP-4: a manual dial moves the door directly.
            let travel = [[panel.full_cold_c, 0.0], [panel.full_hot_c, 100.0]];
            let angles_pct = set_c.map(|celsius| interpolate(&travel, celsius));
            return Zones { angles_pct, sun_pct: 0.0, evaporator_pct: 0.0 };
        };
        let curves = [&figures.set_correction_c, &figures.base_pct];
        let [correction_c, base_pct] =
            self.by_ambient.of(sensors.ambient_c, |celsius| curves.map(|curve| interpolate(curve, celsius)));
        let correction_c = correction_c + settings.temperature_trim_c();
        let targets_c = set_c.map(|celsius| celsius + correction_c);
        self.target_c = Some(targets_c[0]);
        self.forget_other_settings(wishes.dual.then_some(set_c[0] - set_c[1]));

        // TMP-1 and TMP-3: each zone's angle follows its own setting, cabin and sun, and the outside air.
        let errors_c = errors_c(targets_c, climate);
        let sun_pct = sun_by_zone_wm2(sensors, wishes.dual).map(|it| it * figures.sun_pct_per_kwm2 / 1000.0);
        let trims_pct = [self.trims_pct[0], self.trims_pct[1], self.mean_trim_pct()];
        let pinned_pct = set_c.map(|celsius| pinned_pct(panel, celsius));
        let angles_pct = std::array::from_fn(|zone| {
            let for_setting = figures.setting_pct_per_c * (targets_c[zone] - BASE_SETTING_C);
            let for_cabin = figures.cabin_pct_per_c * errors_c[zone];
            pinned_pct[zone].unwrap_or(base_pct + trims_pct[zone] + for_setting + for_cabin - sun_pct[zone])
        });

        for (side, trim_pct) in self.trims_pct.iter_mut().enumerate() {
            if climate.blows && pinned_pct[side].is_none() && errors_c[side].abs() < TRIM_WITHIN_C {
                let grown_pct = *trim_pct + figures.trim_pct_per_s * errors_c[side] * dt_s;
                *trim_pct = grown_pct.clamp(-figures.trim_limit_pct, figures.trim_limit_pct);
            }
        }

        // TMP-6: the evaporator tells of the air only while the system is on.
        let evaporator_pct = sensors.intake_c.filter(|_| wishes.on).map_or(0.0, |intake_c| {
            self.by_evaporator_pct.of(intake_c, |celsius| interpolate(&figures.evaporator.angle_pct, celsius))
        });
        Zones { angles_pct, sun_pct: sun_pct[0], evaporator_pct }
    }

    fn mean_trim_pct(&self) -> f64 {
        (self.trims_pct[0] + self.trims_pct[1]) / 2.0
    }

    /// What the sides learnt apart from each other holds only for the settings that they had then.
    fn forget_other_settings(&mut self, apart_c: Option<f64>) {
        if apart_c != self.trimmed_apart_c {
            self.trimmed_apart_c = apart_c;
            self.trims_pct = [self.mean_trim_pct(); 2];
        }
    }
}

/// How far each zone is below its target.
fn errors_c([driver_c, passenger_c, rear_c]: [f64; 3], climate: &Climate) -> [f64; 3] {
    let front_c = (driver_c + passenger_c) / 2.0;
    let rear_cabin_c = climate.sensors.in_vehicle_c + REAR_SHARE * (rear_c - front_c);
    [driver_c - climate.sides_c[0], passenger_c - climate.sides_c[1], rear_c - rear_cabin_c]
}

fn sun_by_zone_wm2(sensors: &Sensors, dual: bool) -> [f64; 3] {
    let mean_wm2 = sensors.mean_sun_wm2();
    if dual { [sensors.sun_wm2[0], sensors.sun_wm2[1], mean_wm2] } else { [mean_wm2; 3] }
}

/// TMP-2: a setting at either end of the dial pins the door there.
fn pinned_pct(panel: &Panel, set_c: f64) -> Option<f64> {
    let cold = (set_c <= panel.full_cold_c).then_some(PINNED_COLD_PCT);
    cold.or((set_c >= panel.full_hot_c).then_some(PINNED_HOT_PCT))
}
