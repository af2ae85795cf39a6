//! The processes that acnet starts for its guests. Each leads a group, which ends as a whole.

#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::signal::{SigSet, Signal};
use rustix::process::{self, Pid, WaitId, WaitIdOptions, WaitOptions};

/// What a signal must not leave behind.
pub(crate) struct Belongings {
    pub(crate) groups: Vec<Pid>,
    pub(crate) folders: Vec<PathBuf>,
}

/// No process is started while another thread holds this.
pub(crate) fn belongings() -> MutexGuard<'static, Belongings> {
    static ALL: Mutex<Belongings> = Mutex::new(Belongings { groups: Vec::new(), folders: Vec::new() });
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that a signal is about to end. No guest can be started afterwards.
pub fn end_all_guests() {
    let belongings = belongings();
    belongings.groups.iter().for_each(|&leader| kill(leader));
    crate::orphans::end_orphans();
    belongings.folders.iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
    std::mem::forget(belongings);
}

fn kill(leader: Pid) {
    // It may have ended, or left its group.
    let _ = process::kill_process_group(leader, process::Signal::KILL);
    let _ = process::kill_process(leader, process::Signal::KILL);
}

/// The first thing that a new process does. It makes only system calls, as it must after a fork.
pub(crate) fn leave_home(ends_with_thread: bool) -> io::Result<()> {
    process::setpgid(None, None)?;
    // Even if acnet is killed. It goes by the thread that started the process.
    if ends_with_thread {
        #[cfg(target_os = "linux")]
        process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
    }
    Ok(SigSet::empty().thread_set_mask()?)
}

/// It ends with all that it has started, when this is dropped.
pub(crate) struct Group {
    leader: Pid,
    status: Option<ExitStatus>,
}

impl Group {
    pub(crate) fn led_by(leader: Pid, belongings: &mut Belongings) -> Group {
        belongings.groups.push(leader);
        Group { leader, status: None }
    }

    pub(crate) fn spawn(command: &mut Command, ends_with_thread: bool) -> io::Result<(Group, Child)> {
        let mut belongings = belongings();
        // SAFETY: `leave_home` neither allocates nor locks.
        let child = unsafe { command.pre_exec(move || leave_home(ends_with_thread)) }.spawn()?;
        Ok((Group::led_by(Pid::from_child(&child), &mut belongings), child))
    }

    /// The leader is not reaped, so its number stays that of the group.
    pub(crate) fn has_ended(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        self.status.is_some() || !matches!(process::waitid(WaitId::Pid(self.leader), options), Ok(None))
    }

    pub(crate) fn end(&mut self) -> ExitStatus {
        *self.status.get_or_insert_with(|| {
            kill(self.leader);
            belongings().groups.retain(|&leader| leader != self.leader);
            let reaped =
                rustix::io::retry_on_intr(|| process::waitpid(Some(self.leader), WaitOptions::empty()));
            // Those of its group that have become this process's children.
            while process::waitpgid(self.leader, WaitOptions::empty()).is_ok() {}
            ExitStatus::from_raw(reaped.ok().flatten().map_or(0, |(_, status)| status.as_raw()))
        })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

/// Such as "it crashed with SIGSEGV".
pub(crate) fn cause_of_death(status: ExitStatus) -> String {
    match status.signal().map(Signal::try_from) {
        Some(Ok(signal @ (Signal::SIGKILL | Signal::SIGTERM | Signal::SIGINT))) => {
            format!("it was killed by {signal}")
        }
        Some(Ok(signal)) => format!("it crashed with {signal}"),
        _ => status
            .code()
            .map_or(format!("it ended ({status})"), |code| format!("it exited with status {code}")),
    }
}
