//! A plain port, and what it is joined to.

use acnet_model::NodeId;
use acnet_model::framing::Source;

use super::model::{Causality, Kind, Variable};
use crate::native::Scalar;

/// A port with its source. In both directions, the source is the port × `scale` + `offset`.
#[derive(Debug, Clone)]
pub(crate) struct Joint {
    pub(crate) port: String,
    pub(crate) reference: u32,
    pub(crate) scalar: Scalar,
    pub(crate) source: Source,
    pub(crate) scale: f64,
    pub(crate) offset: f64,
}

impl Joint {
    /// With no scale or offset.
    pub(super) fn new(port: &Variable, source: Source, seat: NodeId) -> Result<Joint, String> {
        let refuse = |cause| format!("`{}` cannot join {}: {cause}", port.name, source.name());
        let Kind::Scalar(scalar) = port.kind else {
            return Err(refuse("a port must be one number, Boolean or enumeration, with no clock"));
        };
        if let Some(cause) = source.objection(port.causality == Causality::Input, seat) {
            return Err(refuse(cause));
        }
        Ok(Joint {
            port: port.name.clone(),
            reference: port.reference,
            scalar,
            source,
            scale: 1.0,
            offset: 0.0,
        })
    }
}
