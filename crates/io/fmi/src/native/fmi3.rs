//! The calls of FMI 3 co-simulation. Its Booleans are taken as bytes, since C may leave any value in one.

use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null;

use acnet_model::Breakdown;

use super::library::{Function, Handle, Loaded, Plain, Status, c_string};
use super::log::{self, Log};
use super::{Batch, Binary, Scalar, Start, Stepped};
use crate::plan::Version;

type Text = *const c_char;
type Logger = unsafe extern "C" fn(*const Log, Status, Text, Text);
type Instantiate = unsafe extern "C" fn(
    name: Text,
    token: Text,
    resources: Text,
    is_visible: bool,
    logs: bool,
    uses_events: bool,
    may_return_early: bool,
    intermediate_variables: *const u32,
    intermediate_count: usize,
    environment: *const Log,
    logger: Logger,
    intermediate_update: *const c_void,
) -> Handle;
type EnterInitialization = unsafe extern "C" fn(Handle, bool, f64, f64, bool, f64) -> Status;
/// Every plain getter and setter: references, their count, values, and their count.
type Access = unsafe extern "C" fn(Handle, *const u32, usize, *mut c_void, usize) -> Status;
type AccessClock = unsafe extern "C" fn(Handle, *const u32, usize, *mut u8) -> Status;
type AccessBinary =
    unsafe extern "C" fn(Handle, *const u32, usize, *mut usize, *mut *const u8, usize) -> Status;
type GetInterval = unsafe extern "C" fn(Handle, *const u32, usize, *mut f64, *mut c_int) -> Status;
type DoStep = unsafe extern "C" fn(Handle, f64, f64, bool, *mut u8, *mut u8, *mut u8, *mut f64) -> Status;
type Update = unsafe extern "C" fn(Handle, *mut u8, *mut u8, *mut u8, *mut u8, *mut u8, *mut f64) -> Status;

const INTERVAL_CHANGED: c_int = 2;
/// A larger size is taken for garbage.
const MOST_BINARY_BYTES: usize = 1 << 20;

pub(crate) struct Fmi3 {
    loaded: Loaded,
    getters: [Function<Access>; Scalar::COUNT],
    setters: [Function<Access>; Scalar::COUNT],
    do_step: Function<DoStep>,
    enter_event_mode: Function<Plain>,
    enter_step_mode: Function<Plain>,
    update: Function<Update>,
    get_clock: Function<AccessClock>,
    set_clock: Function<AccessClock>,
    get_binary: Function<AccessBinary>,
    set_binary: Function<AccessBinary>,
    get_interval: Function<GetInterval>,
    /// An FMU may keep pointers to these until it is freed, so they are dropped after `loaded`.
    _lent: [CString; 3],
}

/// What an FMU says after a round of an event.
pub(crate) struct Updated {
    pub(crate) needs_another: bool,
    pub(crate) wants_to_end: bool,
    pub(crate) next_event_s: Option<f64>,
}

impl Fmi3 {
    /// Leaves it in initialisation mode.
    pub(super) fn start(binary: &Binary, start: &Start) -> Result<Fmi3, Breakdown> {
        let loaded = Loaded::open(binary, "fmi3")?;
        let resources = [binary.resources.as_os_str().as_bytes(), b"/"].concat();
        let texts = [c_string(start.name)?, c_string(start.token)?, c_string(resources)?];
        // SAFETY: the types, the arguments and the order of the calls are the standard's.
        unsafe {
            let mut fmu = Fmi3 {
                getters: Scalar::table(Version::Fmi3, |name| loaded.function(&format!("Get{name}"))),
                setters: Scalar::table(Version::Fmi3, |name| loaded.function(&format!("Set{name}"))),
                do_step: loaded.function("DoStep"),
                enter_event_mode: loaded.function("EnterEventMode"),
                enter_step_mode: loaded.function("EnterStepMode"),
                update: loaded.function("UpdateDiscreteStates"),
                get_clock: loaded.function("GetClock"),
                set_clock: loaded.function("SetClock"),
                get_binary: loaded.function("GetBinary"),
                set_binary: loaded.function("SetBinary"),
                get_interval: loaded.function("GetIntervalDecimal"),
                loaded,
                _lent: texts,
            };
            let [name, token, resources] = fmu._lent.each_ref().map(|it| it.as_ptr());
            let (loaded, logs, events) = (&mut fmu.loaded, start.logs, start.uses_events);
            let log = loaded.log();
            loaded.instantiate(&loaded.function("InstantiateCoSimulation"), |new: Instantiate| {
                new(name, token, resources, false, logs, events, events, null(), 0, log, log::fmi3, null())
            })?;
            for (reference, text) in &start.texts {
                let mut text = text.as_ptr();
                loaded.call(&loaded.function("SetString"), |set: Access, it| {
                    set(it, reference, 1, (&raw mut text).cast(), 1)
                })?;
            }
            loaded.call(&loaded.function("EnterInitializationMode"), |enter: EnterInitialization, it| {
                enter(it, false, 0.0, start.time_s, false, 0.0)
            })?;
            Ok(fmu)
        }
    }

