//! Output files: checked before anything runs, and named in every error.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Error;

pub(crate) struct Output {
    path: PathBuf,
    file: BufWriter<File>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Output, Error> {
        let file = File::create(path).map_err(|cause| Error::writing(path, cause))?;
        Ok(Output { path: path.to_owned(), file: BufWriter::with_capacity(64 * 1024, file) })
    }

    pub(crate) fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        write(&mut self.file).map_err(|cause| Error::writing(&self.path, cause))
    }

    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        self.write(|file| file.flush())
    }
}

/// Refuses an output that cannot be written, or that is the same file as another or as an input.
/// It leaves every file as it was.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: &[PathBuf],
) -> Result<(), Error> {
    // Whatever the spelling of its path, and through any link.
    let identity = |file: Metadata| (file.dev(), file.ino());
    let inputs =
        inputs.iter().filter_map(|path| Some((identity(path.metadata().ok()?), (path.as_path(), "input"))));
    let mut taken: HashMap<_, _> = inputs.collect();
    let mut probes = Vec::new();
    let checked = outputs.into_iter().try_for_each(|path| {
        if path.as_os_str() == "-" {
            return Err(Error::Input(
                "an output is a file; for standard output, name /dev/stdout".to_owned(),
            ));
        }
        let before = path.metadata();
        if before.as_ref().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            // A device or a pipe holds nothing to lose, and opening a pipe twice would end it.
            return Ok(());
        }
        let opened = File::options().append(true).create(true).open(path).and_then(|file| file.metadata());
        let file = opened.map_err(|cause| Error::writing(path, cause))?;
        if before.is_err() {
            probes.extend(path.canonicalize());
        }
        taken.insert(identity(file), (path, "output")).map_or(Ok(()), |(other, role)| {
            let (path, other) = (path.display(), other.display());
            Err(Error::Input(format!("the output {path} is the same file as the {role} {other}")))
        })
    });
    probes.iter().try_for_each(|path| fs::remove_file(path).map_err(|cause| Error::writing(path, cause)))?;
    checked
}
