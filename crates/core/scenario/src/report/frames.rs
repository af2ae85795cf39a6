//! `--candump` and `--labels`: the frames of the vehicle bus, and the truth about each.

use std::io::Write;

use acnet_can::Bus;
use acnet_can::candump::write_log;
use acnet_medium::Attack;
use acnet_model::{AttackKind, Label, NodeId, Sent, Timing};

use crate::play::Recorder;
use crate::{Error, Restbus, Scenario, Target};

pub(super) struct Candump<W>(pub(super) W);

impl<W: Write> Recorder for Candump<W> {
    fn buses(&self) -> &'static [Bus] {
        &[Bus::Vehicle]
    }

    fn frames(&mut self, frames: &[Sent], _: &dyn Target) -> Result<(), Error> {
        Ok(frames
            .iter()
            .try_for_each(|it| write_log(&mut self.0, it.time().into(), it.bus.name(), &it.frame))?)
    }
}

/// Each as `node:fault`.
type FaultsByNode = [Vec<String>; NodeId::ALL.len()];

/// In order, and each once.
fn listed<'a>(faults: impl Iterator<Item = &'a String>) -> String {
    let mut names: Vec<_> = faults.map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    names.join(" ")
}

/// Row N after the header describes line N of the candump log.
pub(super) struct Labels<W> {
    out: W,
    attacks: Vec<Attack>,
    timing: Timing,
    restbus: Restbus,
    /// The faults that were on when each node last had one.
    last_faults: FaultsByNode,
}

impl<W: Write> Labels<W> {
    pub(super) fn begin(mut out: W, scenario: &Scenario) -> Result<Labels<W>, Error> {
        writeln!(out, "time_s,id,frame,sender,label,faults,attack")?;
        let attacks = scenario.attacks().map(|(_, attack)| attack).collect();
        Ok(Labels {
            out,
            attacks,
            timing: scenario.timing,
            restbus: scenario.restbus.clone(),
            last_faults: Default::default(),
        })
    }

    /// What a frame's row lists besides the faults that are `on`.
    fn further_faults(&self, sent: &Sent, on: &FaultsByNode) -> Vec<String> {
        // An attack that takes frames away shows in no label, so the others' rows tell that it is on.
        let attacks =
            self.attacks.iter().filter(|it| it.is_on(sent.at)).map(Attack::kind).chain(sent.label.attack());
        let mut further: Vec<_> = attacks.map(|kind| format!("attack:{}", kind.name())).collect();
        // On a real bus a frame can end after the fault that has changed it.
        if let Some(ecu) = sent.sender
            && self.timing == Timing::Real
            && sent.label != Label::Normal
            && on[ecu as usize].is_empty()
        {
            further.extend_from_slice(&self.last_faults[ecu as usize]);
        }
        further
    }
}

impl<W: Write> Recorder for Labels<W> {
    fn buses(&self) -> &'static [Bus] {
        &[Bus::Vehicle]
    }

    fn frames(&mut self, frames: &[Sent], target: &dyn Target) -> Result<(), Error> {
        let mut on = FaultsByNode::default();
        for fault in target.faults().into_iter().filter(|active| active.on) {
            on[fault.node as usize].push(format!("{}:{}", fault.node, fault.name));
        }
        let (usual, decimals) =
            (listed(on.iter().flatten()), if self.timing == Timing::Real { 6 } else { 3 });
        for sent @ Sent { frame, sender, label, .. } in frames {
            let more = self.further_faults(sent, &on);
            let faults = if more.is_empty() { &usual } else { &listed(on.iter().flatten().chain(&more)) };
            let (time_s, id) = (sent.time().seconds(), frame.id());
            let of_restbus = || self.restbus.node_of(id).filter(|_| *label == Label::Normal);
            let sender = sender.map(NodeId::name).or_else(of_restbus).unwrap_or("outsider");
            let (label, attack) = (label.name(), label.attack().map_or("", AttackKind::name));
            writeln!(self.out, "{time_s:.decimals$},{id},{frame},{sender},{label},{faults},{attack}")?;
        }
        for (last, on) in self.last_faults.iter_mut().zip(on).filter(|(_, on)| !on.is_empty()) {
            *last = on;
        }
        Ok(())
    }
}