    pub(super) fn loaded(&mut self) -> &mut Loaded {
        &mut self.loaded
    }

    #[inline]
    pub(super) fn access(&mut self, batch: &mut Batch, is_setting: bool) -> Result<(), Breakdown> {
        let functions = if is_setting { &self.setters } else { &self.getters };
        let count = batch.references.len();
        // SAFETY: the function is that of the batch's type, and the batch has room for a value for each reference.
        self.loaded.call(&functions[batch.scalar as usize], |access, it| unsafe {
            access(it, batch.references.as_ptr(), count, batch.words.as_mut_ptr().cast(), count)
        })
    }

    #[inline]
    pub(super) fn step(&mut self, from_s: f64, span_s: f64) -> Result<Stepped, Breakdown> {
        let (mut event, mut end, mut early, mut reached_s) = (0, 0, 0, from_s);
        // SAFETY: it writes only to these four.
        self.loaded.call(&self.do_step, |step, it| unsafe {
            step(it, from_s, span_s, true, &mut event, &mut end, &mut early, &mut reached_s)
        })?;
        let early_at_s = (early != 0).then_some(reached_s);
        Ok(Stepped { has_event: event != 0, wants_to_end: end != 0, early_at_s })
    }

    #[inline]
    pub(crate) fn enter_event_mode(&mut self) -> Result<(), Breakdown> {
        self.loaded.call_plain(&self.enter_event_mode)
    }

    #[inline]
    pub(crate) fn enter_step_mode(&mut self) -> Result<(), Breakdown> {
        self.loaded.call_plain(&self.enter_step_mode)
    }

    #[inline]
    pub(crate) fn update(&mut self) -> Result<Updated, Breakdown> {
        let (mut again, mut end, mut nominals, mut states, mut has_next, mut next_s) = (0, 0, 0, 0, 0, 0.0);
        // SAFETY: it writes only to these six.
        self.loaded.call(&self.update, |update, it| unsafe {
            update(it, &mut again, &mut end, &mut nominals, &mut states, &mut has_next, &mut next_s)
        })?;
        let next_event_s = (has_next != 0).then_some(next_s);
        Ok(Updated { needs_another: again != 0, wants_to_end: end != 0, next_event_s })
    }

    /// An output clock reads active only once for each tick.
    #[inline]
    pub(crate) fn take_tick(&mut self, clock: u32) -> Result<bool, Breakdown> {
        let mut is_active = 0;
        // SAFETY: one reference, and room for one value.
        self.loaded.call(&self.get_clock, |get, it| unsafe { get(it, &clock, 1, &mut is_active) })?;
        Ok(is_active != 0)
    }

    #[inline]
    pub(crate) fn tick(&mut self, clock: u32) -> Result<(), Breakdown> {
        // SAFETY: one reference, and one value.
        self.loaded.call(&self.set_clock, |set, it| unsafe { set(it, &clock, 1, &mut 1) })
    }

    /// A clock's interval in seconds, if the FMU has a new one.
    pub(crate) fn new_interval_s(&mut self, clock: u32) -> Result<Option<f64>, Breakdown> {
        let (mut interval_s, mut qualifier) = (0.0, 0);
        // SAFETY: one reference, and room for one of each result.
        self.loaded.call(&self.get_interval, |get, it| unsafe {
            get(it, &clock, 1, &mut interval_s, &mut qualifier)
        })?;
        Ok((qualifier == INTERVAL_CHANGED).then_some(interval_s))
    }

    /// The bytes are the FMU's, and good only until its next call, which the borrow rules out.
    #[inline]
    pub(crate) fn binary(&mut self, variable: u32) -> Result<&[u8], Breakdown> {
        let (mut size, mut bytes) = (0, null());
        // SAFETY: one reference, and room for one of each result.
        self.loaded
            .call(&self.get_binary, |get, it| unsafe { get(it, &variable, 1, &mut size, &mut bytes, 1) })?;
        match size {
            0 => Ok(&[]),
            _ if bytes.is_null() => {
                Err(Breakdown(format!("fmi3GetBinary gave {size} bytes at a null pointer")))
            }
            // SAFETY: the FMU says that so many bytes are there.
            1..=MOST_BINARY_BYTES => Ok(unsafe { std::slice::from_raw_parts(bytes, size) }),
            _ => Err(Breakdown(format!("fmi3GetBinary gave {size} bytes, over the limit of 1 MiB"))),
        }
    }

    #[inline]
    pub(crate) fn set_binary(&mut self, variable: u32, bytes: &[u8]) -> Result<(), Breakdown> {
        let (mut size, mut start) = (bytes.len(), bytes.as_ptr());
        // SAFETY: one reference, and one value, which the FMU only reads.
        self.loaded
            .call(&self.set_binary, |set, it| unsafe { set(it, &variable, 1, &mut size, &mut start, 1) })
    }
}
