//! `--frames`: the frames of both buses, in order of time.

use std::collections::VecDeque;
use std::io::{Seek, Write};

use acnet_can::Bus;
use acnet_control::{Micros, Millis};
use acnet_logs::{OutputFormat, Writer};
use acnet_model::Sent;

use crate::play::Recorder;
use crate::{Error, Target};

/// Each live bus tells its frames in order, but in batches, so one is ahead of the other.
const HELD_BACK: Millis = Millis(1000);

pub(super) struct Traffic<W> {
    writer: Writer<W>,
    /// In order of time.
    held: VecDeque<Sent>,
    /// A frame that comes later still takes this time, so that a log never runs backwards.
    latest_written: Micros,
}

impl<W: Write + Seek> Traffic<W> {
    pub(super) fn begin(out: W, format: OutputFormat) -> Result<Traffic<W>, Error> {
        Ok(Traffic { writer: Writer::begin(format, out)?, held: VecDeque::new(), latest_written: Micros(0) })
    }

    pub(super) fn close(mut self) -> Result<(), Error> {
        self.write_while(|_| true)?;
        Ok(self.writer.finish().map(drop)?)
    }

    fn write_while(&mut self, is_due: impl Fn(&Sent) -> bool) -> Result<(), Error> {
        while let Some(sent) = self.held.pop_front_if(|sent| is_due(sent)) {
            self.latest_written = self.latest_written.max(sent.time());
            self.writer.write(self.latest_written.into(), sent.bus, &sent.frame)?;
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
