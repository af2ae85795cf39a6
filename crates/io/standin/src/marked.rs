//! An FMU that marks each of its turns, for the process that watches its worker.

use std::mem::replace;

use acnet_control::Millis;
use acnet_fmi::Fmu;
use acnet_model::{Breakdown, Node, NodeId, Outgoing};

use crate::whereabouts::{Doing, Mark, Whereabouts};

pub(crate) struct Marked {
    // Fields are dropped in order, so the FMU's last code runs between the marks of the two drops.
    pub(crate) fmu: Fmu,
    marker: Marker,
    is_starting: bool,
}

struct Marker {
    whereabouts: &'static Whereabouts,
    last: Mark,
}

impl Marked {
    pub(crate) fn new(fmu: Fmu, seat: NodeId) -> Marked {
        let last = Mark { at: Millis::ZERO, seat, doing: Doing::Between };
        Marked { fmu, marker: Marker { whereabouts: crate::worker::whereabouts(), last }, is_starting: true }
    }

    #[inline]
    fn mark(&mut self, at: Millis, doing: Doing) {
        self.marker.last = Mark { at, doing, ..self.marker.last };
        self.marker.whereabouts.set(self.marker.last);
    }

    #[inline]
    pub(crate) fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        let doing = if replace(&mut self.is_starting, false) { Doing::Starting } else { Doing::Turn };
        self.mark(now, doing);
        let polled = self.fmu.poll(now, out);
        self.mark(now, Doing::Between);
        polled
    }

    pub(crate) fn set_power(&mut self, now: Millis, is_on: bool) {
        self.is_starting = true;
        self.fmu.set_power(now, is_on);
    }
}

impl Drop for Marked {
    fn drop(&mut self) {
        self.mark(self.marker.last.at, Doing::Turn);
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        self.whereabouts.set(Mark { doing: Doing::Between, ..self.last });
    }
}
