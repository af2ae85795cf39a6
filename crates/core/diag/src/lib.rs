//! Diagnostics on CAN: ISO-TP (ISO 15765-2), UDS (ISO 14229-1) and OBD-II (SAE J1979).
//!
//! Nothing here does I/O or reads a clock. An ECU implements [`Application`], and a [`Server`] answers for
//! it. A tester needs only an [`isotp::Link`].

mod application;
mod code;
pub mod isotp;
mod obd;
mod server;
pub mod uds;

pub use application::{Application, Control, Engine, Obd};
pub use automotive_diag::uds::{UdsCommand as Service, UdsError as Nrc};
pub use code::{CodeNumber, CodeRecord, PENDING};
pub use server::{Addressing, Server};
