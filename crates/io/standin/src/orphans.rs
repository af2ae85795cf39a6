//! The processes that guests have started, and that have left their group or outlived its leader.

use std::sync::OnceLock;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

/// The children that this process had before, such as a shell's `>(gzip)`.
static OTHERS: OnceLock<Vec<Pid>> = OnceLock::new();

/// While this lasts, on Linux, every orphan among the descendants of this process becomes its child. They all end when it
/// is dropped, so it is only for a process that starts nothing but guests.
pub struct Orphanage(());

impl Orphanage {
    pub fn open() -> Orphanage {
        #[cfg(target_os = "linux")]
        if rustix::process::set_child_subreaper(Some(getpid())).is_ok() {
            OTHERS.get_or_init(children);
        }
        Orphanage(())
    }
}

impl Drop for Orphanage {
    fn drop(&mut self) {
        end_orphans();
    }
}

pub(crate) fn end_orphans() {
    let Some(others) = OTHERS.get() else { return };
    // Each that ends may leave children of its own.
    while let Some(orphan) =
        children().into_iter().find(|&it| !others.contains(&it) && kill_process(it, Signal::KILL).is_ok())
    {
        let _ = waitpid(Some(orphan), WaitOptions::empty());
    }
}

fn children() -> Vec<Pid> {
    let own = getpid().as_raw_pid().to_string();
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        // The name, in brackets, is followed by the state and the parent.
        (stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(pid)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
