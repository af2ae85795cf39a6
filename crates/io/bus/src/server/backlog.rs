//! The records that a client has not read yet.

use std::collections::{HashMap, VecDeque};
use std::io::{ErrorKind, IoSlice, Write};
use std::mem;

use acnet_can::{FdFlags, Frame, Kind};
use tokio::net::tcp::WriteHalf;

use crate::{Received, socketcand};

/// About 90,000 frames, beyond what the sockets themselves hold.
pub(super) const MAX_BYTES: usize = 4 << 20;
/// From here on, a lossy client loses frames. The rest is room to tell it so.
const LOSSY_BYTES: usize = MAX_BYTES / 2;
const MAX_SKIPPED_IDS: usize = 50_000;

#[derive(Debug, Default)]
pub(super) struct Backlog {
    bytes: VecDeque<u8>,
    pub(super) is_lossy: bool,
    /// The frames that a lossy client has lost, and not been told of yet, by their [`likeness`].
    skipped: HashMap<Frame, u32>,
    /// Frames are written here first, which is quicker.
    scratch: Vec<u8>,
}

impl Backlog {
    pub(super) fn add(&mut self, record: &str) {
        self.bytes.extend(record.as_bytes());
    }

    pub(super) fn add_frames(&mut self, frames: &[Received]) {
        for received in frames {
            if !self.skipped.is_empty()
                || self.is_lossy && self.bytes.len() + self.scratch.len() > LOSSY_BYTES
            {
                let count = self.skipped.entry(likeness(&received.frame)).or_default();
                *count = count.wrapping_add(1);
            } else {
                socketcand::write_frame(&mut self.scratch, received);
            }
        }
        self.bytes.extend(&self.scratch);
        self.scratch.clear();
    }

    /// Writes what the socket takes without waiting.
    pub(super) fn flush(&mut self, writer: &WriteHalf) {
        if !self.is_empty() {
            let (first, second) = self.bytes.as_slices();
            match writer.try_write_vectored(&[IoSlice::new(first), IoSlice::new(second)]) {
                Ok(written) => drop(self.bytes.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // The client has gone, but what it sent before that is still to be read.
                Err(_) => self.bytes.clear(),
            }
        }
        if self.bytes.len() < LOSSY_BYTES / 2 {
            for (frame, count) in mem::take(&mut self.skipped) {
                // Writing to memory cannot fail.
                let _ = write!(self.bytes, "< skipped {frame} {count} >");
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.bytes.len() > MAX_BYTES || self.skipped.len() > MAX_SKIPPED_IDS
    }
}

/// An empty frame of the same identifier and kind, which is all that decides whether a socket takes it.
fn likeness(frame: &Frame) -> Frame {
    let empty = match frame.kind() {
        Kind::Data => Frame::new(frame.id(), &[]),
        Kind::Remote { .. } => Frame::remote(frame.id(), 0),
        Kind::Fd(_) => Frame::fd(frame.id(), FdFlags::default(), &[]),
    };
    empty.unwrap_or(*frame)
}
