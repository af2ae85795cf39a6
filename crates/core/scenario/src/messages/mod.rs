//! Messages that are sent by their names in a DBC: those of `send` steps, and those of the restbus.

mod broadcasts;
mod restbus;
mod sending;

pub use broadcasts::Broadcasts;
pub use restbus::Restbus;
pub use sending::Sending;

use acnet_catalog::Layout;
use acnet_model::{NodeId, SeatSpec};
use acnet_vehicle::Vehicle;

use crate::Seating;

/// Such as "SPEED has the ID 280 of the meter's MeterSpeed", if an ECU of that car sends frames of the same ID.
fn clash(layout: &Layout, vehicle: &Vehicle, seating: Seating) -> Option<(NodeId, String)> {
    let (name, id) = (&layout.message.name, layout.message.id);
    let own = acnet_signals::message(layout.bus, id).filter(|own| SeatSpec::is_fitted(own, vehicle))?;
    let ecu = NodeId::ECUS
        .into_iter()
        .find(|&ecu| ecu.sends(own) && !(seating.empty | seating.open).contains(ecu))?;
    Some((ecu, format!("{name} has the ID {id} of the {}'s {}", ecu.title(), own.name)))
}
