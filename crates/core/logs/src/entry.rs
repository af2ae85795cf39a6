//! What the reader of each format yields.

use std::fmt::Write;
use std::time::Duration;

use acnet_can::Bus;
use acnet_can::candump::Content;

use crate::writer::channel_of;

/// A line or an object of a log, other than its header and its comments. Each is read over the one before,
/// since handing a frame up from call to call takes a fifth of the time.
#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) time: Option<Duration>,
    /// `None` for any other event, such as a statistic or a LIN frame.
    pub(crate) content: Option<Content>,
    /// Only a frame sets it.
    pub(crate) interface: Interface,
}

impl Entry {
    /// Rounds to a microsecond, since many logs hold a float's 0.099999999 for 0.1.
    #[inline]
    pub(crate) fn set_time(&mut self, time: Duration) {
        let later = time.saturating_add(Duration::from_nanos(500));
        self.time = Some(Duration::new(later.as_secs(), later.subsec_micros() * 1000));
    }
}

/// The name of an interface.
#[derive(Default)]
pub(crate) struct Interface {
    name: String,
    /// Saves spelling the name again for each frame.
    number: Option<u32>,
}

impl Interface {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn set_name(&mut self, name: &str) {
        // It seldom changes, and a write would slow another thread that reads the memory beside it.
        if self.name != name {
            name.clone_into(&mut self.name);
        }
        self.number = None;
    }

    /// Channel 0 is `can0`.
    pub(crate) fn set_from_zero(&mut self, number: u32) {
        if self.number != Some(number) {
            self.set_name("can");
            let _ = write!(self.name, "{number}");
            self.number = Some(number);
        }
    }

    /// Channel 1 is `can0`. A channel 0 is `canX`, as in can-utils.
    pub(crate) fn set_from_one(&mut self, channel: u32) {
        match channel.checked_sub(1) {
            Some(number) => self.set_from_zero(number),
            None => self.set_name("canX"),
        }
    }

    /// In a log that acnet wrote, the channels are its buses.
    pub(crate) fn set_vector_channel(&mut self, channel: u32, is_own_log: bool) {
        match Bus::ALL.into_iter().find(|&bus| is_own_log && u32::from(channel_of(bus)) == channel) {
            Some(bus) => self.set_name(bus.name()),
            None => self.set_from_one(channel),
        }
    }
}
