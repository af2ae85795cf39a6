//! DOR-2 to DOR-6 and DOR-10: where the air comes from, and where it leaves.

use acnet_control::{interpolate, latch, stage};
use acnet_signals::{Intake, Mode};
use acnet_vehicle::{Amp, Automatic};

use crate::outputs::Commands;
use crate::panel::{Selections, Settings};
use crate::sensors::Sensors;
use crate::temperature::Zones;

#[derive(Clone, Default)]
pub(crate) struct AirPath {
    mode_stage: usize,
    intake_stage: usize,
    is_frosty: bool,
    chosen_mode: Mode,
}

impl AirPath {
    /// Sets the mode, the intake and the defroster door in `commands`.
    pub(crate) fn step(
        &mut self,
        amp: &Amp,
        wishes: &Selections,
        settings: &Settings,
        zones: &Zones,
        sensors: &Sensors,
        commands: &mut Commands,
    ) {
        let (mut auto_mode, mut auto_intake, mut auto_defroster_pct) = (Mode::Vent, Intake::Fresh, 0.0);
        if let Some(figures) = &amp.automatic {
            auto_mode = self.auto_mode(figures, zones, sensors);
            auto_intake = self.auto_intake(figures, zones, wishes.ac);
            if auto_mode == Mode::Foot && wishes.on && wishes.mode.is_none() {
                auto_defroster_pct = interpolate(&figures.defroster_pct, sensors.ambient_c);
                auto_mode = if settings.foot_trim { Mode::DefFoot } else { Mode::Foot };
            }
        }
        if let Some(figures) = &amp.foot_demist {
            latch(&mut self.is_frosty, sensors.ambient_c <= figures.on_c, sensors.ambient_c >= figures.off_c);
        }
        self.chosen_mode = wishes.mode.unwrap_or(auto_mode);
        commands.mode = match self.chosen_mode {
            _ if !wishes.on && amp.doors.foot_when_off => Mode::Foot,
            // DOR-4: in frost, FOOT also clears the screen.
            Mode::Foot if self.is_frosty => Mode::DefFoot,
            mode => mode,
        };
        commands.intake = forced_intake(amp, wishes, commands.mode).or(wishes.intake).unwrap_or(auto_intake);
        commands.defroster_pct = if commands.mode == Mode::Def { 100.0 } else { auto_defroster_pct };
    }

    /// The mode that the driver or AUTO chose, before any override.
    pub(crate) fn chosen_mode(&self) -> Mode {
        self.chosen_mode
    }

    /// DOR-3: VENT, B/L and FOOT as the air gets warmer. Sun keeps it at the face for longer.
    fn auto_mode(&mut self, figures: &Automatic, zones: &Zones, sensors: &Sensors) -> Mode {
        let angle_pct = zones.driver_pct() - figures.mode_sun_pct_per_kwm2 * sensors.mean_sun_wm2() / 1000.0;
        self.mode_stage = stage(self.mode_stage, angle_pct, &figures.mode_up_pct, &figures.mode_down_pct);
        [Mode::Vent, Mode::BiLevel, Mode::Foot][self.mode_stage]
    }

    /// DOR-5: recirculation while much cooling is wanted, and fresh air otherwise.
    fn auto_intake(&mut self, figures: &Automatic, zones: &Zones, cools: bool) -> Intake {
        let follows_all = figures.intake_follows_sun_and_compressor;
        let angle_pct = zones.driver_pct() + if follows_all { 0.0 } else { zones.sun_pct };
        self.intake_stage =
            stage(self.intake_stage, angle_pct, &figures.intake_up_pct, &figures.intake_down_pct);
        match self.intake_stage {
            _ if follows_all && !cools => Intake::Fresh,
            0 => Intake::Recirc,
            1 if figures.part_fresh.is_some() => Intake::PartFresh,
            _ => Intake::Fresh,
        }
    }
}

/// DOR-6: the modes that allow only one intake, whatever was chosen.
fn forced_intake(amp: &Amp, wishes: &Selections, mode: Mode) -> Option<Intake> {
    let is_fresh = match mode {
        _ if !wishes.on && amp.doors.fresh_when_off => true,
        Mode::Def => amp.doors.fresh_in_def,
        Mode::Foot | Mode::DefFoot => amp.doors.fresh_in_foot,
        _ => false,
    };
    is_fresh.then_some(Intake::Fresh).or(wishes.max_ac.then_some(Intake::Recirc))
}
