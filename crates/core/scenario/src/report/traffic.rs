//! `--frames`: the frames of both buses, in order of time.

use std::collections::VecDeque;
use std::io::{Seek, Write};

use acnet_can::Bus;
use acnet_control::Millis;
use acnet_logs::{OutputFormat, Writer};
use acnet_model::Sent;

use crate::play::Recorder;
use crate::{Error, Target};

/// Each bus tells its frames in order, but one may be ahead of the other: by up to a millisecond with real timing, and
/// by the delay of a connection on a live network.
const HELD_BACK: Millis = Millis(1000);

pub(super) struct Traffic<W> {
    writer: Writer<W>,
    /// In order of time.
    held: VecDeque<Sent>,
}

impl<W: Write + Seek> Traffic<W> {
    pub(super) fn begin(out: W, format: OutputFormat) -> Result<Traffic<W>, Error> {
        Ok(Traffic { writer: Writer::begin(format, out)?, held: VecDeque::new() })
    }

    pub(super) fn close(mut self) -> Result<(), Error> {
        self.write_while(|_| true)?;
        Ok(self.writer.finish().map(drop)?)
    }

    fn write_while(&mut self, is_due: impl Fn(&Sent) -> bool) -> Result<(), Error> {
        while let Some(sent) = self.held.pop_front_if(|sent| is_due(sent)) {
            self.writer.write(sent.time().into(), sent.bus, &sent.frame)?;
        }
        Ok(())
    }
}

impl<W: Write + Seek> Recorder for Traffic<W> {
    fn buses(&self) -> &'static [Bus] {
        &Bus::ALL
    }

    fn frames(&mut self, frames: &[Sent], target: &dyn Target) -> Result<(), Error> {
        for sent in frames {
            let time = sent.time();
            self.held.insert(self.held.partition_point(|earlier| earlier.time() <= time), *sent);
        }
        let now = target.now();
        self.write_while(|sent| sent.at + HELD_BACK < now)
    }
}
