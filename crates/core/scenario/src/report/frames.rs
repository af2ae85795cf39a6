//! `--candump` and `--labels`: the frames of the vehicle bus, and the truth about each.

use std::io::Write;
use std::path::Path;

use acnet_node::NodeId;
use acnet_sim::Sent;

use crate::output::Output;
use crate::play::Recorder;
use crate::{Error, Target};

pub(super) struct Candump(pub(super) Output);

impl Candump {
    pub(super) fn create(path: &Path) -> Result<Candump, Error> {
        Output::create(path).map(Candump)
    }
}

impl Recorder for Candump {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], _: &dyn Target) -> Result<(), Error> {
        self.0.write(|file| {
            frames.iter().try_for_each(|it| {
                acnet_can::candump::write_log(file, it.at.into(), it.bus.name(), &it.frame)
            })
        })
    }
}

/// Row N after the header describes line N of the candump log.
pub(super) struct Labels(pub(super) Output);

impl Labels {
    pub(super) fn create(path: &Path) -> Result<Labels, Error> {
        let mut output = Output::create(path)?;
        output.write(|file| writeln!(file, "time_s,id,frame,sender,label,faults"))?;
        Ok(Labels(output))
    }
}

impl Recorder for Labels {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], target: &dyn Target) -> Result<(), Error> {
        let on = target.faults().into_iter().filter(|active| active.on);
        let mut faults: Vec<_> = on.map(|it| format!("{}:{}", it.fault.node(), it.fault.name())).collect();
        faults.sort();
        faults.dedup();
        let faults = faults.join(" ");
        self.0.write(|file| {
            frames.iter().try_for_each(|Sent { at, frame, sender, label, .. }| {
                let (sender, label) = (sender.map_or("outsider", NodeId::name), label.name());
                writeln!(file, "{:.3},{},{frame},{sender},{label},{faults}", at.seconds(), frame.id())
            })
        })
    }
}
