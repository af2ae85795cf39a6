//! Output files. Each is written beside its place and then renamed, so a good one is never cut.

mod check;
mod format;

use std::fmt::Display;
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use acnet_scenario::Error;
pub use check::check_outputs;
pub use format::Format;
pub(crate) use format::log_format;

pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> Error {
    Error::Output(format!("cannot write {}: {cause}", path.display()))
}

/// The drafts that have yet to be renamed. Whoever holds this is not interrupted by [`discard_drafts`].
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that a signal is about to end. No output can be begun or finished afterwards.
pub fn discard_drafts() {
    let drafts = drafts();
    drafts.iter().for_each(|path| drop(fs::remove_file(path)));
    std::mem::forget(drafts);
}

/// Whatever the spelling of its path, and through any link.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Whether that is where standard output goes, by any name.
pub fn is_stdout(path: &Path) -> bool {
    let file = identity(path);
    file.is_some() && file == identity(Path::new("/dev/stdout")) && file != identity(Path::new("/dev/null"))
}

/// A device, a pipe or a file that the shell has opened: it is only ever added to.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path)
        || ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|opened| path.starts_with(opened))
        || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Where the links lead, even if no file is there yet.
fn place_of(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    // The kernel's own limit, which ends a loop.
    std::iter::successors(Some(path.to_owned()), next).take(40).last().unwrap_or_default()
}

struct Draft {
    file: Option<NamedTempFile>,
    place: PathBuf,
}

impl Draft {
    fn beside(path: &Path) -> io::Result<(File, Draft)> {
        let (place, mut drafts) = (place_of(path), drafts());
        let file = tempfile::Builder::new()
            .prefix(".acnet-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(place.with_file_name(""))?;
        if let Ok(older) = place.metadata() {
            file.as_file().set_permissions(older.permissions())?;
        }
        let handle = file.as_file().try_clone()?;
        drafts.push(file.path().to_owned());
        Ok((handle, Draft { file: Some(file), place }))
    }

    fn take(&mut self, drafts: &mut Vec<PathBuf>) -> Option<NamedTempFile> {
        self.file.take().inspect(|file| drafts.retain(|path| path != file.path()))
    }

    fn rename(mut self) -> io::Result<()> {
        let mut drafts = drafts();
        let renamed = self.take(&mut drafts).map(|file| file.persist(&self.place)).transpose();
        drop(drafts);
        renamed.map(drop).map_err(|refused| refused.error)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drop(self.take(&mut drafts()));
    }
}

/// A reader that has gone, as `head` does, changes no verdict.
struct Sink(File);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(bytes.len()),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Sink {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.0.seek(place)
    }
}

/// Unless it is committed, a file that was there stays as it was. Every error names the file.
pub(crate) struct Output {
    path: PathBuf,
    sink: BufWriter<Sink>,
    draft: Option<Draft>,
    /// The stream for which `sink` is only a temporary file.
    stream: Option<Sink>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Output, Error> {
        let opened = if is_stdout(path) {
            io::stdout().as_fd().try_clone_to_owned().map(|stdout| (stdout.into(), None))
        } else if is_stream(path) {
            File::options().append(true).open(path).map(|stream| (stream, None))
        } else {
            Draft::beside(path).map(|(file, draft)| (file, Some(draft)))
        };
        let (file, draft) = opened.map_err(|cause| cannot_write(path, cause))?;
        let sink = BufWriter::with_capacity(64 * 1024, Sink(file));
        Ok(Output { path: path.to_owned(), sink, draft, stream: None })
    }

    /// A stream cannot go back to a header, so it gets such a format only when that is whole.
    pub(crate) fn in_format(path: &Path, format: Format) -> Result<Output, Error> {
        let mut output = Output::create(path)?;
        if output.draft.is_none() && format.rewrites_its_header(path) {
            let spool = tempfile::tempfile().map_err(|cause| cannot_write(path, cause))?;
            output.stream = Some(std::mem::replace(output.sink.get_mut(), Sink(spool)));
        }
        Ok(output)
    }

    #[cold]
    fn named(&self, cause: io::Error) -> io::Error {
        io::Error::other(cannot_write(&self.path, cause))
    }

    /// Puts the file in its place.
    pub(crate) fn commit(&mut self) -> Result<(), Error> {
        self.flush()?;
        if let (Some(mut stream), Sink(spool)) = (self.stream.take(), self.sink.get_mut()) {
            let copied = spool.rewind().and_then(|()| io::copy(spool, &mut stream));
            copied.map_err(|cause| cannot_write(&self.path, cause))?;
        }
        self.draft.take().map_or(Ok(()), Draft::rename).map_err(|cause| cannot_write(&self.path, cause))
    }

    /// For a file that grows in its place: it gets all of `row`, or none of it.
    pub(crate) fn append_whole(&mut self, row: &[u8]) -> Result<(), Error> {
        self.flush()?;
        let (_uninterrupted, sink) = (drafts(), self.sink.get_mut());
        let end = sink.0.stream_position();
        sink.write_all(row).map_err(|cause| {
            if let Some(end) = end.ok().filter(|_| !is_stream(&self.path)) {
                // The cause to report is the first.
                let _ = sink.0.set_len(end);
            }
            cannot_write(&self.path, cause)
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sink.write_all(bytes).map_err(|cause| self.named(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush().map_err(|cause| self.named(cause))
    }
}

impl Seek for Output {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.sink.seek(place).map_err(|cause| self.named(cause))
    }
}
