//! Where a scan tool finds an ECU.

use acnet_can::Id;
use acnet_signals::MESSAGES;

use crate::NodeId;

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
        let id = |name: &str| MESSAGES.iter().find(|it| it.name == name).map(|it| it.id);
        let response = MESSAGES.iter().find(|it| it.signals.is_empty() && it.sender == node.name())?;
        Some(Address {
            request: id(&response.name.replace("Response", "Request"))?,
            response: response.id,
            functional: id("ObdRequest")?,
        })
    }
}
