//! The program's parent. It runs the broker, and stays for whatever the program leaves running.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use acnet_bus::BusConfig;
use nix::sys::signal::{SIGTTOU, SigSet};
use rustix::net::RecvFlags;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, setpgid, wait};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::stdio::{dup2_stderr, dup2_stdout};
use tokio::io::AsyncReadExt;
use tokio::signal::unix::{SignalKind, signal};

use crate::broker::receive_with_descriptor;
use crate::preload::Library;
use crate::report::Report;
use crate::{Broker, Error, Program};

/// Runs the program, in a process that [`crate::launch`] has started.
pub async fn supervise(program: Program<'_>, config: BusConfig) -> Result<(), Error> {
    let front = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (_, input) = receive_with_descriptor(&front, &mut [0], RecvFlags::empty())?;
    // Containers may share their network, and with it these names, but not their process numbers.
    let name = format!("exec-{:016x}", RandomState::new().hash_one(()));
    let (mut broker, library) = (Broker::listen(&name, config)?, Library::unpack()?);

    // Orphans come to us, so we know when the last one has gone.
    set_child_subreaper(Some(getpid()))?;
    let mut deaths = signal(SignalKind::child())?;
    let mut command = program.command();
    library.add_to(&mut command, &name)?;
    command.stdin(input.ok_or(io::Error::from(ErrorKind::UnexpectedEof))?);
    let pid = Pid::from_child(&command.spawn().map_err(|cause| program.cannot_start(cause))?);
    drop(command);
    // Ctrl-C, Ctrl-Z and signals to the group are for the program, which may still send as it ends.
    setpgid(None, None)?;
    // That makes this a background job, which `stty tostop` would stop at its first warning.
    SigSet::from(SIGTTOU).thread_block().map_err(io::Error::from)?;
    // The program may raise its own limit, and each of its sockets is one of ours.
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    let mut terminations = signal(SignalKind::terminate())?;
    Report::Started { pid: pid.as_raw_pid() }.send(&front);
    let nowhere = File::options().write(true).open("/dev/null")?;
    dup2_stdout(&nowhere)?;

    let watched = front.try_clone()?;
    watched.set_nonblocking(true)?;
    let mut watched = tokio::net::UnixStream::from_std(watched)?;
    let (mut is_running, mut has_front) = (true, true);
    loop {
        tokio::select! {
            event = broker.next_event() => broker.handle(event).await,
            // The front says nothing more, so it has ended: by `kill -9`, if the program still runs.
            _ = watched.read_u8(), if has_front && is_running => {
                has_front = false;
                let _ = kill_process(pid, Signal::KILL);
            }
            // `pkill` finds the front too, which passes the signal on.
            _ = terminations.recv() => if !is_running { return Ok(()) },
            _ = deaths.recv() => {
                let (status, lingers) = reap(pid);
                let report = status.map(|wait_status| Report::Ended { wait_status, lingers });
                if !lingers {
                    broker.finish().await;
                    report.inspect(|report| report.send(&front));
                    return Ok(());
                } else if let Some(report) = report {
                    is_running = false;
                    // Whoever reads the program's output must not wait for ours.
                    dup2_stderr(&nowhere)?;
                    report.send(&front);
                }
            }
        }
    }
}

/// The program's status if it has just ended, and whether any child is left.
fn reap(program: Pid) -> (Option<i32>, bool) {
    let mut found = None;
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((pid, status))) if pid == program => found = Some(status.as_raw()),
            Ok(Some(_)) => {}
            result => return (found, result.is_ok()),
        }
    }
}
