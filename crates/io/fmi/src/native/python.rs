//! The interpreter for an FMU made by pythonfmu, whose binary expects Python to be in the process already.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

use super::library::explained;

/// Prints the program, and then each place where its shared library may be.
const QUESTION: &str = "
import sys, sysconfig
print(sys.executable)
for place in '{LIBDIR}/libpython{LDVERSION}.so.1.0', '{LIBDIR}/libpython{LDVERSION}.dylib':
    print(place.format_map(sysconfig.get_config_vars()))
";

/// What the model prints is its log, and must not wait in a buffer when the run ends.
const UNBUFFER: &std::ffi::CStr = c"import sys; sys.stdout and sys.stdout.reconfigure(line_buffering=True)";

/// The `python3` on PATH. A model gets its packages, and so those of an active virtual environment.
pub(crate) struct Python {
    program: CString,
    library: PathBuf,
}

impl Python {
    pub(crate) fn find() -> Result<Python, String> {
        // Isolated, so that it imports nothing from the working folder.
        let answer = Command::new("python3").args(["-I", "-c", QUESTION]).stdin(Stdio::null()).output();
        let answer = answer.map_err(|cause| format!("python3 cannot be run: {cause}"))?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        let mut lines = answer.lines();
        let program = lines.next().unwrap_or("python3");
        let library = lines.map(PathBuf::from).find(|it| it.is_file());
        let found = library.zip(CString::new(program).ok());
        found
            .map(|(library, program)| Python { program, library })
            .ok_or_else(|| format!("{program} has none"))
    }

    /// Once for a process, and for good: an interpreter with extensions does not survive a restart.
    pub(super) fn start(&self) -> Result<(), String> {
        static STARTED: OnceLock<Result<(), String>> = OnceLock::new();
        let start = || self.load().map_err(|cause| format!("Python cannot be loaded: {}", explained(&cause)));
        STARTED.get_or_init(start).clone()
    }

    fn load(&self) -> Result<(), libloading::Error> {
        type Decode = unsafe extern "C" fn(*const c_char, *mut usize) -> *mut c_void;
        // SAFETY: these are the signatures of Python's C interface, called in the order that it asks for. The
        // library and the program's name are never freed.
        unsafe {
            let has_python = Library::this().get::<*const c_void>("Py_IsInitialized").is_ok();
            if has_python {
                return Ok(());
            }
            let python = Box::leak(Box::new(Library::open(Some(&self.library), RTLD_NOW | RTLD_GLOBAL)?));
            let program =
                python.get::<Decode>("Py_DecodeLocale")?(self.program.as_ptr(), std::ptr::null_mut());
            python.get::<unsafe extern "C" fn(*mut c_void)>("Py_SetProgramName")?(program);
            // With 0 it leaves the signal handlers alone.
            python.get::<unsafe extern "C" fn(c_int)>("Py_InitializeEx")?(0);
            python.get::<unsafe extern "C" fn(*const c_char) -> c_int>("PyRun_SimpleString")?(
                UNBUFFER.as_ptr(),
            );
            python.get::<unsafe extern "C" fn() -> *mut c_void>("PyEval_SaveThread")?();
        }
        Ok(())
    }
}
