//! A process of its own for one run.
//!
//! An FMU is native code with globals, which may crash or hang. Calling it across processes would cost ten times its
//! step, so the run moves to it: a fork holds both the simulator and the FMU, and sends back what it found.

#![allow(unsafe_code)]

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use acnet_control::Millis;
use acnet_model::{Breakdown, NodeId};
use rustix::event::PollFlags;
use rustix::process::Pid;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::family::{Group, belongings, cause_of_death, leave_home};
use crate::log::Log;
use crate::patience::{Patience, wait_for};
use crate::whereabouts::{Doing, Mark, Shared, Whereabouts};
use crate::{Lost, Options};

static OF_THIS_WORKER: OnceLock<&Whereabouts> = OnceLock::new();

/// Where an FMU marks its turns. Outside a worker, nobody reads that.
pub(crate) fn whereabouts() -> &'static Whereabouts {
    OF_THIS_WORKER.get_or_init(|| Box::leak(Box::default()))
}

struct Worker {
    group: Group,
    answer: PipeReader,
    log: Log,
}

/// `seat` is that of an FMU, to blame until one has had a turn. It also returns the last log lines.
pub(crate) fn in_worker<T: Serialize + DeserializeOwned>(
    seat: NodeId,
    options: &Options,
    run: impl FnOnce() -> T,
) -> Result<(T, String), Lost> {
    let cannot_start = |cause| Lost {
        seat,
        at: Millis::ZERO,
        cause: Breakdown(format!("its process cannot be started: {cause}")),
    };
    let shared = Shared::new().map_err(cannot_start)?;
    shared.get().set(Mark { at: Millis::ZERO, seat, doing: Doing::Between });
    let mut worker = Worker::start(&shared, options, run).map_err(cannot_start)?;
    let answer = worker.watch(shared.get(), options);
    let (status, Mark { at, seat, .. }) = (worker.group.end(), shared.get().get());
    let found = answer.and_then(|answer| {
        // Reading may build tables that are built only once, and a fork must not find one half done.
        let _no_forks = belongings();
        serde_json::from_slice(&answer).map_err(|_| cause_of_death(status))
    });
    let log = worker.log.last_lines();
    match found {
        Ok(found) => Ok((found, log)),
        Err(cause) => Err(Lost { seat, at, cause: Breakdown(cause + &log) }),
    }
}

impl Worker {
    fn start<T: Serialize>(
        shared: &Shared,
        options: &Options,
        run: impl FnOnce() -> T,
    ) -> io::Result<Worker> {
        // The child has only this thread, so it must find no lock held by another. The allocator sees to its own, and
        // these two are the others that a run takes. The first also keeps these pipes out of other workers.
        let (mut belongings, stderr) = (belongings(), io::stderr().lock());
        let ((answer, answer_end), (log, log_end)) = (io::pipe()?, io::pipe()?);
        // SAFETY: see above. The child never returns from here.
        match unsafe { libc::fork() } {
            0 => {
                belongings.groups.clear();
                drop((belongings, stderr, answer, log));
                // SAFETY: the mapping is never dropped in this process.
                let _ = OF_THIS_WORKER.set(unsafe { &*std::ptr::from_ref(shared.get()) });
                let is_done = catch_unwind(AssertUnwindSafe(|| work(answer_end, log_end, run)));
                // SAFETY: `_exit` leaves the parent's files and handlers alone.
                unsafe { libc::_exit(if matches!(is_done, Ok(Ok(()))) { 0 } else { 1 }) }
            }
            -1 => Err(io::Error::last_os_error()),
            pid => {
                let group = Group::led_by(Pid::from_raw(pid).expect("it is above zero"), &mut belongings);
                drop((answer_end, log_end, belongings, stderr));
                Ok(Worker { group, answer, log: Log::of(log.into(), options.shows_log)? })
            }
        }
    }

    /// All that it has answered, once it has ended. The error is the cause of a breakdown.
    fn watch(&mut self, whereabouts: &Whereabouts, options: &Options) -> Result<Vec<u8>, String> {
        let (mut answer, mut part) = (Vec::new(), vec![0; 1 << 16]);
        // The first mark is news too: the worker may hang before this thread first looks.
        let (mut last, mut patience) = (None, Patience::for_turn(None, false));
        loop {
            let had_ended = self.group.has_ended();
            let [has_answer, has_log] =
                wait_for([(Some(self.answer.as_fd()), PollFlags::IN), (self.log.fd(), PollFlags::IN)]);
            if has_log {
                self.log.read();
            }
            match has_answer.then(|| self.answer.read(&mut part)) {
                Some(Ok(0)) => return Ok(answer),
                Some(Ok(length)) => answer.extend(&part[..length]),
                None if had_ended => return Ok(answer),
                _ => {}
            }
            let mark = whereabouts.get();
            if last.replace(mark) != Some(mark) {
                let limit =
                    options.turn_limit.filter(|_| matches!(mark.doing, Doing::Starting | Doing::Turn));
                patience = Patience::for_turn(limit, mark.doing == Doing::Starting);
            }
            patience.has_run_out().map_or(Ok(()), Err)?;
        }
    }
}

fn work<T: Serialize>(mut answer: PipeWriter, log: PipeWriter, run: impl FnOnce() -> T) -> io::Result<()> {
    leave_home(true)?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    rustix::stdio::dup2_stderr(&log)?;
    make_ready_for_fmus()?;
    let found = serde_json::to_vec(&run())?;
    // SAFETY: null stands for every C stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    answer.write_all(&found)
}

/// For a process that holds an FMU and answers on its standard output, which is then the only way to that.
pub fn keep_stdout() -> io::Result<std::fs::File> {
    let kept = io::stdout().as_fd().try_clone_to_owned()?;
    make_ready_for_fmus().map(|()| kept.into())
}

/// What an FMU prints goes to standard error, and its crash ends the process.
fn make_ready_for_fmus() -> io::Result<()> {
    rustix::stdio::dup2_stdout(rustix::stdio::stderr())?;
    print_line_by_line();
    for fault in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default needs no handler. Rust's own would swallow the first that an FMU raises.
        unsafe { libc::signal(fault, libc::SIG_DFL) };
    }
    Ok(())
}

/// What an FMU prints must not wait in C's buffer when it crashes.
fn print_line_by_line() {
    unsafe extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: acnet itself has never written to that stream.
    unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IOLBF, 0) };
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_turn_that_hangs_before_the_first_look_has_its_limit() {
        let options = Options { turn_limit: Some(Duration::from_millis(10)), ..Options::default() };
        let turn = Mark { at: Millis(3000), seat: NodeId::Ipdm, doing: Doing::Turn };
        let hang = || {
            whereabouts().set(turn);
            // It ends at last, so that a watch with no limit fails the test.
            thread::sleep(Duration::from_secs(30));
        };
        let shared = Shared::new().unwrap();
        let mut worker = Worker::start(&shared, &options, hang).unwrap();
        while shared.get().get() != turn {
            assert!(!worker.group.has_ended());
            thread::yield_now();
        }
        assert!(worker.watch(shared.get(), &options).unwrap_err().starts_with("it hangs"));
    }
}
