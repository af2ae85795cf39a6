//! The settings that put the user's own ECUs in seats.

use std::time::Duration;

use acnet_control::Millis;
use acnet_model::NodeId;
use anyhow::{Context, Result, ensure};

pub(crate) const DEFAULT_TURN_LIMIT: Duration = Duration::from_secs(5);
pub(crate) const NO_LIMIT: &str = "none";

/// One `SEAT=COMMAND` or `SEAT=FILE.fmu` to a line.
pub(crate) fn seats(text: &str) -> Result<Vec<(NodeId, String)>> {
    let mut seats: Vec<(NodeId, String)> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (seat, what) = line.split_once('=').with_context(|| {
            format!("`{line}` names no seat; write SEAT=COMMAND or SEAT=FILE.fmu, as in ipdm=./my-ipdm")
        })?;
        let seat = seat.parse()?;
        ensure!(seat != NodeId::Plant, "only an ECU's seat can be taken, not the plant's");
        ensure!(seats.iter().all(|(taken, _)| *taken != seat), "the seat {seat} is given twice");
        seats.push((seat, what.trim().to_owned()));
    }
    Ok(seats)
}

pub(crate) fn turn_limit(text: &str) -> Result<Option<Duration>> {
    if text.eq_ignore_ascii_case(NO_LIMIT) {
        return Ok(None);
    }
    let limit: Millis = text.parse()?;
    ensure!(limit > Millis::ZERO, "it must be 1ms or more, or `{NO_LIMIT}`");
    Ok(Some(limit.into()))
}
