//! What is particular to one ECU, and what it is handed for each cycle.

use acnet_control::Millis;
use acnet_model::{Code, Dtc, Inbox, NodeId, Outbox, Value, ValueSpec};
use acnet_signals::sensors::Circuit;
use acnet_signals::{Ignition, Typed};
use acnet_vehicle::{Equipment, Vehicle};

use crate::codes::CodeMemory;

/// An ECU's control code. It knows only its frames and its pins.
pub trait Logic: Clone + Send + Sync + 'static {
    const NODE: NodeId;
    /// It steps this often, and at once when an input changes.
    const CYCLE: Millis;
    const READINGS: &[Reading<Self>];
    /// Its trouble codes, other than [`super::LOST_MESSAGE`], which every ECU has.
    const CODES: &[&Code] = &[];
    const TESTS: &[&ActiveTest] = &[];
    const SETTINGS: &[Setting<Self>] = &[];
    const ROUTINES: &[Routine<Self>] = &[];
    /// For the ECU that answers OBD-II.
    const OBD: Option<ObdReadings<Self>> = None;

    /// The state at power-on.
    fn new(vehicle: &Vehicle) -> Self;

    fn step(&mut self, cycle: &mut Cycle);
}

/// One of an ECU's values.
pub struct Reading<L> {
    pub spec: ValueSpec,
    /// Its identifier in the data monitor, if a scan tool can see it.
    pub did: Option<u16>,
    pub get: fn(&L) -> Value,
}

impl<L> Reading<L> {
    /// A value that a scan tool can read too.
    pub const fn monitored(did: u16, spec: ValueSpec, get: fn(&L) -> Value) -> Reading<L> {
        Reading { spec, did: Some(did), get }
    }

    /// A value that a technician could not read.
    pub const fn inner(spec: ValueSpec, get: fn(&L) -> Value) -> Reading<L> {
        Reading { spec, did: None, get }
    }

    pub(crate) fn read(&self, logic: &L) -> Value {
        self.spec.shown((self.get)(logic))
    }
}

/// The readings of the data monitor that OBD-II reports, now and in its freeze frame.
pub struct ObdReadings<L> {
    pub rpm: Reading<L>,
    pub coolant_c: Reading<L>,
    pub speed_kph: Reading<L>,
    pub pedal_pct: Reading<L>,
    pub battery_v: Reading<L>,
    pub ambient_c: Reading<L>,
}

/// An output that a scan tool can take over.
pub struct ActiveTest {
    pub did: u16,
    pub spec: ValueSpec,
    pub needs: Option<Equipment>,
}

impl ActiveTest {
    /// A test of an output that every vehicle has.
    pub const fn new(did: u16, spec: ValueSpec) -> ActiveTest {
        ActiveTest { did, spec, needs: None }
    }

    /// For an output that only some vehicles have.
    pub const fn needing(self, equipment: Equipment) -> ActiveTest {
        ActiveTest { needs: Some(equipment), ..self }
    }

    /// The reading that shows this output, under the same name and identifier.
    pub const fn reading<L>(&self, get: fn(&L) -> Value) -> Reading<L> {
        Reading::monitored(self.did, self.spec, get)
    }
}

/// A workshop setting. A flag is 0 or 1.
pub struct Setting<L> {
    pub did: u16,
    pub spec: ValueSpec,
    pub needs: Option<Equipment>,
    pub get: fn(&L) -> f64,
    /// Takes a number within the spec's range; false if the ECU cannot keep it now.
    pub set: fn(&mut L, f64) -> bool,
}

/// A job that a scan tool can start.
pub struct Routine<L> {
    pub id: u16,
    pub name: &'static str,
    pub doc: &'static str,
    pub needs: Option<Equipment>,
    pub start: fn(&mut L),
    pub is_running: fn(&L) -> bool,
}

/// One step's view of the world.
pub struct Cycle<'a> {
    pub now: Millis,
    /// The time since the last step.
    pub dt_s: f64,
    /// Off while there is no harness.
    pub ignition: Ignition,
    /// The ignition has come on since the last step.
    pub key_on: bool,
    pub inbox: &'a mut Inbox,
    pub outbox: &'a mut Outbox,
    pub(super) codes: &'a mut CodeMemory,
    /// No code is stored or suspected.
    pub(super) are_codes_blank: bool,
    pub(super) tests: &'a [(u16, f64)],
    /// The ignition has been on long enough for silence to mean loss.
    pub(super) supervising: bool,
}

impl Cycle<'_> {
    /// The message, unless it has not come yet or has timed out.
    #[inline]
    pub fn read<M: Typed>(&self) -> Option<M> {
        self.inbox.read(self.now)
    }

    /// Whether a message is missing although its sender has had time to wake.
    #[inline]
    pub fn is_lost<M: Typed>(&self) -> bool {
        self.supervising && !self.inbox.has(self.now, M::LAYOUT)
    }

    #[inline]
    pub fn put<M: Typed>(&mut self, message: M) {
        self.outbox.put(message);
    }

    /// DIA-1: reports a check's result. It counts only with the ignition on.
    #[inline]
    pub fn check(&mut self, code: &'static Code, failing: bool) {
        if (failing || !self.are_codes_blank) && self.ignition.is_on() {
            self.are_codes_blank = false;
            self.codes.check(self.now, code, failing);
        }
    }

    /// Checks a sensor's circuit, which has one code for a short and one for an open.
    #[inline]
    pub fn check_circuit(&mut self, [short, open]: [&'static Code; 2], reading: Result<f64, Circuit>) {
        self.check(short, reading == Err(Circuit::Short));
        self.check(open, reading == Err(Circuit::Open));
    }

    /// The stored codes, each with whether its fault is there now.
    pub fn stored_codes(&self) -> impl Iterator<Item = (&'static Code, bool)> {
        self.codes.stored().map(|stored| (stored.code, stored.failing))
    }

    /// DIA-1: with the ignition on, some codes light the warning lamp until three good trips have passed.
    pub fn lights_lamp(&self) -> bool {
        self.ignition.is_on() && self.codes.stored().any(Dtc::is_permanent)
    }

    /// What a scan tool holds an output at: a number, a flag as 0 or 1, or a name by its place.
    #[inline]
    pub fn held(&self, test: &ActiveTest) -> Option<f64> {
        self.tests.iter().find(|(did, _)| *did == test.did).map(|(_, value)| *value)
    }

    #[inline]
    pub fn held_flag(&self, test: &ActiveTest) -> Option<bool> {
        self.held(test).map(|value| value != 0.0)
    }
}
