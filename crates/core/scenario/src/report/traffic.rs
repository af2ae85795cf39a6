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

    fn add(&mut self, frames: &[Sent], now: Millis) -> Result<(), Error> {
        for sent in frames {
            self.held.insert(self.held.partition_point(|earlier| earlier.time() <= sent.time()), *sent);
        }
        self.write_while(|sent| sent.at + HELD_BACK < now)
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
        self.add(frames, target.now())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use acnet_can::candump::parse_frame;

    use super::*;

    #[test]
    fn the_batches_of_two_buses_are_merged_and_a_straggler_does_not_turn_time_back() {
        let mut out = Cursor::new(Vec::new());
        let mut traffic = Traffic::begin(&mut out, OutputFormat::Candump).unwrap();
        for (bus, times_ms, now_ms) in
            [(Bus::Vehicle, [10, 30], 30), (Bus::Harness, [20, 40], 2000), (Bus::Vehicle, [35, 1900], 2100)]
        {
            let batch = times_ms.map(|at| Sent::heard(Millis(at), bus, parse_frame("123#").unwrap()));
            traffic.add(&batch, Millis(now_ms)).unwrap();
        }
        traffic.close().unwrap();
        let log = String::from_utf8(out.into_inner()).unwrap();
        let seen: Vec<_> = log.lines().map(|line| [&line[10..15], &line[20..25]].join(" ")).collect();
        assert_eq!(
            seen,
            ["0.010 vcan0", "0.020 vcan1", "0.030 vcan0", "0.040 vcan1", "0.040 vcan0", "1.900 vcan0"]
        );
    }
}
