//! An ECU's tables, as UDS and OBD-II see them.

use acnet_control::Millis;
use acnet_diag::{Application, CodeNumber, CodeRecord, Control, Engine, Nrc};
use acnet_signals::Typed;
use acnet_signals::pins::EcmOutputs;

use super::Encoding;
use crate::ecu::core::Core;
use crate::ecu::{ActiveTest, Code, Logic, Reading, Routine, Setting, codes};
use crate::{Dtc, NodeId, Value};

pub(super) struct Served<'a, L> {
    pub(super) now: Millis,
    pub(super) core: &'a mut Core<L>,
    pub(super) must_restart: bool,
}

fn reading_named<L: Logic>(name: &str) -> Option<&'static Reading<L>> {
    L::READINGS.iter().find(|reading| reading.spec.name == name)
}

fn number(code: &Code) -> CodeNumber {
    CodeNumber::of(code.name).expect("a code is named as in SAE J2012")
}

impl<L: Logic> Served<'_, L> {
    fn value(&self, reading: &Reading<L>) -> Value {
        reading.spec.shown((reading.get)(&self.core.logic))
    }

    fn test(&self, did: u16) -> Option<&'static ActiveTest> {
        L::TESTS.iter().copied().find(|it| it.did == did && (it.fitted)(&self.core.vehicle))
    }

    fn setting(&self, did: u16) -> Option<&'static Setting<L>> {
        L::SETTINGS.iter().find(|it| it.did == did && (it.fitted)(&self.core.vehicle))
    }

    fn routine(&self, id: u16) -> Option<&'static Routine<L>> {
        L::ROUTINES.iter().find(|it| it.id == id && (it.fitted)(&self.core.vehicle))
    }

    /// What the output is held at, or else the reading of the same name.
    fn output_state(&self, test: &ActiveTest) -> Vec<u8> {
        let encoding = Encoding::of(&test.spec);
        match self.core.tests.iter().find(|(did, _)| *did == test.did) {
            Some(&(_, level)) => encoding.encode_level(level),
            None => encoding.encode(&reading_named(test.spec.name).map(|it| self.value(it)).into()),
        }
    }

    fn require_ignition(&self) -> Result<(), Nrc> {
        if self.core.ignition.is_on() { Ok(()) } else { Err(Nrc::ConditionsNotCorrect) }
    }
}

impl<L: Logic> Application for Served<'_, L> {
    fn read(&self, did: u16) -> Option<Vec<u8>> {
        if let Some(reading) = L::READINGS.iter().find(|it| it.did == Some(did)) {
            Some(Encoding::of(&reading.spec).encode(&self.value(reading)))
        } else if let Some(setting) = self.setting(did) {
            Some(Encoding::of(&setting.spec).encode_level((setting.get)(&self.core.logic)))
        } else {
            self.test(did).map(|test| self.output_state(test))
        }
    }

    fn setting_len(&self, did: u16) -> Option<usize> {
        self.setting(did).map(|setting| Encoding::of(&setting.spec).size())
    }

    fn write(&mut self, did: u16, data: &[u8]) -> Result<(), Nrc> {
        let setting = self.setting(did).ok_or(Nrc::RequestOutOfRange)?;
        let level = Encoding::of(&setting.spec).decode_level(data).ok_or(Nrc::RequestOutOfRange)?;
        if (setting.set)(&mut self.core.logic, level) { Ok(()) } else { Err(Nrc::ConditionsNotCorrect) }
    }

    fn output_len(&self, did: u16) -> Option<usize> {
        self.test(did).map(|test| Encoding::of(&test.spec).size())
    }

    fn control(&mut self, did: u16, control: Control) -> Result<Vec<u8>, Nrc> {
        let test = self.test(did).ok_or(Nrc::RequestOutOfRange)?;
        let level = |state: &[u8], otherwise| {
            let level = Encoding::of(&test.spec).decode_level(state).ok_or(otherwise)?;
            self.require_ignition().map(|()| Some(level))
        };
        let held = match control {
            Control::Release => None,
            Control::Freeze => level(&self.output_state(test), Nrc::ConditionsNotCorrect)?,
            Control::Hold(state) => level(state, Nrc::RequestOutOfRange)?,
        };
        self.core.tests.retain(|(other, _)| *other != did);
        self.core.tests.extend(held.map(|level| (did, level)));
        // The response to a release shows what the logic makes of the output.
        self.core.step(self.now);
        Ok(self.output_state(test))
    }

    fn release_outputs(&mut self) {
        self.core.tests.clear();
    }

    fn routine_runs(&self, id: u16) -> Option<bool> {
        self.routine(id).map(|routine| (routine.is_running)(&self.core.logic))
    }

    fn start_routine(&mut self, id: u16) -> Result<(), Nrc> {
        self.require_ignition()?;
        (self.routine(id).ok_or(Nrc::RequestOutOfRange)?.start)(&mut self.core.logic);
        Ok(())
    }

    fn status_mask(&self) -> u8 {
        Dtc::STATUS_MASK
    }

    fn codes(&self) -> Vec<CodeRecord> {
        let encoded = |(name, value): &(&str, Value)| {
            let reading = reading_named::<L>(name)?;
            Some((reading.did?, Encoding::of(&reading.spec).encode(value)))
        };
        let record = |code: &Code| {
            let stored = self.core.codes.stored().find(|dtc| dtc.code == code);
            CodeRecord {
                number: number(code),
                status: stored.map_or(0, Dtc::status),
                snapshot: stored.iter().flat_map(|dtc| &dtc.snapshot).filter_map(encoded).collect(),
            }
        };
        codes::<L>().into_iter().map(record).collect()
    }

    fn clear_codes(&mut self, only: Option<CodeNumber>) {
        self.core.codes.forget(|code| only.is_none_or(|only| only == number(code)));
    }

    fn restart(&mut self) {
        self.must_restart = true;
    }

    fn engine(&self) -> Option<Engine> {
        let get = |name| reading_named(name).and_then(|it| self.value(it).number()).unwrap_or_default();
        (L::NODE == NodeId::Ecm).then(|| Engine {
            rpm: get("ecm.engine_rpm"),
            coolant_c: get("ecm.coolant_c"),
            speed_kph: get("ecm.speed_kph"),
            pedal_pct: get("ecm.pedal_pct"),
            malfunction_lamp: EcmOutputs::decode(self.core.outbox.payload(EcmOutputs::LAYOUT))
                .malfunction_lamp,
        })
    }
}
