//! How long a guest may take over one turn, in real time.

use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use acnet_control::Millis;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The longest that [`wait_for`] takes.
const LOOK: Duration = Duration::from_millis(50);
/// The first turn has this much more, for an interpreter to load its libraries.
const START: Duration = Duration::from_secs(10);

pub(crate) struct Patience {
    limit: Option<Duration>,
    waited: Duration,
    looked_at: Instant,
}

impl Patience {
    /// `None` is no limit.
    pub(crate) fn for_turn(limit: Option<Duration>, is_first: bool) -> Patience {
        let limit = limit.map(|limit| if is_first { limit + START } else { limit });
        Patience { limit, waited: Duration::ZERO, looked_at: Instant::now() }
    }

    /// The cause to give, once it has run out. Time in which acnet itself stood still does not count.
    pub(crate) fn has_run_out(&mut self) -> Option<String> {
        let (limit, now) = (self.limit?, Instant::now());
        self.waited += (now - std::mem::replace(&mut self.looked_at, now)).min(2 * LOOK);
        (self.waited > limit).then(|| {
            let limit = Millis(limit.as_millis() as u64);
            format!(
                "it hangs: its turn has taken {limit} of real time (for a debugger, pass --turn-limit none)"
            )
        })
    }
}

/// Waits a short while for any of those pipes that are given, and tells which are ready.
pub(crate) fn wait_for<const N: usize>(pipes: [(Option<BorrowedFd>, PollFlags); N]) -> [bool; N] {
    let mut open: Vec<_> =
        pipes.iter().filter_map(|&(pipe, event)| Some(PollFd::from_borrowed_fd(pipe?, event))).collect();
    // A signal only makes the wait shorter.
    let _ = poll(&mut open, Timespec::try_from(LOOK).ok().as_ref());
    let mut events = open.iter().map(PollFd::revents);
    pipes.map(|(pipe, _)| pipe.is_some() && events.next().is_some_and(|it| !it.is_empty()))
}
