//! Service 31: routines. They end by themselves, and cannot be stopped.

use super::{Answer, ROUTINE_RESULTS, START_ROUTINE, bare, record, split_id};
use crate::{Application, Nrc};

/// The response ends in 1 while the routine runs, and in 0 once it is done.
pub(super) fn control(
    action: u8,
    request: &[u8],
    started: &mut Vec<u16>,
    ecu: &mut dyn Application,
) -> Answer {
    let (id, options) = split_id(request)?;
    let runs = ecu.routine_runs(id).ok_or(Nrc::RequestOutOfRange)?;
    bare(matches!(action, START_ROUTINE | ROUTINE_RESULTS), options)?;
    match action {
        START_ROUTINE if !runs => {
            ecu.start_routine(id)?;
            started.retain(|other| *other != id);
            started.push(id);
        }
        ROUTINE_RESULTS if runs || started.contains(&id) => {}
        _ => return Err(Nrc::RequestSequenceError),
    }
    Ok(record(id, &[u8::from(ecu.routine_runs(id) == Some(true))]))
}
