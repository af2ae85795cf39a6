//! The frames of one bus, kept for one of the user's tools.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use acnet_can::{Bus, Frame, Id};
use acnet_model::Sent;
use parking_lot::{Condvar, Mutex};
use pyo3::prelude::*;

use crate::convert::{PlainFrame, plain_frame};

/// Nearly an hour of the vehicle bus. Past it, the oldest are lost.
const MOST_UNREAD: usize = 1_000_000;

/// An ID, its mask, and whether it must be extended, as python-can has them.
type Filter = (u32, u32, Option<bool>);

/// With no filter, every ID does.
fn passes(filters: &[Filter], id: Id) -> bool {
    let takes = |&(wanted, mask, is_extended): &Filter| {
        (wanted ^ id.raw()) & mask == 0 && is_extended.is_none_or(|it| it == id.is_extended())
    };
    filters.is_empty() || filters.iter().any(takes)
}

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Listener(pub(crate) Arc<Inbox>);

pub(crate) struct Inbox {
    pub(crate) bus: Bus,
    queue: Mutex<Queue>,
    arrived: Condvar,
}

#[derive(Default)]
struct Queue {
    /// Each with whether the tool sent it itself.
    unread: VecDeque<(Sent, bool)>,
    /// The tool's own, until the bus shows them.
    on_their_way: VecDeque<Frame>,
    hears_itself: bool,
    filters: Vec<Filter>,
    lost: u64,
    is_closed: bool,
}

impl Inbox {
    pub(crate) fn new(bus: Bus, hears_itself: bool) -> Arc<Inbox> {
        let queue = Queue { hears_itself, ..Queue::default() }.into();
        Arc::new(Inbox { bus, queue, arrived: Condvar::new() })
    }

    pub(crate) fn note_own(&self, frame: Frame) {
        self.queue.lock().on_their_way.push_back(frame);
    }

    /// The last one could not be sent.
    pub(crate) fn forget_own(&self) {
        self.queue.lock().on_their_way.pop_back();
    }

    pub(crate) fn offer(&self, sent: &Sent) {
        if sent.bus != self.bus {
            return;
        }
        let mut queue = self.queue.lock();
        let own_place = queue.on_their_way.iter().position(|own| sent.sender.is_none() && *own == sent.frame);
        let is_own = own_place.and_then(|place| queue.on_their_way.remove(place)).is_some();
        if (is_own && !queue.hears_itself) || !passes(&queue.filters, sent.frame.id()) {
            return;
        }
        if queue.unread.len() == MOST_UNREAD {
            queue.unread.pop_front();
            queue.lost += 1;
        }
        queue.unread.push_back((*sent, is_own));
        self.arrived.notify_all();
    }

    /// It has a frame, or has been closed. Either ends a wait.
    pub(crate) fn has_news(&self) -> bool {
        let queue = self.queue.lock();
        queue.is_closed || !queue.unread.is_empty()
    }

    /// For frames that another thread brings.
    pub(crate) fn wait(&self, longest: Duration) {
        self.arrived.wait_while_for(&mut self.queue.lock(), |queue| queue.unread.is_empty(), longest);
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.queue.lock().is_closed
    }

    pub(crate) fn close(&self) {
        *self.queue.lock() = Queue { is_closed: true, ..Queue::default() };
    }
}

#[pymethods]
impl Listener {
    /// The oldest frame, and whether the tool sent it itself.
    fn take(&self) -> Option<(PlainFrame, bool)> {
        let (sent, is_own) = self.0.queue.lock().unread.pop_front()?;
        Some((plain_frame(sent.time(), sent.bus, &sent.frame), is_own))
    }

    #[getter]
    fn has_news(&self) -> bool {
        self.0.has_news()
    }

    /// How many frames found no room since the last call.
    fn take_lost(&self) -> u64 {
        std::mem::take(&mut self.0.queue.lock().lost)
    }

    /// They also count for the frames that have come already.
    fn set_filters(&self, filters: Vec<Filter>) {
        let mut queue = self.0.queue.lock();
        queue.unread.retain(|(sent, _)| passes(&filters, sent.frame.id()));
        queue.filters = filters;
    }

    fn close(&self) {
        self.0.close();
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.close();
    }
}
