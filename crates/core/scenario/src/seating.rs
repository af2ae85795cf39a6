//! Who is to sit where, and what a scenario can then do and see.

use acnet_can::Bus;
use acnet_medium::Victims;
use acnet_model::fault::Fault;
use acnet_model::{Node, NodeId, NodeSet, Soak, ValueId};
use acnet_sim::{Seat, Sim};
use acnet_vehicle::Vehicle;

use crate::{Lineup, Occupant};

/// acnet's own ECU has every other seat.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Seating {
    pub empty: NodeSet,
    /// acnet runs the user's program or FMU there.
    pub guests: NodeSet,
    /// The empty seats of a live network, which anything on its buses may take.
    pub open: NodeSet,
}

impl Seating {
    pub fn without(empty: &[NodeId]) -> Seating {
        Seating { empty: empty.iter().copied().collect(), ..Seating::default() }
    }

    /// The seats whose codes can only be read by UDS.
    pub fn foreign(self) -> NodeSet {
        self.guests | self.open
    }

    /// A parked car, with what `guest` gives in each of the guests' seats.
    pub fn sim<G: Node>(
        self,
        vehicle: &Vehicle,
        soak: Soak,
        has_shadow: impl Fn(NodeId) -> bool,
        mut guest: impl FnMut(NodeId) -> G,
    ) -> Sim<G> {
        Sim::seating(vehicle, soak, |ecu| {
            let seat = match ecu {
                _ if self.guests.contains(ecu) => Seat::Guest(guest(ecu)),
                _ if self.empty.contains(ecu) => Seat::Empty,
                _ => Seat::own(ecu, vehicle),
            };
            if has_shadow(ecu) { seat.with_shadow(ecu, vehicle) } else { seat }
        })
    }

    /// In virtual time.
    pub(crate) fn lineup(self) -> Lineup {
        Lineup::new(false, |ecu| match ecu {
            _ if self.guests.contains(ecu) => Occupant::StandIn,
            _ if self.empty.contains(ecu) => Occupant::Empty,
            _ => Occupant::Acnet,
        })
    }

    /// Why that fault cannot be injected, if it cannot.
    pub fn objection_to(self, fault: &Fault) -> Option<String> {
        let (name, site) = (fault.name(), fault.keeper());
        (self.empty | self.open)
            .contains(site)
            .then(|| format!("{name} is a fault inside the {}, whose seat is empty", site.title()))
    }

    /// Why an attack would find none of those frames, if so.
    pub(crate) fn lack_of(self, victims: Victims) -> Option<String> {
        let is_sender = |&ecu: &NodeId| match victims {
            Victims::All => false,
            Victims::Of(victim) => ecu == victim,
            Victims::Id(id) => acnet_signals::message(Bus::Vehicle, id).is_some_and(|it| ecu.sends(it)),
        };
        let ecu = self.empty.iter().find(is_sender)?;
        Some(format!("this attack is on the frames of the {}, whose seat is empty", ecu.title()))
    }

    /// Why that value cannot be read, if it cannot. In virtual time an empty seat's values are merely unknown.
    pub fn blindness_to(self, id: ValueId) -> Option<String> {
        let (name, title) = (id.name, id.owner.title());
        let is_told = is_codes(id) || (id.is_shadow() && self.guests.contains(id.owner));
        let seat = if self.open.contains(id.owner) { "empty" } else { "a stand-in's" };
        (self.foreign().contains(id.owner) && !is_told).then(|| {
            format!("{name} cannot be seen, as the {title}'s seat is {seat}; use a can. or pin. value")
        })
    }
}

pub fn is_codes(id: ValueId) -> bool {
    acnet_catalog::shell(id.owner).is_some_and(|shell| shell.has_codes(id))
}
