//! Which faults to end.

use acnet_text::did_you_mean;

use super::FaultSpec;
use crate::{NodeId, NodeSet, Refusal};

/// The faults listed under a node and with a name. What is left out matches all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FaultFilter {
    pub node: Option<NodeId>,
    pub name: Option<&'static str>,
}

impl FaultFilter {
    /// Refuses a name that is no fault of that node, or of any.
    pub fn new(node: Option<NodeId>, typed: Option<&str>) -> Result<FaultFilter, Refusal> {
        let find = |typed: &str| match node {
            Some(node) => FaultSpec::find(node, typed).map(|spec| spec.name),
            None => {
                let names = || NodeId::ALL.into_iter().flat_map(FaultSpec::of).map(|spec| spec.name);
                let unknown = || format!("there is no fault `{typed}`{}", did_you_mean(typed, names()));
                names()
                    .find(|name| name.eq_ignore_ascii_case(typed.trim()))
                    .ok_or_else(|| Refusal::Unknown(unknown()))
            }
        };
        Ok(FaultFilter { node, name: typed.map(find).transpose()? })
    }

    pub fn under(node: NodeId) -> FaultFilter {
        FaultFilter { node: Some(node), name: None }
    }

    pub fn matches(&self, node: NodeId, name: &str) -> bool {
        self.node.is_none_or(|wanted| wanted == node) && self.name.is_none_or(|wanted| wanted == name)
    }

    /// Where such faults may be kept.
    pub fn keepers(&self) -> NodeSet {
        let listed =
            NodeId::ALL.into_iter().flat_map(|node| FaultSpec::of(node).map(move |spec| (node, spec)));
        listed
            .filter(|(node, spec)| self.matches(*node, spec.name))
            .map(|(node, spec)| spec.keeper(node))
            .collect()
    }
}
