//! The last frame of each message, for the `can.` and `pin.` values.

use acnet_can::{Frame, Message, Signal};
use acnet_node::Value;
use acnet_signals::MESSAGE_COUNT;

pub(crate) struct Monitor {
    payloads: [Option<u64>; MESSAGE_COUNT],
}

impl Default for Monitor {
    fn default() -> Monitor {
        Monitor { payloads: [None; _] }
    }
}

impl Monitor {
    /// A frame of the wrong length is not that message.
    #[inline]
    pub(crate) fn see(&mut self, message: &Message, frame: &Frame) {
        if frame.data().len() == message.len {
            self.payloads[message.index] = Some(frame.payload());
        }
    }

    pub(crate) fn has_seen(&self, message: &Message) -> bool {
        self.payloads[message.index].is_some()
    }

    pub(crate) fn value(&self, message: &Message, signal: &Signal) -> Value {
        match self.payloads[message.index] {
            None => Value::Unknown,
            Some(payload) if signal.is_flag() => Value::Flag(signal.raw(payload) != 0),
            Some(payload) if signal.names.is_empty() => Value::Number(signal.decode(payload)),
            Some(payload) => signal.value_name(payload).into(),
        }
    }
}
