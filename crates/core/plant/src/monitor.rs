//! The last frame of each message, for the `can.` and `pin.` values.

use acnet_can::{Frame, Message, Signal};
use acnet_control::Millis;
use acnet_model::{Repeat, Value};
use acnet_signals::MESSAGE_COUNT;

/// After this long without its frame a signal is unknown, so that a dead sender satisfies nothing.
pub(crate) const LIFETIME: Millis = Millis(1000);

#[derive(Clone, Copy)]
struct Seen {
    payload: u64,
    expires: Millis,
}

#[derive(Clone)]
pub(crate) struct Monitor {
    frames: [Option<Seen>; MESSAGE_COUNT],
    /// No frame expires before this.
    deadline: Millis,
}

impl Default for Monitor {
    fn default() -> Monitor {
        Monitor { frames: [None; _], deadline: Millis::NEVER }
    }
}

impl Monitor {
    /// A frame of the wrong length is not that message.
    #[inline]
    pub(crate) fn see(&mut self, now: Millis, message: &Message, frame: &Frame) {
        if frame.len() == message.len {
            let expires = now + LIFETIME;
            self.frames[message.index] = Some(Seen { payload: frame.payload(), expires });
            self.deadline = self.deadline.min(expires);
        }
    }

    /// Does nothing, and returns false, unless the message is known now. So the deadline stays.
    #[inline]
    pub(crate) fn see_again(&mut self, now: Millis, repeat: Repeat) -> bool {
        let Some(seen) = &mut self.frames[repeat.place] else { return false };
        *seen = Seen { payload: repeat.payload, expires: now + LIFETIME };
        true
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Millis {
        self.deadline
    }

    #[inline]
    pub(crate) fn forget_expired(&mut self, now: Millis) {
        if now < self.deadline {
            return;
        }
        for frame in &mut self.frames {
            frame.take_if(|seen| seen.expires <= now);
        }
        self.deadline = self.frames.iter().flatten().map(|seen| seen.expires).min().unwrap_or(Millis::NEVER);
    }

    pub(crate) fn has_seen(&self, message: &Message) -> bool {
        self.frames[message.index].is_some()
    }

    pub(crate) fn value(&self, message: &Message, signal: &Signal) -> Value {
        self.frames[message.index].map_or(Value::Unknown, |seen| Value::of_signal(signal, seen.payload))
    }
}
