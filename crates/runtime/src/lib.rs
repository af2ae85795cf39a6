//! One node as a process: real time, gRPC, settings and logs.

mod lifetime;
mod logs;
mod settings;

pub use lifetime::{PARENT_PIPE, end_with_parent, stop_signal};
pub use logs::LogFormat;
pub use settings::{Flags, Settings, load_vehicle};
