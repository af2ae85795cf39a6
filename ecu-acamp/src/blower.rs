//! BLW-1 to BLW-5: the blower's duty.

use acnet_control::interpolate;
use acnet_signals::Mode;
use acnet_vehicle::{Amp, ColdStart};

use crate::inputs::{Inputs, valid};
use crate::outputs::Commands;
use crate::panel::Selections;
use crate::sensors::Sensors;
use crate::temperature::Zones;

/// The selections of one moment arrive one by one, so a start counts as over only after this long.
const SETTLED_AFTER_S: f64 = 1.0;

/// What the other rules ask of the blower.
pub(crate) struct Demand<'a> {
    pub(crate) wishes: &'a Selections,
    pub(crate) zones: &'a Zones,
    pub(crate) commands: &'a Commands,
    pub(crate) mode_door_moves: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Blower {
    target_pct: f64,
    duty_pct: f64,
    /// `None` while blower ON does not hold.
    start: Option<Start>,
}

/// The time since blower ON began to hold.
#[derive(Clone)]
struct Start {
    elapsed_s: f64,
    evaporator_was_hot: bool,
    cold_wait_is_over: bool,
}

impl Blower {
    /// The duty to drive.
    pub(crate) fn step(
        &mut self,
        amp: &Amp,
        demand: &Demand,
        inputs: &Inputs,
        sensors: &Sensors,
        dt_s: f64,
    ) -> f64 {
        self.target_pct = target_pct(amp, demand, sensors);
        if !demand.commands.blower_on {
            (self.start, self.duty_pct) = (None, 0.0);
            return 0.0;
        }
        let start = self.start.get_or_insert_with(|| Start::new(amp, inputs, dt_s));
        start.elapsed_s += dt_s;
        self.duty_pct = if start.waits(amp, demand, inputs, sensors) {
            0.0
        } else {
            // BLW-1: the duty rises gradually. A motor does not turn below its lowest speed, so it begins there.
            let [lowest_pct, .., highest_pct] = amp.blower.duty_pct;
            let risen_pct =
                lowest_pct.max(self.duty_pct + (highest_pct - lowest_pct) * dt_s / amp.blower.rise_s);
            // BLW-5: it slows down while the mode door moves.
            let dip = amp.blower_dip.as_ref().filter(|_| demand.mode_door_moves);
            risen_pct.min(self.target_pct).min(dip.map_or(100.0, |dip| dip.duty_pct))
        };
        self.duty_pct
    }

    /// The fan speed, 1 to 7, that is nearest to the target.
    pub(crate) fn speed(&self, figures: &acnet_vehicle::Blower) -> u64 {
        let passed = figures.duty_pct.windows(2).filter(|pair| self.target_pct > (pair[0] + pair[1]) / 2.0);
        1 + passed.count() as u64
    }
}

/// BLW-2: the chosen speed; or in AUTO, more air as the air mix nears either end.
fn target_pct(amp: &Amp, demand: &Demand, sensors: &Sensors) -> f64 {
    let (None, Some(figures)) = (demand.wishes.fan, &amp.automatic) else {
        return amp.blower.duty_pct[demand.wishes.fan.unwrap_or(1) as usize - 1];
    };
    let [driver_pct, passenger_pct, _] = demand.zones.for_output(figures.evaporator.moves_blower);
    let blows_at_face = matches!(demand.commands.mode, Mode::Vent | Mode::BiLevel);
    let sun_minimum = figures.sun_minimum.as_ref().filter(|_| blows_at_face);
    let least_pct = sun_minimum.map_or(0.0, |it| interpolate(&it.duty_pct, sensors.mean_sun_wm2()));
    let for_angle = |angle_pct| interpolate(&figures.blower_pct, angle_pct);
    for_angle(driver_pct).max(for_angle(passenger_pct)).max(least_pct).min(100.0)
}

impl Start {
    /// `dt_s` had passed before the start, and does not count.
    fn new(amp: &Amp, inputs: &Inputs, dt_s: f64) -> Start {
        let hot_start = amp.hot_start.as_ref().zip(valid(inputs.intake_c));
        Start {
            elapsed_s: -dt_s,
            evaporator_was_hot: hot_start.is_some_and(|(figures, intake_c)| intake_c >= figures.evaporator_c),
            cold_wait_is_over: false,
        }
    }

    fn waits(&mut self, amp: &Amp, demand: &Demand, inputs: &Inputs, sensors: &Sensors) -> bool {
        // BLW-4: a hot evaporator gets a moment to cool, so that the first air is not hot.
        let for_evaporator =
            self.evaporator_was_hot && amp.hot_start.as_ref().is_some_and(|it| self.elapsed_s < it.wait_s);
        // BLW-3: AUTO waits for a cold engine to warm, but not in DEF, since a misted screen cannot wait.
        let may_wait =
            !self.cold_wait_is_over && demand.wishes.fan.is_none() && demand.commands.mode != Mode::Def;
        let cold_start = amp.cold_start.as_ref().filter(|_| may_wait);
        let for_coolant =
            cold_start.is_some_and(|it| self.elapsed_s < cold_wait_s(it, demand, inputs, sensors));
        self.cold_wait_is_over |= may_wait && !for_coolant && self.elapsed_s > SETTLED_AFTER_S;
        for_evaporator || for_coolant
    }
}

/// How long the blower waits for the coolant. Until the ECM has spoken, that counts as cold.
fn cold_wait_s(figures: &ColdStart, demand: &Demand, inputs: &Inputs, sensors: &Sensors) -> f64 {
    let is_cold = inputs.coolant_c.is_none_or(|coolant_c| {
        coolant_c < figures.coolant_c || (figures.waits_at_limit && coolant_c == figures.coolant_c)
    });
    if !is_cold {
        return 0.0;
    }
    let by_air_mix = interpolate(&figures.by_air_mix_pct, demand.zones.driver_pct()) / 100.0;
    let by_ambient = interpolate(&figures.by_ambient_pct, sensors.ambient_c) / 100.0;
    figures.longest_s * (by_air_mix * by_ambient).min(1.0)
}
