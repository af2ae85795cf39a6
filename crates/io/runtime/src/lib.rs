//! One node as a process: real time, gRPC, settings and logs.

mod alarm;
mod bus_loop;
mod clock;
mod grpc;
mod host;
mod lifetime;
mod logs;
mod pace;
mod process;
mod record;
mod role;
mod settings;

pub use host::KEEPING_UP;
pub use lifetime::{PARENT_PIPE, end_with_parent, stop_signal};
pub use logs::LogFormat;
pub use process::{listen, run_ecu, run_plant};
pub use settings::{Flag, Flags, Settings};
