//! UDS (ISO 14229-1): the numbers that both ends need, and the server's dispatcher.
//!
//! Each service checks a request in the order that the standard gives for its negative responses.

mod codes;
mod data;
mod routines;

use acnet_control::Millis;

use crate::{Application, Nrc, Service};

/// Set in the service identifier of a positive response.
pub const POSITIVE: u8 = 0x40;
/// The first byte of a negative response.
pub const NEGATIVE: u8 = 0x7F;
/// Set in a sub-function by a tester that wants no positive response.
const SUPPRESS_POSITIVE: u8 = 0x80;

pub const DEFAULT_SESSION: u8 = 0x01;
pub const EXTENDED_SESSION: u8 = 0x03;
/// S3: the extended session ends this long after the last request.
pub const SESSION_TIMEOUT: Millis = Millis(5000);
/// P2, which testers take as their timeout. A process on a busy laptop cannot promise the usual 50 ms.
pub const RESPONSE_TIME: Millis = Millis(1000);
/// P2*, the time after a "response pending".
pub const PENDING_TIME: Millis = Millis(5000);

/// Sub-functions of ReadDTCInformation.
pub const COUNT_BY_STATUS: u8 = 0x01;
pub const CODES_BY_STATUS: u8 = 0x02;
pub const SNAPSHOT_LIST: u8 = 0x03;
pub const SNAPSHOT_BY_CODE: u8 = 0x04;
pub const SUPPORTED_CODES: u8 = 0x0A;
/// The number of a code's only snapshot.
pub const SNAPSHOT: u8 = 0x01;
/// The group of every code, for ClearDiagnosticInformation.
pub const ALL_CODES: [u8; 3] = [0xFF; 3];

/// Parameters of InputOutputControlByIdentifier.
pub const RETURN_CONTROL: u8 = 0x00;
pub const FREEZE_STATE: u8 = 0x02;
pub const ADJUST: u8 = 0x03;

/// Sub-functions of RoutineControl.
pub const START_ROUTINE: u8 = 0x01;
pub const ROUTINE_RESULTS: u8 = 0x03;

pub const SESSION_DID: u16 = 0xF186;
pub const VIN_DID: u16 = 0xF190;
/// "acnet simulator", without the letters that a VIN may not have.
/// It ends in no 0, 1 or 2, which python-OBD strips as padding.
pub const VIN: &[u8; 17] = b"ACNETS1MULAT0R345";

const BAD_LENGTH: Nrc = Nrc::IncorrectMessageLengthOrInvalidFormat;

/// The data of a positive response, after its service identifier and any sub-function.
type Answer = Result<Vec<u8>, Nrc>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Dispatcher {
    is_extended: bool,
    /// The routines that have results to ask for.
    started: Vec<u16>,
}

impl Dispatcher {
    pub(crate) fn is_extended(&self) -> bool {
        self.is_extended
    }

    pub(crate) fn enter_default_session(&mut self, ecu: &mut dyn Application) {
        self.is_extended = false;
        ecu.release_outputs();
    }

    /// What follows the service identifier in a positive response, unless the tester wants none.
    pub(crate) fn answer(
        &mut self,
        service: u8,
        request: &[u8],
        ecu: &mut dyn Application,
    ) -> Result<Option<Vec<u8>>, Nrc> {
        use Service::*;
        match Service::from_repr(service) {
            Some(WriteDataByIdentifier | InputOutputControlByIdentifier | RoutineControl)
                if !self.is_extended =>
            {
                Err(Nrc::ServiceNotSupportedInActiveSession)
            }
            Some(DiagnosticSessionControl) => {
                with_sub_function(request, |it, rest| self.enter(it, rest, ecu))
            }
            Some(ECUReset) => with_sub_function(request, |it, rest| self.reset(it, rest, ecu)),
            Some(TesterPresent) => with_sub_function(request, |it, rest| bare(it == 0, rest)),
            Some(ClearDiagnosticInformation) => codes::clear(request, ecu).map(Some),
            Some(ReadDTCInformation) => with_sub_function(request, |it, rest| codes::read(it, rest, ecu)),
            Some(ReadDataByIdentifier) => data::read(request, self.session(), ecu).map(Some),
            Some(WriteDataByIdentifier) => data::write(request, ecu).map(Some),
            Some(InputOutputControlByIdentifier) => data::control(request, ecu).map(Some),
            Some(RoutineControl) => {
                with_sub_function(request, |it, rest| routines::control(it, rest, &mut self.started, ecu))
            }
            _ => Err(Nrc::ServiceNotSupported),
        }
    }

    fn session(&self) -> u8 {
        if self.is_extended { EXTENDED_SESSION } else { DEFAULT_SESSION }
    }

    fn enter(&mut self, session: u8, rest: &[u8], ecu: &mut dyn Application) -> Answer {
        bare(matches!(session, DEFAULT_SESSION | EXTENDED_SESSION), rest)?;
        match session {
            EXTENDED_SESSION => self.is_extended = true,
            _ => self.enter_default_session(ecu),
        }
        // P2 counts in milliseconds, P2* in tens of them.
        Ok([RESPONSE_TIME.0 as u16, PENDING_TIME.0 as u16 / 10].map(u16::to_be_bytes).concat())
    }

    /// A hard reset, a key-off-on reset and a soft one are the same here.
    fn reset(&mut self, kind: u8, rest: &[u8], ecu: &mut dyn Application) -> Answer {
        bare(matches!(kind, 1..=3), rest)?;
        self.enter_default_session(ecu);
        self.started.clear();
        ecu.restart();
        Ok(Vec::new())
    }
}

/// Hands `serve` the sub-function and what follows it, and echoes the sub-function in the response.
fn with_sub_function(
    request: &[u8],
    serve: impl FnOnce(u8, &[u8]) -> Answer,
) -> Result<Option<Vec<u8>>, Nrc> {
    let (byte, rest) = request.split_first().ok_or(BAD_LENGTH)?;
    let sub_function = byte & !SUPPRESS_POSITIVE;
    let data = serve(sub_function, rest)?;
    Ok((byte & SUPPRESS_POSITIVE == 0).then(|| [vec![sub_function], data].concat()))
}

/// Checks a request that is a sub-function and nothing more.
fn bare(is_supported: bool, rest: &[u8]) -> Answer {
    match (is_supported, rest) {
        (false, _) => Err(Nrc::SubFunctionNotSupported),
        (true, []) => Ok(Vec::new()),
        (true, _) => Err(BAD_LENGTH),
    }
}

/// The identifier that `request` starts with, and the rest.
fn split_id(request: &[u8]) -> Result<(u16, &[u8]), Nrc> {
    let (id, rest) = request.split_first_chunk().ok_or(BAD_LENGTH)?;
    Ok((u16::from_be_bytes(*id), rest))
}

fn record(id: u16, data: &[u8]) -> Vec<u8> {
    [&id.to_be_bytes(), data].concat()
}
