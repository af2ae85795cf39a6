//! Faults: their catalogue, their parameters, and the set of them that a node keeps.
//!
//! A fault is listed under a node, but only `power-loss` and the network faults are kept there. Faults of
//! sensors, wires and parts are kept in the plant, so they outlast an ECU and also reach a user's own.

mod catalogue;
mod effect;
mod network;
mod params;
mod set;

use acnet_control::{Millis, did_you_mean};
use acnet_vehicle::Vehicle;

pub use effect::{Effect, Failure, NetworkEffect, Part, Physical, Sensor};
use params::Given;
pub use params::{COMMON_PARAMS, Param, ParamKind};
pub use set::{ActiveFault, FaultSet};

use crate::NodeId;

/// Why a fault is refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FaultError {
    /// The node has no fault of that name.
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    BadParameter(String),
    /// The vehicle lacks the part, or the frame the field.
    #[error("{0}")]
    DoesNotApply(String),
}

/// An entry of the catalogue.
#[derive(Debug)]
pub struct FaultSpec {
    pub name: &'static str,
    pub doc: &'static str,
    /// Its own parameters. Every fault also takes [`COMMON_PARAMS`].
    pub params: &'static [Param],
    build: fn(&Given) -> Result<Effect, FaultError>,
}

impl FaultSpec {
    /// Every fault that is listed under a node, whether or not it applies to a given vehicle.
    pub fn of(node: NodeId) -> impl Iterator<Item = &'static FaultSpec> {
        let shared = if node == NodeId::Plant { &[] } else { network::EVERY_ECU };
        catalogue::of(node).iter().copied().flatten().chain(shared)
    }

    pub fn find(node: NodeId, name: &str) -> Result<&'static FaultSpec, FaultError> {
        let named = |node| FaultSpec::of(node).find(|spec| spec.name.eq_ignore_ascii_case(name.trim()));
        named(node).ok_or_else(|| {
            let names: Vec<_> = FaultSpec::of(node).map(|spec| spec.name).collect();
            let hint = match NodeId::ALL.into_iter().find(|&other| named(other).is_some()) {
                Some(other) => format!("; {other} has."),
                None => did_you_mean(name, names.iter().copied()),
            };
            FaultError::Unknown(format!(
                "{node} has no fault `{name}`{hint} Its faults are {}",
                names.join(", ")
            ))
        })
    }
}

/// A fault with checked parameters, ready to inject.
#[derive(Debug, Clone)]
pub struct Fault {
    node: NodeId,
    spec: &'static FaultSpec,
    params: Vec<(&'static str, String)>,
    effect: Effect,
    duration: Option<Millis>,
    /// The share of the time that it is on.
    on_share: f64,
    seed: u64,
}

impl Fault {
    /// Checks a fault against the catalogue and the vehicle. `params` are as the user typed them, and may
    /// include those of [`COMMON_PARAMS`].
    pub fn new(
        vehicle: &Vehicle,
        node: NodeId,
        name: &str,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Fault, FaultError> {
        let spec = FaultSpec::find(node, name)?;
        let given = Given::new(vehicle, node, spec, params)?;
        Ok(Fault {
            node,
            spec,
            effect: (spec.build)(&given)?,
            duration: given.time_if_any(&params::DURATION)?,
            on_share: given.number(&params::INTERMITTENT)?,
            seed: given.seed()?,
            params: given.into_params(),
        })
    }

    /// The fault with no parameters given. The error says why it does not apply to this vehicle.
    pub fn plain(vehicle: &Vehicle, node: NodeId, name: &str) -> Result<Fault, FaultError> {
        Fault::new(vehicle, node, name, None::<(&str, &str)>)
    }

    /// The node that it is listed under.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The node that keeps it and carries it out: [`Fault::node`], or the plant.
    pub fn site(&self) -> NodeId {
        match self.effect {
            Effect::PowerLoss | Effect::Network(..) => self.node,
            _ => NodeId::Plant,
        }
    }

    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    /// The parameters that were given; [`Fault::new`] makes the same fault from them.
    pub fn params(&self) -> &[(&'static str, String)] {
        &self.params
    }

    pub fn duration(&self) -> Option<Millis> {
        self.duration
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make(vehicle: &str, node: NodeId, name: &str, params: &[(&str, &str)]) -> Result<Fault, FaultError> {
        Fault::new(&Vehicle::builtin(vehicle).unwrap(), node, name, params.iter().copied())
    }

    #[test]
    fn every_fault_needs_no_parameter_on_some_vehicle() {
        let vehicles: Vec<_> = Vehicle::builtin_ids().map(|id| Vehicle::builtin(id).unwrap()).collect();
        for node in NodeId::ALL {
            for spec in FaultSpec::of(node) {
                let results: Vec<_> = vehicles.iter().map(|it| Fault::plain(it, node, spec.name)).collect();
                assert!(results.iter().all(|it| matches!(it, Ok(_) | Err(FaultError::DoesNotApply(_)))));
                let has_no_counter =
                    spec.name.starts_with("bad-") && matches!(node, NodeId::Bcm | NodeId::Ipdm);
                assert_eq!(results.iter().any(Result::is_ok), !has_no_counter, "{node} {}", spec.name);
            }
        }
    }

    #[test]
    fn an_unknown_fault_lists_the_valid_ones() {
        let Err(FaultError::Unknown(text)) = make("reference", NodeId::Ecm, "high-presure", &[]) else {
            panic!()
        };
        assert!(text.contains("did you mean `high-pressure`") && text.contains("babble"), "{text}");
    }

    #[test]
    fn bad_parameters_are_refused() {
        let cases: [(_, _, &[_]); 9] = [
            (NodeId::Plant, "low-charge", &[("severity", "1.5")]),
            (NodeId::Plant, "low-charge", &[("severty", "1")]),
            (NodeId::Plant, "low-charge", &[("severity", "1"), ("severity", "0")]),
            (NodeId::Ecm, "high-pressure", &[("mpa", "NaN")]),
            (NodeId::Ecm, "high-pressure", &[("duration", "soon")]),
            (NodeId::Ecm, "high-pressure", &[("duration", "0s")]),
            (NodeId::Ecm, "message-drop", &[("message", "MeterSpeed")]),
            (NodeId::Ecm, "signal-stuck", &[("message", "EngineData"), ("signal", "CompressorRequest")]),
            (NodeId::Ipdm, "wrong-length", &[("length", "6")]),
        ];
        for (node, name, params) in cases {
            let result = make("reference", node, name, params);
            assert!(matches!(result, Err(FaultError::BadParameter(_))), "{params:?}: {result:?}");
        }
    }

    #[test]
    fn a_missing_part_is_named() {
        let refusal = make("xtrail-2003-diesel", NodeId::Ecm, "high-pressure", &[]).unwrap_err();
        assert!(refusal.to_string().contains("no pressure sensor"), "{refusal}");
        let refusal = make("reference", NodeId::Ecm, "bad-counter", &[("message", "1F9")]).unwrap_err();
        assert!(refusal.to_string().contains("EngineRequests has no counter"), "{refusal}");
    }
}
