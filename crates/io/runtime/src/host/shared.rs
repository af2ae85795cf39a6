//! The host, for the tasks of one process.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, Refusal};
use tokio::sync::Notify;

use super::Host;

/// Everything runs on one thread; the lock is there because tonic's services must be `Send`.
#[derive(Clone)]
pub(crate) struct Shared(Arc<Inner>);

struct Inner {
    host: Mutex<Host>,
    visited: Notify,
    turned: Notify,
}

impl Shared {
    pub(crate) fn new(host: Host) -> Shared {
        Shared(Arc::new(Inner { host: Mutex::new(host), visited: Notify::new(), turned: Notify::new() }))
    }

    /// The host as it stands.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Host> {
        self.0.host.lock().expect("a panic ends the process")
    }

    /// For the bus loop: the host, woken at the instant that it is also given.
    pub(crate) fn turn<T>(&self, work: impl FnOnce(&mut Host, Instant) -> T) -> T {
        let (mut host, instant) = (self.lock(), Instant::now());
        host.wake(instant);
        self.0.turned.notify_waiters();
        work(&mut host, instant)
    }

    /// For a call from outside: the host, brought up to now. The bus loop then sends what came of it.
    pub(crate) fn visit<T>(&self, work: impl FnOnce(&mut Host) -> T) -> T {
        self.0.visited.notify_one();
        self.turn(|host, instant| {
            host.advance(instant);
            let result = work(host);
            host.note_changes();
            result
        })
    }

    /// Carries a command out, now. Returns the faults that it ended, and the time.
    pub(crate) fn apply(&self, command: &Command) -> Result<(Vec<ActiveFault>, Millis), Refusal> {
        self.visit(|host| Ok((host.node.apply(host.now, command)?, host.now)))
    }

    pub(crate) async fn visited(&self) {
        self.0.visited.notified().await;
    }

    /// Looks after every turn, until the condition holds.
    pub(crate) async fn until(&self, mut holds: impl FnMut(&mut Host) -> bool) {
        loop {
            let turned = self.0.turned.notified();
            if holds(&mut self.lock()) {
                return;
            }
            turned.await;
        }
    }
}
