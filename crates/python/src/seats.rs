//! What the user has put in the seats.

use std::path::PathBuf;
use std::sync::Arc;

use acnet_control::Millis;
use acnet_model::{Arrival, Breakdown, Node, NodeId, NodeSet, Outbox, Outgoing, Repeat};
use acnet_scenario::Seating;
use acnet_standin::{Guests, Options};
use acnet_vehicle::Vehicle;
use pyo3::prelude::*;

use crate::convert;
use crate::ecu::{Clock, PythonEcu, Seat};
use crate::failure::{Result, bad_input, without_gil};
use crate::ports::Ports;

/// A command or an FMU that has been found fit for a seat. Each car starts it anew.
#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Program(Guests);

#[pymethods]
impl Program {
    #[new]
    fn new(
        py: Python,
        seat: &str,
        command: String,
        turn_limit_ms: Option<u64>,
        acnet_folder: PathBuf,
    ) -> PyResult<Program> {
        let turn_limit = turn_limit_ms.map(|ms| Millis(ms).into());
        let options = Options { turn_limit, acnet_folder: Some(acnet_folder), ..Options::default() };
        without_gil(py, || {
            Guests::open(&[(convert::ecu(seat)?, command)], options).map(Program).map_err(bad_input)
        })
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().cloned().collect()
    }
}

#[derive(FromPyObject)]
pub(crate) enum Occupant {
    Program(Py<Program>),
    Python(Py<Ports>, Py<PyAny>),
}

/// Each seat that is not acnet's, by its name. `None` leaves it empty.
pub(crate) type Given = Vec<(String, Option<Occupant>)>;

#[derive(Default)]
pub(crate) struct Seats {
    pub(crate) seating: Seating,
    programs: Vec<(NodeId, Py<Program>)>,
    pub(crate) objects: Vec<(NodeId, Arc<Seat>)>,
}

impl Seats {
    pub(crate) fn of(given: Given) -> Result<Seats> {
        let (mut seats, mut named) = (Seats::default(), NodeSet::default());
        for (name, occupant) in given {
            let node = convert::ecu(&name)?;
            if named.contains(node) {
                return Err(bad_input(format!("the seat {node} is given twice")));
            }
            named.put(node, true);
            seats.seating.guests.put(node, occupant.is_some());
            match occupant {
                Some(Occupant::Program(program)) => seats.programs.push((node, program)),
                Some(Occupant::Python(ports, object)) => {
                    seats.objects.push((node, Seat { ports, object }.into()))
                }
                None => seats.seating.empty.put(node, true),
            }
        }
        Ok(seats)
    }

    /// The first seat that has a program or an FMU.
    pub(crate) fn a_program(&self) -> Option<NodeId> {
        self.programs.first().map(|(node, _)| *node)
    }

    /// The files that no output may overwrite.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.programs.iter().flat_map(|(_, program)| program.get().0.inputs())
    }

    /// For one of the seating's guests.
    pub(crate) fn guest(&self, node: NodeId, vehicle: &Vehicle, clock: &Clock) -> Guest {
        let program = self.programs.iter().filter(|(taken, _)| *taken == node);
        let program = program.map(|(_, program)| Guest::Program(program.get().0.guest(node, vehicle).into()));
        let object = self.objects.iter().filter(|(taken, _)| *taken == node);
        let object =
            object.map(|(_, seat)| Guest::Python(PythonEcu::new(node, seat.clone(), vehicle, clock).into()));
        program.chain(object).next().expect("the seat has a guest")
    }

    /// Taking the GIL for each turn would wait for every busy thread, so it is kept through `work` if Python is to
    /// run. The interpreter still shares it out while the ECU's own code runs.
    pub(crate) fn attend<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.objects.is_empty() { work() } else { Python::attach(|_| work()) }
    }
}

pub(crate) enum Guest {
    Program(Box<acnet_standin::Guest>),
    Python(Box<PythonEcu>),
}

impl Clone for Guest {
    fn clone(&self) -> Guest {
        match self {
            Guest::Program(_) => unreachable!("a car with a program is not copied"),
            Guest::Python(ecu) => Guest::Python(ecu.clone()),
        }
    }
}

macro_rules! either {
    ($guest:expr, $node:ident => $call:expr) => {
        match $guest {
            Guest::Program($node) => $call,
            Guest::Python($node) => $call,
        }
    };
}

impl Node for Guest {
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        either!(self, node => node.take_repeat(now, repeat))
    }

    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        either!(self, node => node.receive(now, arrival));
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> std::result::Result<(), Breakdown> {
        either!(self, node => node.poll(now, out))
    }

    fn deadline(&self) -> Millis {
        either!(self, node => node.deadline())
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        either!(self, node => node.set_power(now, is_on));
    }

    fn mailboxes(&self) -> Option<&Outbox> {
        either!(self, node => node.mailboxes())
    }
}
