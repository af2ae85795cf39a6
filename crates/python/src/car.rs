//! Each verb of a car, for one in virtual time and a running network alike.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use acnet_can::{Bus, Frame};
use acnet_car::Explanation;
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::fault::{ActiveFault, Fault, FaultFilter};
use acnet_model::service::Job;
use acnet_model::{Access, Assignment, Command, Soak, Value, ValueId};
use acnet_scenario::{Condition, Sending};
use acnet_vehicle::Vehicle;
use parking_lot::ReentrantMutex;
use pyo3::prelude::*;

use crate::convert::{self, Plain};
use crate::dbcs::{Dbcs, RestbusFields};
use crate::ecu::Clock;
use crate::expectation::{Expectation, Question};
use crate::failure::{Result, bad_input, unsupported, without_gil};
use crate::listener::{Inbox, Listener};
use crate::live_car::LiveCar;
use crate::seats::{Given, Seats};
use crate::trace::{Recorders, Trace};
use crate::virtual_car::{Start, VirtualCar};

/// The real time for which a call keeps at it.
pub(crate) const SLICE: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub(crate) enum Action {
    Apply(Command),
    Send(Bus, Frame),
}

impl Action {
    pub(crate) fn apply(&self, car: &mut dyn acnet_car::Car) -> Result<Vec<ActiveFault>> {
        Ok(match *self {
            Action::Apply(ref command) => car.apply(command)?,
            Action::Send(bus, frame) => car.send(bus, frame).map(|()| Vec::new())?,
        })
    }
}

/// What differs between virtual time and a running network. Those that let time pass do one [`SLICE`] of it.
pub(crate) trait Place: Send {
    fn car(&self) -> &dyn acnet_car::Car;

    /// Simulated time.
    fn time(&self) -> Result<Millis>;

    fn act(&mut self, action: Action) -> Result<Vec<ActiveFault>>;

    /// A message by its name.
    fn send(&mut self, sending: Sending) -> Result<()>;

    fn read(&mut self, ids: &[ValueId]) -> Result<Vec<Value>>;

    fn explain(&mut self, vehicle: &Vehicle) -> Result<Explanation>;

    fn recorders(&mut self) -> &mut Recorders;

    fn record(&mut self, trace: &Trace) -> Result<()>;

    /// Returns whether it has reached that simulated time.
    fn run(&mut self, end: Millis) -> Result<bool>;

    fn expect(&mut self, question: Question) -> Result<Expectation>;

    /// Towards its verdict. In virtual time it stops at `limit`.
    fn pursue(&mut self, expectation: &Expectation, limit: Millis) -> Result<()>;

    fn listen(&mut self, inbox: &Arc<Inbox>) -> Result<()>;

    /// Returns whether a frame has come, or [`Car::now`](acnet_car::Car::now) has reached `until`.
    fn await_frame(&mut self, inbox: &Inbox, until: Millis) -> Result<bool>;

    /// `seats` has a copy of each Python ECU.
    fn copy(&self, seats: Seats) -> Result<VirtualCar>;
}

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Car {
    /// Other threads wait for it. The same thread gets here again only from inside an ECU. `None` once it is closed.
    place: ReentrantMutex<RefCell<Option<Box<dyn Place>>>>,
    /// In virtual time.
    clock: Option<Clock>,
    vehicle: Vehicle,
    dbcs: &'static acnet_catalog::Dbcs,
    /// What the user should know of how it was made.
    #[pyo3(get)]
    warnings: Vec<String>,
}

/// Its node, its name, its parameters, and the seconds that it has left.
type PlainFault = (&'static str, &'static str, Vec<(String, String)>, Option<f64>);

fn plain_faults(faults: Vec<ActiveFault>) -> Vec<PlainFault> {
    faults
        .into_iter()
        .map(|it| (it.node.name(), it.name, it.params, it.remaining.map(Millis::seconds)))
        .collect()
}

fn soak(ambient_c: &str, humidity_pct: &str) -> Result<Soak> {
    let number = |id: ValueId, text| id.parse(text).map(|value| value.number().unwrap_or_default());
    Ok(Soak {
        ambient_c: number(KNOWN.ambient_c, ambient_c)?,
        humidity_pct: number(KNOWN.humidity_pct, humidity_pct)?,
    })
}

impl Car {
    fn of(
        place: impl Place + 'static,
        clock: Option<Clock>,
        dbcs: &'static acnet_catalog::Dbcs,
    ) -> Result<Car> {
        let (vehicle, warnings) = (place.car().vehicle()?, dbcs.warnings_for_a_car().to_vec());
        Ok(Car {
            place: ReentrantMutex::new(RefCell::new(Some(Box::new(place)))),
            clock,
            vehicle,
            dbcs,
            warnings,
        })
    }

