//! What a Python ECU reads and writes: the same names as an FMU's plain ports.

use std::cell::Cell;

use acnet_can::Signal;
use acnet_control::Millis;
use acnet_model::framing::{Framing, Quantity, Source};
use acnet_model::{NodeId, Outgoing, Refusal, Value, ValueSpec};
use acnet_signals::{MESSAGE_COUNT, MessageSet};
use acnet_standin::MOST_FRAMES_A_SECOND;
use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::{self, Plain};
use crate::failure::{Result, bad_input};

thread_local! {
    /// The address of the ports whose ECU has its turn on this thread, if one has.
    static IN_TURN: Cell<Option<usize>> = const { Cell::new(None) };
}

#[pyclass(frozen, mapping, module = "acnet._native")]
pub(crate) struct Ports {
    seat: NodeId,
    pub(crate) state: Mutex<State>,
}

#[derive(Clone)]
pub(crate) struct State {
    pub(crate) now: Millis,
    /// As it was when the last turn began, so that it can still be read in a debugger, or after a run.
    pub(crate) framing: Option<Framing>,
    /// What the outputs make of each message, and the messages that have an output.
    pub(crate) payloads: [u64; MESSAGE_COUNT],
    pub(crate) written: MessageSet,
    /// The frames that the ECU has made itself.
    pub(crate) sent: Vec<Outgoing>,
}

impl Default for State {
    fn default() -> State {
        let (now, written) = (Millis::ZERO, MessageSet::default());
        State { now, framing: None, payloads: [0; _], written, sent: Vec::new() }
    }
}

impl Ports {
    pub(crate) fn during_turn<T>(&self, turn: impl FnOnce() -> T) -> T {
        let outer = IN_TURN.replace(Some(std::ptr::from_ref(self).addr()));
        let done = turn();
        IN_TURN.set(outer);
        done
    }

    /// A copy of an ECU may have kept the original's ports, and would then act on the wrong car.
    fn own_state(&self) -> Result<MutexGuard<'_, State>> {
        if IN_TURN.get().is_some_and(|turn| turn != std::ptr::from_ref(self).addr()) {
            return Err(bad_input(
                "these are another ECU's inputs and outputs; `copy()` cannot move what a closure or a global holds",
            ));
        }
        Ok(self.state.lock())
    }

    fn find(&self, name: &str, is_input: bool) -> Result<Source> {
        let unknown = || format!("there is no signal `{name}`{}", Source::hint(name, is_input, self.seat));
        Ok(Source::find(name).ok_or_else(|| Refusal::Unknown(unknown()))?)
    }
}

fn plain(signal: &'static Signal, payload: u64) -> Plain {
    Plain::of(&ValueSpec::of_signal(signal.name, signal), Value::of_signal(signal, payload))
}

/// A named value may be given by its name.
fn number(signal: &'static Signal, value: &Bound<PyAny>) -> Result<f64> {
    let number = match value.cast::<PyString>() {
        Ok(name) => name.to_str().ok().and_then(|name| {
            signal.names.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|raw| raw as f64)
        }),
        Err(_) => value.extract().ok().filter(|number: &f64| !number.is_nan()),
    };
    number.ok_or_else(|| {
        let range = ValueSpec::of_signal(signal.name, signal).range();
        bad_input(format!("{} takes {range}, not {value:?}", signal.name))
    })
}

#[pymethods]
impl Ports {
    #[new]
    fn new(seat: &str) -> Result<Ports> {
        Ok(Ports { seat: convert::ecu(seat)?, state: Mutex::default() })
    }

    fn copy(&self) -> Ports {
        Ports { seat: self.seat, state: self.state.lock().clone().into() }
    }

    #[getter]
    fn seat(&self) -> &'static str {
        self.seat.name()
    }

    #[getter]
    fn time_ms(&self) -> Result<u64> {
        Ok(self.own_state()?.now.0)
    }

    fn __contains__(&self, name: &str) -> bool {
        Source::find(name).is_some()
    }

    fn __getitem__(&self, name: &str) -> Result<Plain> {
        let (source, state) = (self.find(name, true)?, self.own_state()?);
        let is_own = self.seat.sends(source.message);
        let framing = state.framing.as_ref().ok_or_else(|| bad_input("the ECU has not started yet"))?;
        Ok(match source.quantity {
            Quantity::Signal(signal) if is_own => plain(signal, state.payloads[source.message.index]),
            Quantity::Signal(signal) => {
                plain(signal, framing.inbox.payload(state.now, source.message).unwrap_or_default())
            }
            _ if is_own => return Err(bad_input(format!("{name}: this seat sends that message itself"))),
            Quantity::Age => Plain::Number(framing.read(state.now, source).0),
            Quantity::Lost => Plain::Flag(framing.read(state.now, source).0 > 0.0),
        })
    }

    fn __setitem__(&self, name: &str, value: &Bound<PyAny>) -> Result<()> {
        let source = self.find(name, false)?;
        let objection = source.objection(false, self.seat);
        let (Quantity::Signal(signal), None) = (source.quantity, objection) else {
            return Err(bad_input(format!("{name} cannot be written: {}", objection.unwrap_or_default())));
        };
        let (number, mut state) = (number(signal, value)?, self.own_state()?);
        state.written.put(source.message, true);
        let payload = &mut state.payloads[source.message.index];
        *payload = signal.encode(*payload, number);
        Ok(())
    }

    fn send(&self, bus: &str, frame: convert::FrameFields) -> Result<()> {
        let mut state = self.own_state()?;
        if state.sent.len() == MOST_FRAMES_A_SECOND {
            return Err(bad_input(format!("it floods: over {MOST_FRAMES_A_SECOND} frames in one turn")));
        }
        state.sent.push(Outgoing::normal(convert::bus(bus)?, convert::frame(frame)?));
        Ok(())
    }
}
