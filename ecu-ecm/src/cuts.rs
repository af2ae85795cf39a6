//! CMP-1, CMP-11 and FSF-5: what stops the compressor although it is wanted.

use acnet_control::latch;
use acnet_model::named_enum;
use acnet_signals::Ignition;
use acnet_vehicle::Ecm;

use crate::inputs::Inputs;

named_enum! {
    /// Why the ECM would stop the compressor. When several hold, the first in this order is named.
    pub enum CutReason {
        None = "none",
        HighPressure = "high-pressure",
        LowPressure = "low-pressure",
        PressureSensor = "pressure-sensor",
        Cranking = "cranking",
        EngineStopped = "engine-stopped",
        Overheating = "overheating",
        HighLoad = "high-load",
        HighRpm = "high-rpm",
        LowRpm = "low-rpm",
    }
}

/// The cuts that have hysteresis.
#[derive(Clone, Default)]
pub(crate) struct Cuts {
    high_pressure: bool,
    low_pressure: bool,
    overheating: bool,
    high_load: bool,
    high_rpm: bool,
    low_rpm: bool,
}

impl Cuts {
    pub(crate) fn step(&mut self, figures: &Ecm, inputs: &Inputs, coolant_c: f64) -> CutReason {
        self.watch_pressure(figures, inputs);
        self.watch_engine(figures, inputs, coolant_c);
        let cuts = [
            (self.high_pressure, CutReason::HighPressure),
            (self.low_pressure, CutReason::LowPressure),
            (matches!(inputs.pressure_mpa, Some(Err(_))), CutReason::PressureSensor),
            (inputs.ignition == Ignition::Start, CutReason::Cranking),
            (inputs.ignition != Ignition::On || inputs.engine_rpm == 0.0, CutReason::EngineStopped),
            (self.overheating, CutReason::Overheating),
            (self.high_load, CutReason::HighLoad),
            (self.high_rpm, CutReason::HighRpm),
            (self.low_rpm, CutReason::LowRpm),
        ];
        cuts.into_iter().find(|(holds, _)| *holds).map_or(CutReason::None, |(_, reason)| reason)
    }

    fn watch_pressure(&mut self, figures: &Ecm, inputs: &Inputs) {
        let (Some(band), Some(mpa)) = (&figures.pressure_cut, inputs.valid_pressure_mpa()) else {
            (self.high_pressure, self.low_pressure) = (false, false);
            return;
        };
        band.latch_high(&mut self.high_pressure, mpa, figures.high_limit_mpa(band, inputs.engine_rpm));
        band.latch_low(&mut self.low_pressure, mpa);
    }

    fn watch_engine(&mut self, figures: &Ecm, inputs: &Inputs, coolant_c: f64) {
        let limits = &figures.load_cut;
        let (pedal_pct, rpm) = (inputs.pedal_pct, inputs.engine_rpm);
        latch(
            &mut self.overheating,
            coolant_c >= limits.overheat_cut_c,
            coolant_c <= limits.overheat_release_c,
        );
        latch(&mut self.high_load, pedal_pct >= limits.pedal_cut_pct, pedal_pct <= limits.pedal_release_pct);
        latch(&mut self.high_rpm, rpm >= limits.high_cut_rpm, rpm <= limits.high_release_rpm);
        latch(&mut self.low_rpm, rpm <= limits.low_cut_rpm, rpm >= limits.low_release_rpm);
    }
}
