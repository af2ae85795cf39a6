//! The process that the user started. It stands for the program: it passes signals on, and ends as that does.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::thread;

use acnet_bus::{BusConfig, Connection};
use acnet_can::Bus;
use nix::libc::SI_KERNEL;
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::Pid;
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

use crate::report::Report;
use crate::{Error, LIBRARY, Program, preload};

const PASSED_ON: [Signal; 7] = {
    use Signal::*;
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM]
};

/// Whether the network is on the kernel's `vcan0` and `vcan1`. It fails if there is no network.
pub async fn is_on_own_links(config: &BusConfig) -> Result<bool, acnet_bus::Error> {
    for bus in Bus::ALL {
        if Connection::open(config, bus, &[]).await?.link() != Some(bus.name()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Becomes the program.
pub fn run_directly(program: Program) -> Result<Infallible, Error> {
    let mut command = program.command();
    preload::remove_from(&mut command);
    Err(program.cannot_start(command.exec()))
}

/// Starts `supervisor`, which must call [`crate::supervise`], and ends the process as the program ends. No other
/// thread may be running, since it would take the signals.
pub fn launch(program: Program, mut supervisor: Command) -> Result<Infallible, Error> {
    if LIBRARY.is_empty() {
        return Err(Error::NoLibrary);
    }
    program.check()?;
    let (reports, theirs) = UnixStream::pair()?;
    hand_over_input(&reports)?;
    let mut child =
        supervisor.envs(program.variables.iter().cloned()).stdin(OwnedFd::from(theirs)).spawn()?;
    // It holds the supervisor's end, whose closing must be seen.
    drop(supervisor);
    // Not before now, or the program would inherit the mask.
    let signals = SigSet::from_iter(PASSED_ON);
    signals.thread_block().map_err(io::Error::from)?;

    let Ok(Report::Started { pid }) = Report::receive(&reports) else {
        // It has said why.
        end_as(child.wait()?);
    };
    let pid = Pid::from_raw(pid);
    let signals = SignalFd::with_flags(&signals, SfdFlags::SFD_CLOEXEC).map_err(io::Error::from)?;
    thread::spawn(move || pass_on(signals, pid));

    let Ok(Report::Ended { wait_status, lingers }) = Report::receive(&reports) else {
        let _ = kill(pid, Signal::SIGKILL);
        return Err(Error::SupervisorDied);
    };
    if !lingers {
        // It fails if SIGCHLD is ignored, but only after the wait.
        let _ = child.wait();
    }
    end_as(ExitStatus::from_raw(wait_status))
}

/// The supervisor's own standard input is `to`, so the program's travels through it.
fn hand_over_input(to: &UnixStream) -> io::Result<()> {
    let (input, mut space) = (io::stdin(), [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let descriptors = [input.as_fd()];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    sendmsg(to, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

fn pass_on(signals: SignalFd, program: Pid) {
    for received in signals {
        let Ok(signal) = Signal::try_from(received.ssi_signo as i32) else { continue };
        // The terminal has sent Ctrl-C to the program too.
        let is_typed = received.ssi_code == SI_KERNEL && matches!(signal, Signal::SIGINT | Signal::SIGQUIT);
        if !is_typed {
            // It fails only if the program has just ended.
            let _ = kill(program, signal);
        }
    }
}

fn end_as(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // A core file of ours would replace the program's. If either call fails, the status below tells the signal.
        let _ = set_dumpable_behavior(DumpableBehavior::NotDumpable);
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    process::exit(status.code().unwrap_or(128 + status.signal().unwrap_or_default()))
}
