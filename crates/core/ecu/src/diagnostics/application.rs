//! An ECU's tables, as UDS and OBD-II see them.

use acnet_control::Millis;
use acnet_diag::{Application, CodeNumber, CodeRecord, Control, Engine, Nrc, Obd};
use acnet_model::{Code, Dtc, Value, ValueId};
use acnet_signals::Typed;
use acnet_signals::pins::EcmOutputs;

use super::Encoding;
use crate::core::Core;
use crate::{ActiveTest, Logic, ObdReadings, Reading, Routine, Setting, codes};

pub(super) struct Served<'a, L> {
    pub(super) now: Millis,
    pub(super) core: &'a mut Core,
    pub(super) logic: &'a mut L,
    pub(super) has_stored: bool,
    pub(super) must_restart: bool,
}

fn number(code: &Code) -> CodeNumber {
    CodeNumber::of(code.name).expect("a code is named as in SAE J2012")
}

impl<L: Logic> Served<'_, L> {
    fn test(&self, did: u16) -> Option<&'static ActiveTest> {
        L::TESTS.iter().copied().find(|it| it.did == did && self.core.vehicle.meets(it.needs))
    }

    fn setting(&self, did: u16) -> Option<&'static Setting<L>> {
        L::SETTINGS.iter().find(|it| it.did == did && self.core.vehicle.meets(it.needs))
    }

    fn routine(&self, id: u16) -> Option<&'static Routine<L>> {
        L::ROUTINES.iter().find(|it| it.id == id && self.core.vehicle.meets(it.needs))
    }

    /// Sets or ends the hold on an output, and returns the state that the logic then gives it.
    fn hold(&mut self, did: u16, level: Option<f64>) -> Result<Vec<u8>, Nrc> {
        self.core.tests.retain(|(other, _)| *other != did);
        self.core.tests.extend(level.map(|level| (did, level)));
        self.core.step(self.logic, self.now);
        self.read(did).ok_or(Nrc::RequestOutOfRange)
    }

    fn require_ignition(&self) -> Result<(), Nrc> {
        if self.core.wakefulness.ignition().is_on() { Ok(()) } else { Err(Nrc::ConditionsNotCorrect) }
    }
}

impl<L: Logic> Application for Served<'_, L> {
    /// An output has the identifier of its reading. One that the vehicle lacks cannot be read either.
    fn read(&self, did: u16) -> Option<Vec<u8>> {
        if let Some(setting) = self.setting(did) {
            return Some(Encoding::of(&setting.spec).encode_level((setting.get)(self.logic)));
        }
        let is_lacking = L::TESTS.iter().any(|it| it.did == did) && self.test(did).is_none();
        let reading = L::READINGS.iter().find(|it| it.did == Some(did) && !is_lacking)?;
        Some(Encoding::of(&reading.spec).encode(&reading.read(self.logic)))
    }

    fn setting_len(&self, did: u16) -> Option<usize> {
        self.setting(did).map(|setting| Encoding::of(&setting.spec).size())
    }

    fn write(&mut self, did: u16, data: &[u8]) -> Result<(), Nrc> {
        let setting = self.setting(did).ok_or(Nrc::RequestOutOfRange)?;
        let level = Encoding::of(&setting.spec).decode_level(data).ok_or(Nrc::RequestOutOfRange)?;
        self.has_stored = (setting.set)(self.logic, level);
        if self.has_stored { Ok(()) } else { Err(Nrc::ConditionsNotCorrect) }
    }

    fn output_len(&self, did: u16) -> Option<usize> {
        self.test(did).map(|test| Encoding::of(&test.spec).size())
    }

    fn control(&mut self, did: u16, control: Control) -> Result<Vec<u8>, Nrc> {
        let encoding = Encoding::of(&self.test(did).ok_or(Nrc::RequestOutOfRange)?.spec);
        let wanted = match control {
            Control::Release => return self.hold(did, None),
            Control::Freeze => self.read(did).unwrap_or_default(),
            Control::Hold(state) => state.to_vec(),
        };
        let level = encoding.decode_level(&wanted).ok_or(Nrc::RequestOutOfRange)?;
        self.require_ignition()?;
        let before = self.core.tests.iter().find(|(other, _)| *other == did).map(|(_, level)| *level);
        if self.hold(did, Some(level))? == wanted {
            return Ok(wanted);
        }
        // The logic knows better: an outlet mode that this vehicle lacks, say.
        self.hold(did, before).and(Err(Nrc::RequestOutOfRange))
    }

    fn release_outputs(&mut self) {
        self.core.tests.clear();
    }

    fn routine_runs(&self, id: u16) -> Option<bool> {
        self.routine(id).map(|routine| (routine.is_running)(self.logic))
    }

    fn start_routine(&mut self, id: u16) -> Result<(), Nrc> {
        self.require_ignition()?;
        (self.routine(id).ok_or(Nrc::RequestOutOfRange)?.start)(self.logic);
        Ok(())
    }

    fn status_mask(&self) -> u8 {
        Dtc::STATUS_MASK
    }

    fn codes(&self) -> Vec<CodeRecord> {
        let encoded = |(id, value): &(ValueId, Value)| {
            Some((L::READINGS[id.place].did?, Encoding::of(id).encode(value)))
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
        self.core.codes.clear(|code| only.is_none_or(|only| only == number(code)));
    }

    fn restart(&mut self) {
        self.must_restart = true;
    }

    fn obd(&self) -> Option<Obd> {
        let readings = &L::OBD?;
        let frozen = |dtc: &Dtc| {
            let stored = |reading: &Reading<L>| {
                dtc.snapshot.iter().find(|(id, _)| L::READINGS[id.place].did == reading.did)?.1.number()
            };
            (number(dtc.code), engine(readings, stored))
        };
        let memory = &self.core.codes;
        // A code that lights the lamp goes before any other, and then the oldest.
        let first = memory.stored().min_by_key(|dtc| !dtc.code.lights_lamp);
        let permanent = memory.kept.dtcs.iter().filter(|dtc| dtc.is_permanent());
        let outputs = EcmOutputs::decode(self.core.outbox.payload(EcmOutputs::LAYOUT));
        Some(Obd {
            engine: engine(readings, |reading| reading.read(self.logic).number()),
            freeze_frame: first.map(frozen),
            permanent_codes: permanent.map(|dtc| number(dtc.code)).collect(),
            malfunction_lamp: outputs.malfunction_lamp,
        })
    }
}

fn engine<L>(readings: &ObdReadings<L>, read: impl Fn(&Reading<L>) -> Option<f64>) -> Engine {
    let get = |reading| read(reading).unwrap_or_default();
    Engine {
        rpm: get(&readings.rpm),
        coolant_c: get(&readings.coolant_c),
        speed_kph: get(&readings.speed_kph),
        pedal_pct: get(&readings.pedal_pct),
        battery_v: get(&readings.battery_v),
        ambient_c: get(&readings.ambient_c),
    }
}
