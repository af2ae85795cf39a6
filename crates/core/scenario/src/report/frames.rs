//! `--candump` and `--labels`: the frames of the vehicle bus, and the truth about each.

use std::collections::BTreeSet;
use std::io::Write;

use acnet_can::candump::write_log;
use acnet_medium::Attack;
use acnet_model::{AttackKind, Label, NodeId, Sent, Timing};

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
    timing: Timing,
    /// The faults that were on when each node last had one.
    last_faults: [BTreeSet<String>; NodeId::ALL.len()],
}

impl<W: Write> Labels<W> {
    pub(super) fn begin(mut out: W, scenario: &Scenario) -> Result<Labels<W>, Error> {
        writeln!(out, "time_s,id,frame,sender,label,faults,attack")?;
        let attacks = scenario.attacks().map(|(_, attack)| attack).collect();
        Ok(Labels { out, attacks, timing: scenario.timing, last_faults: Default::default() })
    }
}

impl<W: Write> Recorder for Labels<W> {
    fn wants_frames(&self) -> bool {
        true
    }

    fn frames(&mut self, frames: &[Sent], target: &dyn Target) -> Result<(), Error> {
        let mut on: [BTreeSet<String>; NodeId::ALL.len()] = Default::default();
        for fault in target.faults().into_iter().filter(|active| active.on) {
            on[fault.node as usize].insert(format!("{}:{}", fault.node, fault.name));
        }
        let (is_real, decimals) = if self.timing == Timing::Real { (true, 6) } else { (false, 3) };
        for sent @ Sent { at, frame, sender, label, .. } in frames {
            // An attack that takes frames away shows in no label, so the others' rows tell that it is on.
            let attacks =
                self.attacks.iter().filter(|it| it.is_on(*at)).map(Attack::kind).chain(label.attack());
            let attacks: Vec<_> = attacks.map(|kind| format!("attack:{}", kind.name())).collect();
            // On a real bus a frame can end after the fault that has changed it.
            let is_outlasting =
                |&ecu: &NodeId| is_real && *label != Label::Normal && on[ecu as usize].is_empty();
            let ended = sender.filter(is_outlasting).map(|ecu| &self.last_faults[ecu as usize]);
            let faults: BTreeSet<_> =
                on.iter().chain(ended).flatten().chain(&attacks).map(String::as_str).collect();
            let (time_s, id, faults) = (sent.time().seconds(), frame.id(), Vec::from_iter(faults).join(" "));
            let sender = sender.map_or("outsider", NodeId::name);
            let (label, attack) = (label.name(), label.attack().map_or("", AttackKind::name));
            writeln!(self.out, "{time_s:.decimals$},{id},{frame},{sender},{label},{faults},{attack}")?;
        }
        for (last, on) in self.last_faults.iter_mut().zip(on).filter(|(_, on)| !on.is_empty()) {
            *last = on;
        }
        Ok(())
    }
}
