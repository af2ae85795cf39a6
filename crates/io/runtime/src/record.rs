//! What a node notes down for a scenario's runner: every change of the values that it watches.

use acnet_control::Millis;
use acnet_node::{Node, NodeId, Value};

/// For a runner that has stopped asking.
const MOST_CHANGES: usize = 50_000;

/// The values that changed at once, by the plant's clock.
pub(crate) type Change = (Millis, Vec<(&'static str, Value)>);

#[derive(Default)]
pub(crate) struct Record {
    /// Each value's place, and what was last noted of it.
    watched: Vec<(usize, Option<Value>)>,
    /// The scenario is the scan tool.
    pub(crate) is_tester: bool,
    pub(crate) changes: Vec<Change>,
    /// A bit for each message that has been heard, by its index.
    pub(crate) heard: u64,
    /// Why the run can no longer be trusted.
    pub(crate) flaw: Option<String>,
}

impl Record {
    pub(crate) fn of(places: &[usize], is_tester: bool) -> Record {
        Record {
            watched: places.iter().map(|&place| (place, None)).collect(),
            is_tester,
            ..Record::default()
        }
    }

    pub(crate) fn note(&mut self, time: Millis, node: &dyn Node) {
        let mut changed = Vec::new();
        for (place, noted) in &mut self.watched {
            let value = node.value(*place);
            if noted.as_ref() != Some(&value) {
                changed.push((node.values()[*place].name, value.clone()));
                *noted = Some(value);
            }
        }
        if !changed.is_empty() {
            self.changes.push((time, changed));
        }
        if self.changes.len() > MOST_CHANGES {
            let flaw =
                format!("the runner stood still for too long, and the {} lost its record", node.id().title());
            *self = Record { flaw: Some(flaw), ..Record::default() };
        }
    }

    pub(crate) fn note_lapse(&mut self, node: NodeId) {
        self.flaw.get_or_insert_with(|| format!("the {} fell out of step with the network", node.title()));
    }
}
