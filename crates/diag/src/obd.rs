//! OBD-II (SAE J1979): live data, stored codes, clearing them, and the vehicle's identity.

use std::ops::RangeInclusive;

use crate::{Application, CodeNumber, Engine, Nrc, uds};

/// The service identifiers that belong to OBD-II.
pub(crate) const MODES: RangeInclusive<u8> = 0x01..=0x0A;
const MAX_PIDS: usize = 6;
/// Every 32nd PID is a bitmap of the next 32.
const BITMAP_STEP: u8 = 0x20;
/// An acronym of four bytes, a hyphen, and a name of fifteen.
const ECU_NAME: &[u8; 20] = b"ECM\0-EngineControl\0\0";

/// The data of a positive response. What is malformed or unsupported gets a code that is never sent in
/// answer to a functional request, since the standard asks for silence.
pub(crate) fn answer(mode: u8, parameters: &[u8], ecu: &mut dyn Application) -> Result<Vec<u8>, Nrc> {
    let engine = ecu.engine().ok_or(Nrc::ServiceNotSupported)?;
    let codes: Vec<_> = ecu.codes().iter().filter(|code| code.status != 0).map(|code| code.number).collect();
    match (mode, parameters.len()) {
        (0x01, 1..=MAX_PIDS) => look_up(parameters, &live_data(&engine, &codes)),
        (0x03, 0) => {
            let numbers = codes.iter().flat_map(|code| code.0.to_be_bytes());
            Ok([codes.len() as u8].into_iter().chain(numbers).collect())
        }
        (0x04, 0) => {
            ecu.clear_codes(None);
            Ok(Vec::new())
        }
        (0x09, 1..=MAX_PIDS) => {
            let one_item = |item: &[u8]| [&[1], item].concat();
            look_up(parameters, &[(0x02, one_item(uds::VIN)), (0x0A, one_item(ECU_NAME))])
        }
        (0x01 | 0x03 | 0x04 | 0x09, _) => Err(Nrc::SubFunctionNotSupported),
        _ => Err(Nrc::ServiceNotSupported),
    }
}

/// The casts saturate, as the standard asks of a value beyond its PID's range.
fn live_data(engine: &Engine, codes: &[CodeNumber]) -> [(u8, Vec<u8>); 5] {
    let byte = |value: f64| vec![value.round() as u8];
    [
        (0x01, vec![u8::from(engine.malfunction_lamp) << 7 | codes.len() as u8, 0, 0, 0]),
        (0x05, byte(engine.coolant_c + 40.0)),
        (0x0C, ((engine.rpm * 4.0).round() as u16).to_be_bytes().to_vec()),
        (0x0D, byte(engine.speed_kph)),
        (0x5A, byte(engine.pedal_pct * 255.0 / 100.0)),
    ]
}

/// Each of the PIDs that is supported, followed by its data.
fn look_up(pids: &[u8], table: &[(u8, Vec<u8>)]) -> Result<Vec<u8>, Nrc> {
    let data = |pid: u8| match table.iter().find(|(known, _)| *known == pid) {
        Some((_, data)) => Some(data.clone()),
        None if pid.is_multiple_of(BITMAP_STEP) => bitmap(pid, table),
        None => None,
    };
    let records: Vec<u8> =
        pids.iter().filter_map(|&pid| Some([vec![pid], data(pid)?].concat())).flatten().collect();
    if records.is_empty() { Err(Nrc::SubFunctionNotSupported) } else { Ok(records) }
}

/// From the highest bit, the PIDs after `base`. The lowest stands for the next bitmap, and so for all beyond.
fn bitmap(base: u8, table: &[(u8, Vec<u8>)]) -> Option<Vec<u8>> {
    let later = table.iter().filter(|(pid, _)| *pid > base);
    let bits = later.fold(0u32, |bits, (pid, _)| bits | 1 << BITMAP_STEP.saturating_sub(pid - base));
    (bits != 0).then(|| bits.to_be_bytes().to_vec())
}
