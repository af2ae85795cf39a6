//! An FMU in an ECU's seat: FMI 2 and 3 co-simulation with plain ports, and FMI 3 with FMI-LS-BUS CAN.
//!
//! A [`Package`] is the file, unpacked and checked. Its [`Fmu`] is a node, which runs the FMU's native code in this
//! process. That code may crash or hang, and has globals, so give each run a process of its own.

mod archive;
mod error;
mod native;
mod node;
pub mod operations;
mod package;
mod plan;

pub use error::{Error, Unfit};
pub use node::Fmu;
pub use package::Package;
pub use plan::{Plan, Texts};
