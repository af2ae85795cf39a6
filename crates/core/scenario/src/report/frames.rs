//! `--candump` and `--labels`: the frames of the vehicle bus, and the truth about each.

use std::collections::BTreeSet;
use std::io::Write;

use acnet_can::candump::write_log;
use acnet_medium::Attack;
use acnet_model::{AttackKind, NodeId, Sent, Timing};

use crate::play::Recorder;
use crate::{Error, Scenario, Target};

pub(super) struct Candump<W>(pub(super) W);

impl<W: Write> Recorder for Candump<W> {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], _: &dyn Target) -> Result<(), Error> {
        Ok(frames
            .iter()
            .try_for_each(|it| write_log(&mut self.0, it.time().into(), it.bus.name(), &it.frame))?)
    }
}

/// Row N after the header describes line N of the candump log.
pub(super) struct Labels<W> {
    out: W,
    attacks: Vec<Attack>,
    /// Of a time in seconds.
    decimals: usize,
}

impl<W: Write> Labels<W> {
    pub(super) fn begin(mut out: W, scenario: &Scenario) -> Result<Labels<W>, Error> {
        writeln!(out, "time_s,id,frame,sender,label,faults,attack")?;
        let attacks = scenario.attacks().map(|(_, attack)| attack).collect();
        Ok(Labels { out, attacks, decimals: if scenario.timing == Timing::Real { 6 } else { 3 } })
    }
}

impl<W: Write> Recorder for Labels<W> {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], target: &dyn Target) -> Result<(), Error> {
        let on = target.faults().into_iter().filter(|active| active.on);
        let injected: BTreeSet<_> = on.map(|it| format!("{}:{}", it.node, it.name)).collect();
        for sent @ Sent { at, frame, sender, label, .. } in frames {
            // An attack that takes frames away shows in no label, so the others' rows tell that it is on.
            let attacks =
                self.attacks.iter().filter(|it| it.is_on(*at)).map(Attack::kind).chain(label.attack());
            let attacks: BTreeSet<_> = attacks.map(|kind| format!("attack:{}", kind.name())).collect();
            let faults = Vec::from_iter(injected.union(&attacks).map(String::as_str)).join(" ");
            let (time_s, id, sender) =
                (sent.time().seconds(), frame.id(), sender.map_or("outsider", NodeId::name));
            let (label, attack, decimals) =
                (label.name(), label.attack().map_or("", AttackKind::name), self.decimals);
            writeln!(self.out, "{time_s:.decimals$},{id},{frame},{sender},{label},{faults},{attack}")?;
        }
        Ok(())
    }
}
