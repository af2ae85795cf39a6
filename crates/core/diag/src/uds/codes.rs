//! Services 14 and 19: clearing and reading trouble codes.

use super::{
    ALL_CODES, Answer, BAD_LENGTH, CODES_BY_STATUS, COUNT_BY_STATUS, SNAPSHOT, SNAPSHOT_BY_CODE,
    SNAPSHOT_LIST, SUPPORTED_CODES, record,
};
use crate::{Application, CodeRecord, Nrc};

/// Two bytes as in OBD-II, then a failure type.
const SAE_J2012_FORMAT: u8 = 0x00;
const ALL_SNAPSHOTS: u8 = 0xFF;

pub(super) fn clear(request: &[u8], ecu: &mut dyn Application) -> Answer {
    let only = match request.try_into().map_err(|_| BAD_LENGTH)? {
        ALL_CODES => None,
        bytes => Some(find(&ecu.codes(), bytes)?.number),
    };
    ecu.clear_codes(only);
    Ok(Vec::new())
}

pub(super) fn read(report: u8, request: &[u8], ecu: &dyn Application) -> Answer {
    let codes = ecu.codes();
    let matching = |mask: u8| codes.iter().filter(move |code| code.status & mask != 0);
    let head = [ecu.status_mask()].into_iter();
    match (report, request) {
        (COUNT_BY_STATUS, &[mask]) => {
            let count = matching(mask).count() as u16;
            Ok(head.chain([SAE_J2012_FORMAT]).chain(count.to_be_bytes()).collect())
        }
        (CODES_BY_STATUS, &[mask]) => {
            Ok(head.chain(matching(mask).flat_map(|it| tagged(it, it.status))).collect())
        }
        (SUPPORTED_CODES, []) => Ok(head.chain(codes.iter().flat_map(|it| tagged(it, it.status))).collect()),
        (SNAPSHOT_LIST, []) => Ok(codes
            .iter()
            .filter(|it| !it.snapshot.is_empty())
            .flat_map(|it| tagged(it, SNAPSHOT))
            .collect()),
        (SNAPSHOT_BY_CODE, &[a, b, c, SNAPSHOT | ALL_SNAPSHOTS]) => {
            find(&codes, [a, b, c]).map(with_snapshot)
        }
        (SNAPSHOT_BY_CODE, [_, _, _, _]) => Err(Nrc::RequestOutOfRange),
        (COUNT_BY_STATUS | CODES_BY_STATUS | SUPPORTED_CODES | SNAPSHOT_LIST | SNAPSHOT_BY_CODE, _) => {
            Err(BAD_LENGTH)
        }
        _ => Err(Nrc::SubFunctionNotSupported),
    }
}

fn find(codes: &[CodeRecord], bytes: [u8; 3]) -> Result<&CodeRecord, Nrc> {
    codes.iter().find(|code| code.number.uds_bytes() == bytes).ok_or(Nrc::RequestOutOfRange)
}

/// The code's bytes, and one more.
fn tagged(code: &CodeRecord, tag: u8) -> Vec<u8> {
    [&code.number.uds_bytes()[..], &[tag]].concat()
}

fn with_snapshot(code: &CodeRecord) -> Vec<u8> {
    let mut data = tagged(code, code.status);
    if !code.snapshot.is_empty() {
        data.extend([SNAPSHOT, code.snapshot.len() as u8]);
        data.extend(code.snapshot.iter().flat_map(|(did, value)| record(*did, value)));
    }
    data
}
