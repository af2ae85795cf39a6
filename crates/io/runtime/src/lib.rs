//! One node as a process: real time, keeping in step, and gRPC. It knows no particular node.

mod alarm;
mod backlog;
mod bus_loop;
mod clock;
mod grpc;
mod host;
mod pace;
mod process;
mod record;
mod role;
mod turns;

pub use host::KEEPING_UP;
pub use process::{listen, run_ecu, run_plant, run_stand_in};
pub use turns::take_turns;
