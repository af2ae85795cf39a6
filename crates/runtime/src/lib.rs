//! One node as a process: real time, gRPC, settings and logs.

mod logs;
mod settings;

pub use logs::LogFormat;
pub use settings::{Flags, Settings, load_vehicle};
