//! One function for each fuzz target. It panics if a property fails, and returns how much of its input was
//! accepted, so that a test can tell that the seeds get past the parser.

mod cycle;
mod dbc;
mod diagnostics;
mod fmi;
mod logs;
mod text;
mod turns;

pub use cycle::cycle;
pub use dbc::dbc;
pub use diagnostics::{isotp, uds};
pub use fmi::{fmu_map, fmu_xml, ls_bus};
pub use logs::{asc, blf, candump, csv, trc};
pub use text::{expectation, socketcand};
pub use turns::{reply, turns};
