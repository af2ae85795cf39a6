//! `acnet._native`, on which the Python package in `python/acnet` stands. `_native.pyi` there has its types.
//!
//! No call blocks for long. One that lets time pass returns after a short slice of real time, and the package calls
//! it again, so Ctrl-C and other threads get their turn.

mod batch;
mod car;
mod convert;
mod dbcs;
mod ecu;
mod exit;
mod expectation;
mod failure;
mod isotp;
mod listener;
mod live_car;
mod ports;
mod seats;
mod sweep;
mod trace;
mod virtual_car;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        batch::Batch, car::Car, convert::parse_time, dbcs::Dbcs, exit::stop_turns, expectation::Expectation,
        isotp::IsoTp, listener::Listener, ports::Ports, seats::Program, sweep::Sweep, trace::Trace,
    };

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("ECUS", acnet_model::NodeId::ECU_NAMES.to_vec())?;
        module.add("VEHICLES", Vec::from_iter(acnet_vehicle::Vehicle::builtin_ids()))?;
        module.add("HEADLINES", acnet_scenario::HEADLINES.to_vec())
    }
}
