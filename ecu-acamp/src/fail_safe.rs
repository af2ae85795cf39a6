//! FSF-1: what the amp does without its panel.

use acnet_control::{Held, Millis};
use acnet_model::PIN_TIMEOUT;
use acnet_signals::{Intake, Mode};
use acnet_vehicle::Amp;

use crate::inputs::Inputs;
use crate::panel::Selections;
use crate::sensors::Sensors;

#[derive(Clone, Default)]
pub(crate) struct FailSafe {
    silence: Held,
    pub(crate) is_active: bool,
}

impl FailSafe {
    pub(crate) fn step(
        &mut self,
        amp: &Amp,
        inputs: &Inputs,
        sensors: &Sensors,
        now: Millis,
        wishes: &mut Selections,
    ) {
        let Some(figures) = &amp.panel_fail_safe else { return };
        let is_silent = inputs.ignition.is_on() && inputs.switches.is_none();
        // The panel had been silent for a pin's timeout before that showed.
        self.is_active = self.silence.lasts(now, is_silent, figures.after_s - PIN_TIMEOUT.seconds());
        if !self.is_active {
            return;
        }
        let is_cold = sensors.ambient_c < figures.ambient_c
            && inputs.coolant_c.is_some_and(|coolant_c| coolant_c < figures.coolant_c);
        let (mode, intake) =
            if is_cold { (Some(Mode::Def), Intake::Fresh) } else { (None, Intake::PartFresh) };
        *wishes = Selections { on: true, ac: true, fan: None, mode, intake: Some(intake), ..*wishes };
    }
}
