//! A bus made of queues: each member's frames go to all the others, in one order.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use acnet_can::Frame;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::{Filter, Received};

#[derive(Debug)]
struct Listener {
    filters: Vec<Filter>,
    queue: UnboundedSender<Received>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Hub(Arc<Mutex<Vec<Listener>>>);

impl Hub {
    pub(super) fn join(&self, filters: &[Filter]) -> Member {
        // The session empties this queue whether or not its client reads, and bounds the backlog itself.
        let (queue, inbox) = mpsc::unbounded_channel();
        let mut listeners = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        listeners.retain(|listener| !listener.queue.is_closed());
        listeners.push(Listener { filters: filters.to_vec(), queue: queue.clone() });
        Member { hub: self.clone(), own_queue: queue, inbox }
    }
}

pub(super) struct Member {
    hub: Hub,
    own_queue: UnboundedSender<Received>,
    inbox: UnboundedReceiver<Received>,
}

impl Member {
    pub(super) fn send(&self, frames: &[Frame]) {
        let listeners = self.hub.0.lock().unwrap_or_else(PoisonError::into_inner);
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        for Listener { filters, queue } in
            listeners.iter().filter(|one| !one.queue.same_channel(&self.own_queue))
        {
            for &frame in frames.iter().filter(|frame| Filter::any_passes(filters, frame)) {
                // It fails only for a member that has left.
                let _ = queue.send(Received { frame, time });
            }
        }
    }

    pub(super) async fn recv_many(&mut self, frames: &mut Vec<Received>) {
        self.inbox.recv_many(frames, usize::MAX).await;
    }
}