    fn in_virtual_time(car: VirtualCar, dbcs: &'static acnet_catalog::Dbcs) -> Result<Car> {
        let clock = car.clock.clone();
        Car::of(car, Some(clock), dbcs)
    }

    fn with_slot<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Option<Box<dyn Place>>) -> Result<T> + Send,
    ) -> PyResult<T> {
        without_gil(py, || {
            let locked = loop {
                match self.place.try_lock_for(SLICE) {
                    Some(locked) => break locked,
                    None => Python::attach(|py| py.check_signals())?,
                }
            };
            let mut slot = locked.try_borrow_mut().map_err(|_| {
                unsupported(
                    "the car is in the middle of an ECU's turn; an ECU has only its inputs and the time",
                )
            })?;
            work(&mut slot)
        })
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut dyn Place) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.with_slot(py, |slot| {
            work(slot.as_deref_mut().ok_or_else(|| unsupported("the car has been closed"))?)
        })
    }

    fn apply(&self, py: Python, read: impl FnOnce() -> Result<Command> + Send) -> PyResult<Vec<PlainFault>> {
        self.with(py, |place| place.act(Action::Apply(read()?)).map(plain_faults))
    }
}

/// Values and parameters come as text, so that they are read and refused just as the command's are.
#[pymethods]
impl Car {
    #[staticmethod]
    fn parked(
        py: Python,
        vehicle: &str,
        weather: [String; 2],
        timing: &str,
        seed: u64,
        seats: Given,
        messages: (Bound<Dbcs>, RestbusFields),
    ) -> PyResult<Car> {
        let (dbcs, restbus) = (messages.0.get().0, messages.1);
        without_gil(py, || {
            let (vehicle, soak) = (convert::vehicle(vehicle)?, soak(&weather[0], &weather[1])?);
            let start = Start { soak, timing: timing.parse()?, seed };
            let restbus = crate::dbcs::restbus(dbcs, &restbus)?;
            let untimed = restbus.warning([].into_iter());
            let mut car = Car::in_virtual_time(
                VirtualCar::new(&vehicle, start, Seats::of(seats)?, dbcs, restbus)?,
                dbcs,
            )?;
            car.warnings.extend(untimed);
            Ok(car)
        })
    }

    #[staticmethod]
    fn live(py: Python, flags: Vec<String>) -> PyResult<Car> {
        without_gil(py, || {
            let car = LiveCar::new(&flags)?;
            let dbcs = car.dbcs;
            Car::of(car, None, dbcs)
        })
    }

    #[getter]
    fn dbcs(&self) -> Dbcs {
        Dbcs(self.dbcs)
    }

    fn copy(&self, py: Python, seats: Given) -> PyResult<Car> {
        self.with(py, |place| Car::in_virtual_time(place.copy(Seats::of(seats)?)?, self.dbcs))
    }

    fn close(&self, py: Python) -> PyResult<()> {
        self.with_slot(py, |slot| {
            *slot = None;
            Ok(())
        })
    }

    #[getter]
    fn vehicle(&self) -> &str {
        self.vehicle.source()
    }

    /// Simulated time.
    fn time_ms(&self, py: Python) -> PyResult<u64> {
        match &self.clock {
            Some(clock) => Ok(clock.load(Ordering::Relaxed)),
            None => self.with(py, |place| Ok(place.time()?.0)),
        }
    }

    /// The clock of frames and timeouts: the same in virtual time, and real time on a live network.
    fn bus_time_ms(&self, py: Python) -> PyResult<u64> {
        if self.clock.is_some() { self.time_ms(py) } else { self.with(py, |place| Ok(place.car().now().0)) }
    }

    fn write(&self, py: Python, values: Vec<(String, String)>, is_forced: bool) -> PyResult<()> {
        let (access, command): (_, fn(_) -> _) =
            if is_forced { (Access::Force, Command::Force) } else { (Access::Set, Command::Set) };
        let read =
            |(name, text): &(String, String)| Ok(Assignment::parse(self.dbcs.find(name)?, text, access)?);
        self.apply(py, || values.iter().map(read).collect::<Result<_>>().map(command)).map(drop)
    }

    fn release(&self, py: Python, names: Vec<String>) -> PyResult<()> {
        let read =
            |name: &String| Ok(self.dbcs.find(name).and_then(|id| id.require(Access::Force).map(|()| id))?);
        self.apply(py, || names.iter().map(read).collect::<Result<_>>().map(Command::Release)).map(drop)
    }

    fn inject(&self, py: Python, node: &str, fault: &str, params: Vec<(String, String)>) -> PyResult<()> {
        self.apply(py, || Ok(Command::Inject(Fault::new(&self.vehicle, node.parse()?, fault, params)?)))
            .map(drop)
    }

    fn clear(&self, py: Python, node: Option<&str>, fault: Option<&str>) -> PyResult<Vec<PlainFault>> {
        self.apply(py, || {
            Ok(Command::ClearFaults(FaultFilter::new(node.map(str::parse).transpose()?, fault)?))
        })
    }

