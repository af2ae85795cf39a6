//! OBD-II (SAE J1979): live data, the freeze frame, codes, clearing them, and the vehicle's identity.

use std::ops::RangeInclusive;

use crate::{Application, CodeNumber, Engine, Nrc, Obd, PENDING, uds};

/// The service identifiers that belong to OBD-II.
pub(crate) const MODES: RangeInclusive<u8> = 0x01..=0x0A;
const MAX_PIDS: usize = 6;
/// Every 32nd PID is a bitmap of the next 32.
const BITMAP_STEP: u8 = 0x20;
/// An acronym of four bytes, a hyphen, and a name of fifteen.
const ECU_NAME: &[u8; 20] = b"ECM\0-EngineControl\0\0";
/// PID 1C: OBD-II as the California Air Resources Board defines it (assumed).
const OBD_STANDARD: u8 = 0x01;
/// The number of the one freeze frame.
const FREEZE_FRAME: u8 = 0x00;

/// Each PID that is supported, with its data.
type Table = Vec<(u8, Vec<u8>)>;

/// The data of a positive response. What is malformed or unsupported gets a code that is never sent in
/// answer to a functional request, since the standard asks for silence.
pub(crate) fn answer(mode: u8, parameters: &[u8], ecu: &mut dyn Application) -> Result<Vec<u8>, Nrc> {
    let (obd, codes) = (ecu.obd().ok_or(Nrc::ServiceNotSupported)?, ecu.codes());
    let with_status = |mask: u8| -> Vec<_> {
        codes.iter().filter(|code| code.status & mask != 0).map(|code| code.number).collect()
    };
    match (mode, parameters.len()) {
        (0x01, 1..=MAX_PIDS) => look_up(parameters.chunks(1), &live_data(&obd, with_status(0xFF).len())),
        // Each PID comes with the frame's number. python-OBD leaves that out, and expects none in the answer.
        (0x02, 1 | 2 | 4 | 6) => {
            let requests = parameters.chunks(2).filter(|request| matches!(request, [_] | [_, FREEZE_FRAME]));
            look_up(requests, &freeze_frame(&obd))
        }
        (0x03, 0) => Ok(list(&with_status(0xFF))),
        (0x04, 0) => {
            ecu.clear_codes(None);
            Ok(Vec::new())
        }
        (0x07, 0) => Ok(list(&with_status(PENDING))),
        (0x09, 1..=MAX_PIDS) => {
            let one_item = |item: &[u8]| [&[1], item].concat();
            look_up(parameters.chunks(1), &[(0x02, one_item(uds::VIN)), (0x0A, one_item(ECU_NAME))])
        }
        (0x0A, 0) => Ok(list(&obd.permanent_codes)),
        (0x01..=0x04 | 0x07 | 0x09 | 0x0A, _) => Err(Nrc::SubFunctionNotSupported),
        _ => Err(Nrc::ServiceNotSupported),
    }
}

fn list(codes: &[CodeNumber]) -> Vec<u8> {
    [codes.len() as u8].into_iter().chain(codes.iter().flat_map(|code| code.0.to_be_bytes())).collect()
}

fn live_data(obd: &Obd, stored_codes: usize) -> Table {
    let monitors = vec![u8::from(obd.malfunction_lamp) << 7 | stored_codes as u8, 0, 0, 0];
    [vec![(0x01, monitors), (0x1C, vec![OBD_STANDARD])], readings(&obd.engine)].concat()
}

/// The code 0000 says that there is no freeze frame.
fn freeze_frame(obd: &Obd) -> Table {
    match &obd.freeze_frame {
        Some((code, engine)) => [vec![(0x02, code.0.to_be_bytes().to_vec())], readings(engine)].concat(),
        None => vec![(0x02, vec![0, 0])],
    }
}

/// The casts saturate, as the standard asks of a value beyond its PID's range.
fn readings(engine: &Engine) -> Table {
    let byte = |value: f64| vec![value.round() as u8];
    let word = |value: f64| (value.round() as u16).to_be_bytes().to_vec();
    vec![
        (0x05, byte(engine.coolant_c + 40.0)),
        (0x0C, word(engine.rpm * 4.0)),
        (0x0D, byte(engine.speed_kph)),
        (0x42, word(engine.battery_v * 1000.0)),
        (0x46, byte(engine.ambient_c + 40.0)),
        (0x5A, byte(engine.pedal_pct * 255.0 / 100.0)),
    ]
}

/// Each of the requests whose first byte is a supported PID, followed by its data.
fn look_up<'a>(requests: impl Iterator<Item = &'a [u8]>, table: &[(u8, Vec<u8>)]) -> Result<Vec<u8>, Nrc> {
    let data = |pid: u8| match table.iter().find(|(known, _)| *known == pid) {
        Some((_, data)) => Some(data.clone()),
        None if pid.is_multiple_of(BITMAP_STEP) => bitmap(pid, table),
        None => None,
    };
    let records: Vec<u8> =
        requests.filter_map(|request| Some([request, &data(request[0])?].concat())).flatten().collect();
    if records.is_empty() { Err(Nrc::SubFunctionNotSupported) } else { Ok(records) }
}

/// From the highest bit, the PIDs after `base`. The lowest stands for the next bitmap, and so for all beyond.
fn bitmap(base: u8, table: &[(u8, Vec<u8>)]) -> Option<Vec<u8>> {
    let later = table.iter().filter(|(pid, _)| *pid > base);
    let bits = later.fold(0u32, |bits, (pid, _)| bits | 1 << BITMAP_STEP.saturating_sub(pid - base));
    (bits != 0).then(|| bits.to_be_bytes().to_vec())
}
