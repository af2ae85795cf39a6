//! Keeps a thread and the programs that it starts on one core.
//!
//! They take turns, so they never run at once, and waking a process on another core costs more than a whole turn.

#[cfg(target_os = "linux")]
pub(crate) fn on_one_core<T>(work: impl FnOnce() -> T) -> T {
    use std::sync::{Mutex, PoisonError};

    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// By the other runs of this process.
    static TAKEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let taken = || TAKEN.lock().unwrap_or_else(PoisonError::into_inner);

    let Ok(allowed) = sched_getaffinity(None) else { return work() };
    let mut cores = taken();
    // The kernel has already found this thread a good one.
    let mut candidates = [sched_getcpu()].into_iter().chain(0..CpuSet::MAX_CPU);
    let core =
        candidates.find(|&core| core < CpuSet::MAX_CPU && allowed.is_set(core) && !cores.contains(&core));
    cores.extend(core);
    drop(cores);
    let Some(core) = core else { return work() };
    let mut only = CpuSet::new();
    only.set(core);
    // Where it is not allowed, the run is only slower.
    let _ = sched_setaffinity(None, &only);
    let result = work();
    let _ = sched_setaffinity(None, &allowed);
    taken().retain(|&other| other != core);
    result
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn on_one_core<T>(work: impl FnOnce() -> T) -> T {
    work()
}