    fn clear_codes(&self, py: Python, ecu: &str) -> PyResult<()> {
        self.apply(py, || convert::ecu(ecu).map(Command::ClearCodes)).map(drop)
    }

    fn service(&self, py: Python, action: &str, part: Option<&str>, grams: Option<&str>) -> PyResult<()> {
        self.apply(py, || Ok(Command::Service(Job::new(action, part, grams)?))).map(drop)
    }

    fn park(&self, py: Python, ambient_c: &str, humidity_pct: &str) -> PyResult<()> {
        self.apply(py, || soak(ambient_c, humidity_pct).map(Command::Park)).map(drop)
    }

    fn faults(&self, py: Python) -> PyResult<Vec<PlainFault>> {
        // A live network that is not there has no faults either, and must not pass for a sound one.
        self.with(py, |place| place.time().map(|_| plain_faults(place.car().faults())))
    }

    fn explain(&self, py: Python) -> PyResult<String> {
        self.with(py, |place| Ok(place.explain(&self.vehicle)?.summary))
    }

    fn value(&self, py: Python, name: &str) -> PyResult<Plain> {
        self.with(py, |place| {
            self.dbcs.find(name).map(|id| Ok(Plain::of(&id, place.read(&[id])?.remove(0))))?
        })
    }

    fn values(&self, py: Python, names: Vec<String>) -> PyResult<Vec<(&'static str, Plain)>> {
        self.with(py, |place| {
            let ids = self.dbcs.select(&names)?;
            Ok(ids.iter().zip(place.read(&ids)?).map(|(id, value)| (id.name, Plain::of(id, value))).collect())
        })
    }

    fn record(&self, py: Python, trace: &Trace) -> PyResult<()> {
        self.with(py, |place| place.record(trace))
    }

    fn stop_recording(&self, py: Python, trace: &Trace) -> PyResult<()> {
        self.with_slot(py, |slot| {
            slot.iter_mut().for_each(|place| place.recorders().remove(trace));
            Ok(())
        })
    }

    /// Refuses a span of time for which a trace has no room.
    fn check_room(&self, py: Python, span_ms: u64) -> PyResult<()> {
        self.with(py, |place| place.recorders().check_room(Millis(span_ms)))
    }

    fn run(&self, py: Python, end_ms: u64) -> PyResult<bool> {
        self.with(py, |place| place.run(Millis(end_ms)))
    }

    fn expect(&self, py: Python, condition: &str, within_ms: u64, hold_ms: u64) -> PyResult<Expectation> {
        let (within, hold) = (Millis(within_ms), Millis(hold_ms));
        self.with(py, |place| {
            place.expect(Question { condition: Condition::parse(condition, self.dbcs)?, within, hold })
        })
    }

    fn pursue(&self, py: Python, expectation: &Expectation, limit_ms: u64) -> PyResult<()> {
        self.with(py, |place| place.pursue(expectation, Millis(limit_ms)))
    }

    fn listen(&self, py: Python, bus: &str, hears_itself: bool) -> PyResult<Listener> {
        let listener = Listener(Inbox::new(convert::bus(bus)?, hears_itself));
        self.with(py, |place| place.listen(&listener.0))?;
        Ok(listener)
    }

    fn await_frame(&self, py: Python, listener: &Listener, until_ms: u64) -> PyResult<bool> {
        if self.clock.is_none() {
            let left = Duration::from(Millis(until_ms) - Millis(self.bus_time_ms(py)?));
            py.detach(|| listener.0.wait(left.min(SLICE)));
        }
        self.with(py, |place| place.await_frame(&listener.0, Millis(until_ms)))
    }

    /// On the listener's bus, which then knows the frame for its own.
    fn send(&self, py: Python, listener: &Listener, frame: convert::FrameFields) -> PyResult<()> {
        self.with(py, |place| {
            let frame = convert::frame(frame)?;
            listener.0.note_own(frame);
            place.act(Action::Send(listener.0.bus, frame)).map(drop).inspect_err(|_| listener.0.forget_own())
        })
    }

    /// `times_ms` are its period and its duration.
    fn send_message(
        &self,
        py: Python,
        name: &str,
        signals: Vec<(String, String)>,
        times_ms: [Option<u64>; 2],
    ) -> PyResult<()> {
        let times = times_ms.map(|time| time.map(Millis));
        self.with(py, |place| {
            place.send(Sending::new(self.dbcs, Some(name), signals, times).map_err(bad_input)?)
        })
    }

    /// A frame as `cansend` takes it.
    fn send_text(&self, py: Python, bus: &str, text: &str) -> PyResult<()> {
        self.with(py, |place| {
            let frame = acnet_can::candump::parse_frame(text).map_err(bad_input)?;
            place.act(Action::Send(convert::bus(bus)?, frame)).map(drop)
        })
    }
}
