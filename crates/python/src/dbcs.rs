//! The user's DBC files, and the messages that a car sends by their names.

use std::path::PathBuf;

use acnet_scenario::Restbus;
use pyo3::prelude::*;

use crate::failure::{Result, bad_input, without_gil};

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Dbcs(pub(crate) &'static acnet_catalog::Dbcs);

#[pymethods]
impl Dbcs {
    #[new]
    fn new(py: Python, paths: Vec<PathBuf>) -> PyResult<Dbcs> {
        without_gil(py, || Ok(Dbcs(acnet_runner::read_dbcs(&paths)?)))
    }
}

/// The nodes, and the cycle times that are given, as text.
pub(crate) type RestbusFields = (Vec<String>, Vec<(String, String)>);

pub(crate) fn restbus(dbcs: &acnet_catalog::Dbcs, (nodes, cycle_times): &RestbusFields) -> Result<Restbus> {
    let mut restbus = Restbus::default();
    nodes.iter().try_for_each(|node| restbus.add_node(dbcs, node)).map_err(bad_input)?;
    cycle_times.iter().try_for_each(|(name, time)| restbus.set_cycle_time(name, time)).map_err(bad_input)?;
    Ok(restbus)
}
