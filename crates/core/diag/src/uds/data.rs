//! Services 22, 2E and 2F: the data monitor, workshop settings and active tests.

use super::{
    ADJUST, Answer, BAD_LENGTH, FREEZE_STATE, RETURN_CONTROL, SESSION_DID, VIN, VIN_DID, record, split_id,
};
use crate::{Application, Control, Nrc};

/// Identifiers that the ECU lacks are left out, as long as it has one.
pub(super) fn read(request: &[u8], session: u8, ecu: &dyn Application) -> Answer {
    let (dids @ [_, ..], []) = request.as_chunks() else { return Err(BAD_LENGTH) };
    let data = |did| match did {
        SESSION_DID => Some(vec![session]),
        VIN_DID => Some(VIN.to_vec()),
        _ => ecu.read(did),
    };
    let dids = dids.iter().copied().map(u16::from_be_bytes);
    let records: Vec<u8> = dids.filter_map(|did| Some(record(did, &data(did)?))).flatten().collect();
    if records.is_empty() { Err(Nrc::RequestOutOfRange) } else { Ok(records) }
}

pub(super) fn write(request: &[u8], ecu: &mut dyn Application) -> Answer {
    let (did, data @ [_, ..]) = split_id(request)? else { return Err(BAD_LENGTH) };
    if data.len() != ecu.setting_len(did).ok_or(Nrc::RequestOutOfRange)? {
        return Err(BAD_LENGTH);
    }
    ecu.write(did, data)?;
    Ok(record(did, &[]))
}

pub(super) fn control(request: &[u8], ecu: &mut dyn Application) -> Answer {
    let (did, &[parameter, ref state @ ..]) = split_id(request)? else { return Err(BAD_LENGTH) };
    let len = ecu.output_len(did).ok_or(Nrc::RequestOutOfRange)?;
    let (control, wanted_len) = match parameter {
        RETURN_CONTROL => (Control::Release, 0),
        FREEZE_STATE => (Control::Freeze, 0),
        ADJUST => (Control::Hold(state), len),
        _ => return Err(Nrc::RequestOutOfRange),
    };
    if state.len() != wanted_len {
        return Err(BAD_LENGTH);
    }
    Ok([record(did, &[parameter]), ecu.control(did, control)?].concat())
}
