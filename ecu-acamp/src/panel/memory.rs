//! The amp's non-volatile memory: 40 bits, which the plant keeps for it.

use acnet_signals::{Intake, Mode};
use acnet_vehicle::Ecv;

use super::{Dial, Selections};

/// What a workshop can change: CMP-9, and the trimmers of DIA-4.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    /// Whole degrees; `None` is the vehicle's own figure.
    pub(crate) evaporator_target_c: Option<u64>,
    /// Half degrees added to the set temperature.
    temperature_trim: i64,
    /// AUTO uses D/F where it would use FOOT.
    pub(crate) foot_trim: bool,
    /// An intake that the driver chose outlasts ignition off.
    pub(crate) keeps_inlet: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { evaporator_target_c: None, temperature_trim: 0, foot_trim: false, keeps_inlet: true }
    }
}

impl Settings {
    pub(crate) const EVAPORATOR_TARGETS_C: [f64; 2] = [3.0, 12.0];
    const MOST_TRIM: i64 = 6;

    /// The evaporator's target upper limit.
    pub(crate) fn evaporator_limit_c(&self, figures: &Ecv) -> f64 {
        let [least_c, most_c] = Self::EVAPORATOR_TARGETS_C;
        self.evaporator_target_c.map_or(figures.target_c, |celsius| (celsius as f64).clamp(least_c, most_c))
    }

    pub(crate) fn temperature_trim_c(&self) -> f64 {
        self.temperature_trim as f64 / 2.0
    }

    /// Takes the nearest half degree within ±3 °C.
    pub(crate) fn set_temperature_trim_c(&mut self, celsius: f64) {
        self.temperature_trim = ((celsius * 2.0).round() as i64).clamp(-Self::MOST_TRIM, Self::MOST_TRIM);
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Memory {
    pub(crate) selections: Selections,
    pub(crate) settings: Settings,
}

/// The bits of each field, in the order of [`Memory::pack`].
const WIDTHS: [u32; 15] = [1, 1, 1, 1, 1, 3, 3, 2, 5, 5, 5, 4, 4, 1, 1];

impl Memory {
    /// An optional field is 0 for `None`.
    pub(crate) fn pack(&self) -> u64 {
        let Memory { selections: chosen, settings } = self;
        let fields: [u64; WIDTHS.len()] = [
            chosen.on.into(),
            chosen.ac.into(),
            chosen.max_ac.into(),
            chosen.max_def.into(),
            chosen.dual.into(),
            chosen.fan.unwrap_or(0),
            chosen.mode.map_or(0, |mode| mode as u64 + 1),
            chosen.intake.map_or(0, |intake| intake as u64 + 1),
            chosen.driver.0,
            chosen.passenger.0,
            chosen.rear.map_or(0, |dial| dial.0 + 1),
            settings.evaporator_target_c.unwrap_or(0),
            (settings.temperature_trim + Settings::MOST_TRIM) as u64,
            settings.foot_trim.into(),
            settings.keeps_inlet.into(),
        ];
        fields.into_iter().zip(WIDTHS).fold(0, |bits, (field, width)| bits << width | field)
    }

    /// Any bits give a memory that is safe to work from.
    pub(crate) fn unpack(bits: u64) -> Memory {
        let mut below: u32 = WIDTHS.iter().sum();
        let [
            on,
            ac,
            max_ac,
            max_def,
            dual,
            fan,
            mode,
            intake,
            driver,
            passenger,
            rear,
            target,
            trim,
            foot,
            inlet,
        ] = WIDTHS.map(|width| {
            below -= width;
            bits >> below & ((1 << width) - 1)
        });
        let selections = Selections {
            on: on != 0,
            ac: ac != 0,
            max_ac: max_ac != 0,
            max_def: max_def != 0,
            dual: dual != 0,
            fan: (fan != 0).then_some(fan),
            mode: mode.checked_sub(1).map(Mode::from_raw),
            intake: intake.checked_sub(1).map(Intake::from_raw),
            driver: Dial::at(driver),
            passenger: Dial::at(passenger),
            rear: rear.checked_sub(1).map(Dial::at),
        };
        let settings = Settings {
            evaporator_target_c: (target != 0).then_some(target),
            temperature_trim: (trim as i64 - Settings::MOST_TRIM).min(Settings::MOST_TRIM),
            foot_trim: foot != 0,
            keeps_inlet: inlet != 0,
        };
        Memory { selections, settings }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_survives_at_both_of_its_ends() {
        let selections = Selections {
            on: true,
            ac: true,
            max_ac: true,
            max_def: true,
            dual: true,
            fan: Some(7),
            mode: Some(Mode::Def),
            intake: Some(Intake::PartFresh),
            driver: Dial::HOTTEST,
            passenger: Dial::HOTTEST,
            rear: Some(Dial::HOTTEST),
        };
        let settings = Settings {
            evaporator_target_c: Some(12),
            temperature_trim: 6,
            foot_trim: true,
            keeps_inlet: true,
        };
        let automatic = Selections { fan: None, mode: None, intake: None, ..Selections::default() };
        let least = Settings { temperature_trim: -6, keeps_inlet: false, ..Settings::default() };
        for memory in [Memory { selections, settings }, Memory { selections: automatic, settings: least }] {
            assert!(memory.pack() < 1 << 40);
            assert_eq!(Memory::unpack(memory.pack()), memory);
        }
    }
}
