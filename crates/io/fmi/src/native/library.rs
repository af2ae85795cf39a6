//! An FMU's shared library with one instance in it: what FMI 2 and 3 have in common.

use std::error::Error;
use std::ffi::{CString, c_int, c_void};
use std::path::PathBuf;

use acnet_model::Breakdown;
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::Python;
use super::log::Log;

pub(super) type Handle = *mut c_void;
/// A function that takes only the instance.
pub(super) type Plain = unsafe extern "C" fn(Handle) -> Status;

/// The native parts of an unpacked FMU.
pub(crate) struct Binary {
    pub(crate) library: PathBuf,
    pub(crate) resources: PathBuf,
    pub(crate) python: Option<Python>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Status(c_int);

impl Status {
    pub(super) const OK: Status = Status(0);
    const WARNING: Status = Status(1);
    const DISCARD: Status = Status(2);
    const ERROR: Status = Status(3);
    const FATAL: Status = Status(4);

    #[inline]
    pub(super) fn is_failure(self) -> bool {
        self != Status::OK && self != Status::WARNING
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Status::OK => "ok",
            Status::WARNING => "warning",
            Status::DISCARD => "discard",
            Status::ERROR => "error",
            Status::FATAL => "fatal",
            _ => "an unknown status",
        }
    }
}

/// A function of the FMU's. It may be missing, until it is needed.
pub(super) struct Function<F> {
    pointer: Option<F>,
    name: String,
}

impl<F: Copy> Function<F> {
    #[inline]
    pub(super) fn pointer(&self) -> Result<F, Breakdown> {
        self.pointer.ok_or_else(|| Breakdown(format!("its binary lacks the function {}", self.name)))
    }
}

/// Dropping it frees the instance and unloads the library, so the next one starts with fresh globals.
pub(super) struct Loaded {
    library: Option<Library>,
    /// `fmi2` or `fmi3`.
    prefix: &'static str,
    handle: Handle,
    /// The FMU holds its address.
    log: Box<Log>,
    /// It is initialised, and no call has failed.
    pub(super) may_terminate: bool,
    /// After a fatal status, no call is allowed at all.
    is_corrupt: bool,
}

// SAFETY: FMI lets any thread call an instance, if only one does at a time, and every call takes `&mut`.
unsafe impl Send for Loaded {}

impl Loaded {
    pub(super) fn open(binary: &Binary, prefix: &'static str) -> Result<Loaded, Breakdown> {
        let mut flags = RTLD_NOW | RTLD_LOCAL;
        if let Some(python) = &binary.python {
            python.start().map_err(Breakdown)?;
            // The interpreter outlasts a restart, and so must the code that it may still point to.
            flags |= libc::RTLD_NODELETE;
        }
        // SAFETY: running this code is what the user asked for. We must trust it to keep to the standard.
        let library = unsafe { Library::open(Some(&binary.library), flags) }.map_err(|cause| {
            // The temporary folder would make the message differ from run to run.
            let folder = format!("{}/", binary.resources.parent().unwrap_or(&binary.resources).display());
            Breakdown(format!("its binary cannot be loaded: {}", explained(&cause).replace(&folder, "")))
        })?;
        let (handle, log) = (std::ptr::null_mut(), Box::default());
        Ok(Loaded { library: Some(library), prefix, handle, log, may_terminate: false, is_corrupt: false })
    }

    /// # Safety
    /// `F` is the function's type in the standard, and it is called only while `self` lives.
    pub(super) unsafe fn function<F: Copy>(&self, name: &str) -> Function<F> {
        let name = format!("{}{name}", self.prefix);
        // SAFETY: the caller promises the type.
        let symbol =
            self.library.as_ref().and_then(|library| unsafe { library.get::<F>(name.as_str()) }.ok());
        Function { pointer: symbol.map(|it| *it), name }
    }

    pub(super) fn log(&self) -> *const Log {
        &raw const *self.log
    }

    /// Takes the instance that `make` gets from the function.
    pub(super) fn instantiate<F: Copy>(
        &mut self,
        function: &Function<F>,
        make: impl FnOnce(F) -> Handle,
    ) -> Result<(), Breakdown> {
        self.handle = make(function.pointer()?);
        if self.handle.is_null() { Err(self.failure(&function.name, "no instance")) } else { Ok(()) }
    }

    /// Hands `call` the function and the instance, and checks the status.
    #[inline]
    pub(super) fn call<F: Copy>(
        &mut self,
        function: &Function<F>,
        call: impl FnOnce(F, Handle) -> Status,
    ) -> Result<(), Breakdown> {
        let status = call(function.pointer()?, self.handle);
        if status.is_failure() {
            (self.may_terminate, self.is_corrupt) = (false, status == Status::FATAL);
            return Err(self.failure(&function.name, status.name()));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn call_plain(&mut self, function: &Function<Plain>) -> Result<(), Breakdown> {
        // SAFETY: it takes only the instance.
        self.call(function, |plain, handle| unsafe { plain(handle) })
    }

    #[cold]
    fn failure(&self, function: &str, result: &str) -> Breakdown {
        let complaint = self.log.take_complaint().map(|it| format!(": {it}")).unwrap_or_default();
        Breakdown(format!("{function} returned {result}{complaint}"))
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: both versions give these two the same types, and nothing uses the instance afterwards.
        unsafe {
            if self.may_terminate {
                // The run is over or the power cut, so a failure changes nothing.
                let _ = self.call_plain(&self.function("Terminate"));
            }
            match self.function::<unsafe extern "C" fn(Handle)>("FreeInstance").pointer {
                _ if self.handle.is_null() => {}
                Some(free) if !self.is_corrupt => free(self.handle),
                // The instance lives on, and may have threads that need its code and its log.
                _ => std::mem::forget((self.library.take(), std::mem::take(&mut self.log))),
            }
        }
    }
}

/// With the system's own words, which name a missing library or symbol.
pub(super) fn explained(error: &libloading::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}

pub(super) fn c_string(bytes: impl Into<Vec<u8>>) -> Result<CString, Breakdown> {
    CString::new(bytes).map_err(|_| Breakdown("a text for it has a zero byte".to_owned()))
}
