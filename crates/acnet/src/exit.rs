//! Exit statuses: 0 fine, 1 an expectation failed or the network did not answer, 2 bad input or a
//! run that cannot be trusted.
//!
//! A command's error is bad input, unless it is a [`Failed`] or comes from a network that is not there.

use std::io::{self, Write};
use std::process::ExitCode;

use acnet_bus::Error as BusError;

/// The input was good, and the answer is no. It also works as an error's context.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Failed(pub(crate) String);

#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub(crate) struct ClosedPipe;

pub(crate) fn status(outcome: anyhow::Result<()>) -> ExitCode {
    let Some(error) = outcome.err().filter(|error| !error.is::<ClosedPipe>()) else {
        return ExitCode::SUCCESS;
    };
    // If standard error is closed too, the status is all that can be said.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    #[cfg(target_os = "linux")]
    if let Some(error) = error.downcast_ref::<acnet_exec::Error>() {
        return ExitCode::from(error.exit_status());
    }
    ExitCode::from(if is_failure(&error) { 1 } else { 2 })
}

fn is_failure(error: &anyhow::Error) -> bool {
    let is_bus_away = |error: &BusError| !error.is_bad_setting() && !matches!(error, BusError::Listen { .. });
    error.is::<Failed>()
        || error.downcast_ref().is_some_and(is_bus_away)
        || error.downcast_ref::<acnet_car::scan::Error>().is_some_and(|error| !error.is_bad_input())
        || error.downcast_ref::<acnet_car::Error>().is_some_and(|error| !error.is_bad_input())
}
