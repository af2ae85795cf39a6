//! The command's errors as the package's exceptions, and the door through which all real work goes.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use acnet_model::{Refusal, UnknownNode};
use pyo3::{PyErr, PyResult, Python, import_exception};

import_exception!(acnet.errors, BadInput);
import_exception!(acnet.errors, BrokeDown);
import_exception!(acnet.errors, Error);
import_exception!(acnet.errors, InternalError);
import_exception!(acnet.errors, NetworkError);
import_exception!(acnet.errors, NotFitted);
import_exception!(acnet.errors, UnknownName);
import_exception!(acnet.errors, Unsupported);

/// A `PyErr` that `?` can make of acnet's own errors.
pub(crate) struct Failure(PyErr);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn bad_input(cause: impl Display) -> Failure {
    Failure(BadInput::new_err(format!("{cause:#}")))
}

pub(crate) fn unsupported(cause: impl Display) -> Failure {
    Failure(Unsupported::new_err(cause.to_string()))
}

/// Does `work` while other Python threads run. A panic becomes an ordinary exception.
pub(crate) fn without_gil<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let done = py.detach(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(InternalError::new_err(format!(
            "this is a bug in acnet: {}",
            cause.unwrap_or("a panic")
        ))))
    });
    Ok(done?)
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> PyErr {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Failure {
        Failure(error)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure(match refusal {
            Refusal::Unknown(text) => UnknownName::new_err(text),
            Refusal::Invalid(text) => BadInput::new_err(text),
            Refusal::NotFitted(text) => NotFitted::new_err(text),
        })
    }
}

impl From<UnknownNode> for Failure {
    fn from(unknown: UnknownNode) -> Failure {
        Refusal::from(unknown).into()
    }
}

impl From<acnet_car::Error> for Failure {
    fn from(error: acnet_car::Error) -> Failure {
        match error {
            acnet_car::Error::Refused(refusal) => refusal.into(),
            acnet_car::Error::BrokeDown { .. } => Failure(BrokeDown::new_err(error.to_string())),
            // In virtual time, only a seat that is not acnet's.
            acnet_car::Error::NotRunning { node, address: None } => {
                Refusal::NotFitted(format!("the {}'s seat is empty, or has an ECU of yours", node.title()))
                    .into()
            }
            _ => Failure(NetworkError::new_err(error.to_string())),
        }
    }
}

impl From<acnet_scenario::Error> for Failure {
    fn from(error: acnet_scenario::Error) -> Failure {
        match error {
            acnet_scenario::Error::Input(text) => bad_input(text),
            other => Failure(Error::new_err(other.to_string())),
        }
    }
}
