//! Where a worker stands, in memory that it shares with the process that watches it.

#![allow(unsafe_code)]

use std::io;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use acnet_control::Millis;
use acnet_model::NodeId;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doing {
    /// The simulator runs, after that turn.
    Between,
    Starting,
    Turn,
}

/// The last turn of an FMU.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark {
    pub(crate) at: Millis,
    pub(crate) seat: NodeId,
    pub(crate) doing: Doing,
}

/// One word, so that a mark is never read half written.
#[derive(Default)]
pub(crate) struct Whereabouts(AtomicU64);

impl Whereabouts {
    #[inline]
    pub(crate) fn set(&self, Mark { at, seat, doing }: Mark) {
        self.0.store(at.0 << 16 | (seat as u64) << 8 | doing as u64, Ordering::Relaxed);
    }

    pub(crate) fn get(&self) -> Mark {
        let word = self.0.load(Ordering::Relaxed);
        let [doing, seat, ..] = word.to_le_bytes().map(usize::from);
        // An FMU that runs wild can write anything here.
        let doing = [Doing::Between, Doing::Starting, Doing::Turn][doing % 3];
        Mark { at: Millis(word >> 16), seat: NodeId::ALL[seat % NodeId::ALL.len()], doing }
    }
}

/// It stays shared across a fork.
pub(crate) struct Shared(NonNull<Whereabouts>);

impl Shared {
    pub(crate) fn new() -> io::Result<Shared> {
        let (size, access) = (size_of::<Whereabouts>(), ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: a new mapping aliases nothing.
        let page = unsafe { mmap_anonymous(std::ptr::null_mut(), size, access, MapFlags::SHARED)? };
        NonNull::new(page.cast()).map(Shared).ok_or_else(|| io::ErrorKind::OutOfMemory.into())
    }

    pub(crate) fn get(&self) -> &Whereabouts {
        // SAFETY: the page is aligned, starts as zeros, and is mapped until this is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: no reference outlives `self`.
        let _ = unsafe { munmap(self.0.as_ptr().cast(), size_of::<Whereabouts>()) };
    }
}
