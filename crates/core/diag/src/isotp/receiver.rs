//! A message that comes in several frames.

use std::mem;

use acnet_control::Millis;

use super::{Abort, Pdu, TIMEOUT};

#[derive(Debug, Clone)]
pub(super) struct Reception {
    len: usize,
    message: Vec<u8>,
    next_sequence: u8,
    last_frame_at: Millis,
}

impl Reception {
    pub(super) fn new(now: Millis, len: usize, start: &[u8]) -> Reception {
        Reception { len, message: start.to_vec(), next_sequence: 1, last_frame_at: now }
    }

    pub(super) fn deadline(&self) -> Millis {
        self.last_frame_at + TIMEOUT
    }

    /// Takes a consecutive frame, and returns the message once it is whole.
    pub(super) fn add(&mut self, now: Millis, sequence: u8, data: &[u8]) -> Result<Option<Vec<u8>>, Abort> {
        let wanted = (self.len - self.message.len()).min(Pdu::CONSECUTIVE_LEN);
        let Some(data) = data.get(..wanted) else { return Ok(None) };
        if sequence != self.next_sequence {
            return Err(Abort::WrongSequence);
        }
        self.message.extend(data);
        self.next_sequence = (sequence + 1) % 16;
        self.last_frame_at = now;
        Ok((self.message.len() == self.len).then(|| mem::take(&mut self.message)))
    }
}
