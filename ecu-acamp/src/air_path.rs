//! DOR-2 to DOR-6 and DOR-10: where the air comes from, and where it leaves.

use acnet_control::{interpolate, latch, stage};
use acnet_signals::{Intake, Mode};
use acnet_vehicle::{Amp, Automatic};

use crate::outputs::Commands;
use crate::panel::{Selections, Settings};
use crate::sensors::Sensors;
use crate::temperature::Zones;

/// AUTO's intakes, from the most cooling to the least.
const INTAKES: [Intake; 3] = [Intake::Recirc, Intake::PartFresh, Intake::Fresh];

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
        commands.intake = if !wishes.on && amp.doors.fresh_when_off {
            Intake::Fresh
        } else {
            wishes.fixed_intake(&amp.doors).or(wishes.intake).unwrap_or(auto_intake)
        };
        // DOR-10: any other mode that the driver chooses shuts a separate defroster door.
        commands.defroster_pct = if commands.mode == Mode::Def { 100.0 } else { auto_defroster_pct };
    }

    /// The mode that the driver or AUTO chose, before any override.
    pub(crate) fn chosen_mode(&self) -> Mode {
        self.chosen_mode
    }

    /// DOR-3: VENT, B/L and FOOT as the air gets warmer. Sun keeps it at the face for longer.
    fn auto_mode(&mut self, figures: &Automatic, zones: &Zones, sensors: &Sensors) -> Mode {
        let [driver_pct, ..] = zones.for_output(figures.evaporator.moves_mode);
        let angle_pct = driver_pct - figures.mode_sun_pct_per_kwm2 * sensors.mean_sun_wm2() / 1000.0;
        self.mode_stage = stage(self.mode_stage, angle_pct, &figures.mode_up_pct, &figures.mode_down_pct);
        [Mode::Vent, Mode::BiLevel, Mode::Foot][self.mode_stage]
    }

    /// DOR-5: recirculation while much cooling is wanted, and fresh air otherwise.
    fn auto_intake(&mut self, figures: &Automatic, zones: &Zones, cools: bool) -> Intake {
        let follows_all = figures.intake_follows_sun_and_compressor;
        let [driver_pct, ..] = zones.for_output(figures.evaporator.moves_intake);
        let angle_pct = driver_pct + if follows_all { 0.0 } else { zones.sun_pct };
        let next = stage(self.intake_stage, angle_pct, &figures.intake_up_pct, &figures.intake_down_pct);
        // With no part-fresh step, the door keeps its place across that band. It would hunt in a narrower one,
        // since outside air adds more load than that band is wide.
        if INTAKES[next] != Intake::PartFresh || figures.part_fresh.is_some() {
            self.intake_stage = next;
        }
        if follows_all && !cools { Intake::Fresh } else { INTAKES[self.intake_stage] }
    }
}
