//! A/C ON, the ECV's duty and the fan strength that the amp asks for.

mod defrost;
mod ecv;
mod freeze;
mod oil;

use acnet_ecu::Cycle;
use acnet_model::named_enum;
use acnet_signals::Mode;
use acnet_vehicle::Vehicle;

use crate::inputs::{Inputs, valid};
use crate::outputs::Commands;
use crate::panel::{Selections, Settings};
use crate::sensors::Sensors;
use defrost::DefrostRequest;
use ecv::Ecv;
use freeze::Freeze;
use oil::OilCirculation;

named_enum! {
    /// Why the amp withholds A/C ON. When several hold, the first in this order is named.
    #[derive(Default)]
    pub enum OffReason {
        None = "none",
        #[default]
        IgnitionOff = "ignition-off",
        BlowerOff = "blower-off",
        SwitchedOff = "switched-off",
        IntakeSensor = "intake-sensor",
        AmbientSensor = "ambient-sensor",
        FreezeProtection = "freeze-protection",
    }
}

#[derive(Clone, Default)]
pub(crate) struct Compressor {
    defrost: DefrostRequest,
    freeze: Freeze,
    ecv: Ecv,
    oil: OilCirculation,
    /// FAN-1: the speed stage and the pressure stage, from 0.
    pub(crate) fan_stages: [usize; 2],
    pub(crate) off_reason: OffReason,
}

impl Compressor {
    /// Sets A/C ON, the ECV's duty and the fan strength in `commands`.
    #[expect(clippy::too_many_arguments, reason = "these rules read nearly all that the amp knows")]
    pub(crate) fn step(
        &mut self,
        vehicle: &Vehicle,
        wishes: &Selections,
        settings: &Settings,
        inputs: &Inputs,
        sensors: &Sensors,
        cycle: &Cycle,
        commands: &mut Commands,
    ) {
        let amp = &vehicle.amp;
        let for_defrost = self.defrost.step(amp, wishes, commands.blower_on, cycle.now);
        let is_wanted = commands.blower_on && (wishes.ac || wishes.max_ac || for_defrost);
        self.oil.step(vehicle, inputs, cycle.now);
        let circulates_oil = self.oil.is_asked_for(cycle.now);
        commands.blower_on |= circulates_oil;

        let is_full_cold = wishes.driver.celsius() <= amp.panel.full_cold_c;
        let freezes = self.freeze.step(amp, sensors, is_full_cold, commands.mode);
        // REQ-1: A/C ON needs the ignition, the blower and a wish. FSF-5: a failed sensor withholds it.
        let reasons = [
            (!inputs.ignition.is_on(), OffReason::IgnitionOff),
            (!commands.blower_on, OffReason::BlowerOff),
            (!is_wanted && !circulates_oil, OffReason::SwitchedOff),
            (sensors.intake_c.is_none(), OffReason::IntakeSensor),
            (amp.freeze_by_ambient.is_some() && valid(inputs.ambient_c).is_none(), OffReason::AmbientSensor),
            (freezes, OffReason::FreezeProtection),
        ];
        self.off_reason = reasons.into_iter().find(|(holds, _)| *holds).map_or(OffReason::None, |(_, it)| it);
        commands.ac_on = self.off_reason == OffReason::None;

        commands.ecv_duty_pct = amp.ecv.as_ref().map_or(0.0, |figures| {
            let is_flat_out = is_full_cold || commands.mode == Mode::Def;
            let intake_c = sensors.intake_c.filter(|_| is_wanted);
            // CMP-4: with no current in its valve the compressor has no stroke, and would move no oil.
            let idle_pct = if self.oil.is_running(cycle.now) { 100.0 } else { 0.0 };
            self.ecv.step(figures, settings, intake_c, is_flat_out, cycle.dt_s).unwrap_or(idle_pct)
        });

        // FAN-1 and FAN-2: the fan strength goes by stages of speed and pressure, while cooling is wanted.
        commands.fan_strength_pct = amp.fan_stages.as_ref().map_or(0.0, |table| {
            let pressure_mpa = inputs.pressure_mpa.unwrap_or(0.0);
            let strength_pct = table.advance(&mut self.fan_stages, inputs.speed_kph, pressure_mpa);
            if is_wanted { strength_pct } else { 0.0 }
        });
    }

    /// The driver has turned the A/C switch off.
    pub(crate) fn switched_off(&mut self) {
        self.defrost.release();
    }
}
