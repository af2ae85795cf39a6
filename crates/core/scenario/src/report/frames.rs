//! `--candump` and `--labels`: the frames of the vehicle bus, and the truth about each.

use std::io::Write;

use acnet_can::candump::write_log;
use acnet_model::{NodeId, Sent};

use crate::play::Recorder;
use crate::{Error, Target};

pub(super) struct Candump<W>(pub(super) W);

impl<W: Write> Recorder for Candump<W> {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], _: &dyn Target) -> Result<(), Error> {
        Ok(frames.iter().try_for_each(|it| write_log(&mut self.0, it.at.into(), it.bus.name(), &it.frame))?)
    }
}

/// Row N after the header describes line N of the candump log.
pub(super) struct Labels<W>(W);

impl<W: Write> Labels<W> {
    pub(super) fn begin(mut out: W) -> Result<Labels<W>, Error> {
        writeln!(out, "time_s,id,frame,sender,label,faults")?;
        Ok(Labels(out))
    }
}

impl<W: Write> Recorder for Labels<W> {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], target: &dyn Target) -> Result<(), Error> {
        let on = target.faults().into_iter().filter(|active| active.on);
        let mut faults: Vec<_> = on.map(|it| format!("{}:{}", it.node, it.name)).collect();
        faults.sort();
        faults.dedup();
        let faults = faults.join(" ");
        for Sent { at, frame, sender, label, .. } in frames {
            let (sender, label) = (sender.map_or("outsider", NodeId::name), label.name());
            writeln!(self.0, "{:.3},{},{frame},{sender},{label},{faults}", at.seconds(), frame.id())?;
        }
        Ok(())
    }
}
