//! What a node notes down for a scenario's runner: every change of the values that it watches, and some frames.

use std::collections::HashSet;

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_model::{NodeId, OwnNode, Value, ValueId};
use acnet_signals::MessageSet;

/// For a runner that has stopped asking.
const MOST_CHANGES: usize = 50_000;

/// The values that changed at once, by the plant's clock.
pub(crate) type Change = (Millis, Vec<(ValueId, Value)>);

#[derive(Default)]
pub(crate) struct Record {
    /// Each value, with what was last noted of it.
    watched: Vec<(ValueId, Option<Value>)>,
    /// The scenario is the scan tool.
    pub(crate) is_tester: bool,
    /// A watched value changes with time alone.
    pub(crate) counts_time: bool,
    pub(crate) changes: Vec<Change>,
    /// By [`Id::flagged`](acnet_can::Id::flagged), on the vehicle bus.
    pub(crate) frame_ids: HashSet<u32>,
    pub(crate) frames: Vec<(Millis, Frame)>,
    pub(crate) heard: MessageSet,
    /// Why the run can no longer be trusted.
    pub(crate) flaw: Option<String>,
}

impl Record {
    pub(crate) fn of(ids: &[ValueId], is_tester: bool) -> Record {
        Record {
            watched: ids.iter().map(|&id| (id, None)).collect(),
            is_tester,
            counts_time: ids.iter().any(|id| id.is_of_traffic()),
            ..Record::default()
        }
    }

    pub(crate) fn note(&mut self, time: Millis, node: &dyn OwnNode) {
        let mut changed = Vec::new();
        for (id, noted) in &mut self.watched {
            let value = node.value(*id);
            if noted.as_ref() != Some(&value) {
                changed.push((*id, value.clone()));
                *noted = Some(value);
            }
        }
        if !changed.is_empty() {
            self.changes.push((time, changed));
        }
        if self.changes.len().max(self.frames.len()) > MOST_CHANGES {
            let flaw =
                format!("the runner stood still for too long, and the {} lost its record", node.id().title());
            *self = Record { flaw: Some(flaw), ..Record::default() };
        }
    }

    pub(crate) fn note_lapse(&mut self, node: NodeId) {
        self.flaw.get_or_insert_with(|| format!("the {} fell out of step with the network", node.title()));
    }
}
