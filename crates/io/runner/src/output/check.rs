//! Outputs are checked before anything runs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::{Draft, Format, cannot_write, identity, is_stdout, is_stream};
use acnet_scenario::Error;

/// Refuses an output that cannot be written, that would mislead, or that is the same file as another or as an
/// input. It leaves every file as it was.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = (&'a Path, Format)>,
    inputs: &[PathBuf],
) -> Result<(), Error> {
    let mut taken: HashMap<_, _> =
        inputs.iter().map(|path| (identity(path), (path.as_path(), "input"))).collect();
    taken.remove(&None);
    let mut probes = Vec::new();
    let checked = outputs.into_iter().try_for_each(|(path, format)| {
        if path.as_os_str() == "-" {
            return Err(Error::Input(
                "an output is a file; for standard output, name /dev/stdout".to_owned(),
            ));
        }
        // Opening a pipe twice would end it.
        if !is_stream(path) {
            let (is_new, failed) = (!path.exists(), |cause| cannot_write(path, cause));
            File::options().append(true).create(true).open(path).map_err(failed)?;
            probes.extend(path.canonicalize().into_iter().filter(|_| is_new));
            if !is_new {
                Draft::beside(path).map_err(failed)?;
            }
        }
        if (path.is_file() || is_stdout(path))
            && let Some((other, role)) = taken.insert(identity(path), (path, "output"))
        {
            let (path, other) = (path.display(), other.display());
            return Err(Error::Input(format!("the output {path} is the same file as the {role} {other}")));
        }
        format.check(path)
    });
    probes.iter().try_for_each(|path| fs::remove_file(path).map_err(|cause| cannot_write(path, cause)))?;
    checked
}
