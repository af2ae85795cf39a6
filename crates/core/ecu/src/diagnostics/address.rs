//! Where a scan tool finds an ECU.

use acnet_can::Id;
use acnet_model::NodeId;
use acnet_signals::FUNCTIONAL_REQUEST;

/// An ECU's diagnostic IDs, from the DBC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub request: Id,
    pub response: Id,
    /// Requests for every ECU at once, OBD-II's among them.
    pub functional: Id,
}

impl Address {
    /// `None` for the plant, which is not on the vehicle bus.
    pub fn of(node: NodeId) -> Option<Address> {
        let ecu = node.ecu()?;
        Some(Address {
            request: ecu.request.id,
            response: ecu.response.id,
            functional: FUNCTIONAL_REQUEST.id,
        })
    }
}
