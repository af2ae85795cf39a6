//! The calls of FMI 2 co-simulation.

use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use acnet_model::Breakdown;

use super::library::{Function, Handle, Loaded, Status, c_string};
use super::log::{self, Log};
use super::{Batch, Binary, Scalar, Start};
use crate::plan::Version;

type Text = *const c_char;
type Instantiate = unsafe extern "C" fn(Text, c_int, Text, Text, *const Callbacks, c_int, c_int) -> Handle;
type SetupExperiment = unsafe extern "C" fn(Handle, c_int, f64, f64, c_int, f64) -> Status;
/// Every getter and setter: references, their count, and values.
type Access = unsafe extern "C" fn(Handle, *const u32, usize, *mut c_void) -> Status;
type DoStep = unsafe extern "C" fn(Handle, f64, f64, c_int) -> Status;

const CO_SIMULATION: c_int = 1;

#[repr(C)]
struct Callbacks {
    logger: *const c_void,
    allocate: unsafe extern "C" fn(usize, usize) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    step_finished: *const c_void,
    environment: *const Log,
}

// SAFETY: it points only to functions and to a `Log`, which is `Sync`.
unsafe impl Send for Callbacks {}

pub(crate) struct Fmi2 {
    loaded: Loaded,
    getters: [Function<Access>; Scalar::COUNT],
    setters: [Function<Access>; Scalar::COUNT],
    do_step: Function<DoStep>,
    /// An FMU may keep pointers to these until it is freed, so they are dropped after `loaded`.
    _lent: (Box<Callbacks>, [CString; 3]),
}

impl Fmi2 {
    /// Leaves it in initialisation mode.
    pub(super) fn start(binary: &Binary, start: &Start) -> Result<Fmi2, Breakdown> {
        let loaded = Loaded::open(binary, "fmi2")?;
        // pythonfmu passes a model's finished message as the format.
        let logger = match binary.python {
            Some(_) => log::fmi2_verbatim as *const c_void,
            None => log::fmi2_formatting as *const c_void,
        };
        let callbacks = Box::new(Callbacks {
            logger,
            allocate: libc::calloc,
            free: libc::free,
            step_finished: std::ptr::null(),
            environment: loaded.log(),
        });
        let texts = [c_string(start.name)?, c_string(start.token)?, c_string(file_uri(&binary.resources))?];
        // SAFETY: the types, the arguments and the order of the calls are the standard's.
        unsafe {
            let mut fmu = Fmi2 {
                getters: Scalar::table(Version::Fmi2, |name| loaded.function(&format!("Get{name}"))),
                setters: Scalar::table(Version::Fmi2, |name| loaded.function(&format!("Set{name}"))),
                do_step: loaded.function("DoStep"),
                loaded,
                _lent: (callbacks, texts),
            };
            let logs = start.logs.into();
            let Fmi2 { loaded, _lent: (callbacks, [name, token, resources]), .. } = &mut fmu;
            loaded.instantiate(&loaded.function("Instantiate"), |new: Instantiate| {
                new(name.as_ptr(), CO_SIMULATION, token.as_ptr(), resources.as_ptr(), &**callbacks, 0, logs)
            })?;
            for (reference, text) in &start.texts {
                let mut text = text.as_ptr();
                loaded.call(&loaded.function("SetString"), |set: Access, it| {
                    set(it, reference, 1, (&raw mut text).cast())
                })?;
            }
            loaded.call(&loaded.function("SetupExperiment"), |setup: SetupExperiment, it| {
                setup(it, 0, 0.0, start.time_s, 0, 0.0)
            })?;
            loaded.call_plain(&loaded.function("EnterInitializationMode"))?;
            Ok(fmu)
        }
    }

    pub(super) fn loaded(&mut self) -> &mut Loaded {
        &mut self.loaded
    }

    #[inline]
    pub(super) fn access(&mut self, batch: &mut Batch, is_setting: bool) -> Result<(), Breakdown> {
        let functions = if is_setting { &self.setters } else { &self.getters };
        // SAFETY: the function is that of the batch's type, and the batch has room for a value for each reference.
        self.loaded.call(&functions[batch.scalar as usize], |access, it| unsafe {
            access(it, batch.references.as_ptr(), batch.references.len(), batch.words.as_mut_ptr().cast())
        })
    }

    #[inline]
    pub(super) fn step(&mut self, from_s: f64, span_s: f64) -> Result<(), Breakdown> {
        // SAFETY: it takes only numbers.
        self.loaded.call(&self.do_step, |step, it| unsafe { step(it, from_s, span_s, 1) })
    }
}

fn file_uri(path: &Path) -> String {
    let escaped = |&byte: &u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", path.as_os_str().as_bytes().iter().map(escaped).collect::<String>())
}
