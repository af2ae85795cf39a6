//! A value's name, once it has been looked up.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;

use crate::{NodeId, ValueSpec};

/// One value of one node. It dereferences to its spec.
#[derive(Clone, Copy)]
pub struct ValueId {
    pub owner: NodeId,
    /// Its place among its owner's values.
    pub place: usize,
    pub spec: &'static ValueSpec,
}

/// Past the place of any listed value.
const FIRST_UNLISTED: usize = 1 << 16;
/// Past that of any value that a node gives.
const FIRST_OF_REAL_BUS: usize = 1 << 17;
/// Past that of any value that is built in.
const FIRST_OF_DBCS: usize = 1 << 18;

impl ValueId {
    /// Numbers a node's values. They are kept for the life of the program, so call it once for each node.
    pub fn number(owner: NodeId, specs: impl IntoIterator<Item = ValueSpec>) -> Vec<ValueId> {
        let specs = Vec::from_iter(specs).leak();
        specs.iter().enumerate().map(|(place, spec)| ValueId { owner, place, spec }).collect()
    }

    /// The same for [`OwnNode::unlisted_values`](crate::OwnNode::unlisted_values).
    pub fn number_unlisted(owner: NodeId, specs: impl IntoIterator<Item = ValueSpec>) -> Vec<ValueId> {
        let unlisted = |id: ValueId| ValueId { place: FIRST_UNLISTED + id.place, ..id };
        ValueId::number(owner, specs).into_iter().map(unlisted).collect()
    }

    /// The same for the measures that a bus with real timing takes. They count as unlisted values of the plant.
    pub fn number_of_real_bus(specs: impl IntoIterator<Item = ValueSpec>) -> Vec<ValueId> {
        let of_bus = |id: ValueId| ValueId { place: FIRST_OF_REAL_BUS + id.place, ..id };
        ValueId::number(NodeId::Plant, specs).into_iter().map(of_bus).collect()
    }

    /// Its place among those, if it is one.
    #[inline]
    pub fn real_bus_place(self) -> Option<usize> {
        self.place.checked_sub(FIRST_OF_REAL_BUS).filter(|_| self.place < FIRST_OF_DBCS)
    }

    /// The same for what the user's DBCs add, from that place among all such values.
    pub fn number_of_dbcs(first_place: usize, specs: impl IntoIterator<Item = ValueSpec>) -> Vec<ValueId> {
        let of_dbcs = |id: ValueId| ValueId { place: FIRST_OF_DBCS + first_place + id.place, ..id };
        ValueId::number(NodeId::Plant, specs).into_iter().map(of_dbcs).collect()
    }

    /// Its place among those, if it is one.
    #[inline]
    pub fn dbc_place(self) -> Option<usize> {
        self.place.checked_sub(FIRST_OF_DBCS)
    }

    /// Its place among its owner's unlisted values, if it is one.
    #[inline]
    pub fn unlisted_place(self) -> Option<usize> {
        self.place.checked_sub(FIRST_UNLISTED)
    }

    /// A measure of a message or a bus, such as its `age.`, or a signal of the user's. It can change with no event.
    pub fn is_of_traffic(self) -> bool {
        self.owner == NodeId::Plant && self.unlisted_place().is_some()
    }

    /// One of those that the plant takes, and only once it is handed every frame.
    pub fn needs_every_frame(self) -> bool {
        self.is_of_traffic() && self.real_bus_place().is_none()
    }

    /// A `shadow.` value of its owner's seat.
    pub fn is_shadow(self) -> bool {
        self.owner != NodeId::Plant && self.unlisted_place().is_some()
    }

    /// The one of that name, in any letter case.
    pub fn among(ids: &[ValueId], name: &str) -> Option<ValueId> {
        ids.iter().copied().find(|id| id.name.eq_ignore_ascii_case(name.trim()))
    }
}

impl Deref for ValueId {
    type Target = ValueSpec;

    #[inline]
    fn deref(&self) -> &ValueSpec {
        self.spec
    }
}

impl PartialEq for ValueId {
    fn eq(&self, other: &ValueId) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ValueId {}

impl PartialOrd for ValueId {
    fn partial_cmp(&self, other: &ValueId) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ValueId {
    fn cmp(&self, other: &ValueId) -> Ordering {
        (self.owner, self.place).cmp(&(other.owner, other.place))
    }
}

impl fmt::Debug for ValueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
