//! Faults: their catalogue, their parameters, and the set of them that a node keeps.
//!
//! A fault is listed under a node. `power-loss` and the network faults are kept at that node's seat, and faults of
//! sensors, wires and parts in the plant. No ECU knows of either kind, so both also reach a user's own.

mod can_wires;
mod catalogue;
mod effect;
mod filter;
mod network;
mod params;
mod set;

use acnet_control::Millis;
use acnet_text::did_you_mean;
use acnet_vehicle::Vehicle;

pub use can_wires::{CanFault, CanLine, CanWires, Rail};
pub use effect::{Effect, Failure, LeakPlace, NetworkEffect, Part, Physical, Run, Sensor};
pub use filter::FaultFilter;
use params::Given;
pub use params::{COMMON_PARAMS, Param, ParamKind};
pub use set::{ActiveFault, FaultSet};

use crate::{NodeId, Refusal};

/// An entry of the catalogue.
#[derive(Debug)]
pub struct FaultSpec {
    pub name: &'static str,
    pub doc: &'static str,
    /// Its own parameters. Every fault also takes [`COMMON_PARAMS`].
    pub params: &'static [Param],
    build: fn(&Given) -> Result<Effect, Refusal>,
}

impl FaultSpec {
    /// Every fault that is listed under a node, whether or not it applies to a given vehicle.
    pub fn of(node: NodeId) -> impl Iterator<Item = &'static FaultSpec> {
        let shared =
            if node == NodeId::Plant { &[][..] } else { &[catalogue::EVERY_ECU, network::EVERY_SEAT] };
        catalogue::of(node).iter().chain(shared).copied().flatten()
    }

    /// Where it is kept, when it is listed under `node`.
    pub fn keeper(&self, node: NodeId) -> NodeId {
        if network::EVERY_SEAT.iter().any(|it| it.name == self.name) { node } else { NodeId::Plant }
    }

    /// Its own parameters, and then those of every fault.
    pub fn all_params(&self) -> impl Iterator<Item = &'static Param> + use<> {
        self.params.iter().chain(COMMON_PARAMS)
    }

    /// The parameter that says which door, sun sensor or leaking part is meant.
    fn aim(&self) -> Option<&'static Param> {
        self.params
            .iter()
            .find(|it| matches!(it.kind, ParamKind::Door | ParamKind::Side | ParamKind::LeakPlace))
    }

    /// The fault on each door, sun sensor or place where the vehicle can have it.
    pub fn with_each_aim(&self, vehicle: &Vehicle, node: NodeId) -> Vec<Fault> {
        let Some(aim) = self.aim() else { return Vec::from_iter(Fault::plain(vehicle, node, self.name)) };
        let aimed = |choice| Fault::new(vehicle, node, self.name, [(aim.name, choice)]);
        aim.choices(node, vehicle).into_iter().flat_map(aimed).collect()
    }

    /// Those of a node that a vehicle can have; and the name of each other one, with the reason.
    pub fn on(vehicle: &Vehicle, node: NodeId) -> (Vec<&'static FaultSpec>, Vec<(&'static str, String)>) {
        let (mut fitting, mut others) = (Vec::new(), Vec::new());
        for spec in FaultSpec::of(node) {
            match Fault::plain(vehicle, node, spec.name) {
                Ok(_) => fitting.push(spec),
                Err(reason) => others.push((spec.name, reason.to_string())),
            }
        }
        (fitting, others)
    }

    pub fn find(node: NodeId, name: &str) -> Result<&'static FaultSpec, Refusal> {
        let named = |node| FaultSpec::of(node).find(|spec| spec.name.eq_ignore_ascii_case(name.trim()));
        named(node).ok_or_else(|| {
            let names: Vec<_> = FaultSpec::of(node).map(|spec| spec.name).collect();
            let hint = match NodeId::ALL.into_iter().find(|&other| named(other).is_some()) {
                Some(other) => format!("; {other} has."),
                None => did_you_mean(name, names.iter().copied()),
            };
            Refusal::Unknown(format!(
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
    ) -> Result<Fault, Refusal> {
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
    pub fn plain(vehicle: &Vehicle, node: NodeId, name: &str) -> Result<Fault, Refusal> {
        Fault::new(vehicle, node, name, None::<(&str, &str)>)
    }

    /// Every fault that a vehicle can have, on each door, sun sensor and place.
    pub fn every(vehicle: &Vehicle) -> Vec<Fault> {
        let of = |node| FaultSpec::of(node).flat_map(move |spec| spec.with_each_aim(vehicle, node));
        NodeId::ALL.into_iter().flat_map(of).collect()
    }

    /// What tells it from others of its name: its door, sun sensor or place, or else its node.
    pub fn aim(&self) -> &str {
        let Some(aim) = self.spec.aim() else { return self.node.name() };
        let given = self.params.iter().find(|(name, _)| *name == aim.name);
        given.map(|(_, text)| text.as_str()).or(aim.default).unwrap_or_default()
    }

    /// The node that it is listed under.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// Where it is kept and carried out: at the seat of [`Fault::node`], or in the plant.
    pub fn keeper(&self) -> NodeId {
        self.spec.keeper(self.node)
    }

    pub fn is_of_can_wires(&self) -> bool {
        matches!(self.effect, Effect::Can(_))
    }

    /// Why a live network cannot take a fault that is kept at a seat, when that ECU's process is not there.
    pub fn needs_its_process(&self) -> String {
        let (name, node) = (self.name(), self.node);
        format!("{name} happens inside the {}, so only a running ecu-{node} can take it", node.title())
    }

    /// As it is listed at the moment that it starts.
    pub fn active(&self) -> ActiveFault {
        ActiveFault {
            node: self.node,
            name: self.name(),
            params: self.params.iter().map(|(key, text)| ((*key).to_owned(), text.clone())).collect(),
            remaining: self.duration,
            on: true,
        }
    }

    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    pub fn spec(&self) -> &'static FaultSpec {
        self.spec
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

    fn make(vehicle: &str, node: NodeId, name: &str, params: &[(&str, &str)]) -> Result<Fault, Refusal> {
        Fault::new(&Vehicle::builtin(vehicle).unwrap(), node, name, params.iter().copied())
    }

    #[test]
    fn every_fault_needs_no_parameter_on_some_vehicle() {
        let vehicles: Vec<_> = Vehicle::builtin_ids().map(|id| Vehicle::builtin(id).unwrap()).collect();
        for node in NodeId::ALL {
            for spec in FaultSpec::of(node) {
                let results: Vec<_> = vehicles.iter().map(|it| Fault::plain(it, node, spec.name)).collect();
                assert!(results.iter().all(|it| matches!(it, Ok(_) | Err(Refusal::NotFitted(_)))));
                let is_protected = acnet_signals::MESSAGES.iter().any(|it| node.sends(it) && it.protected);
                let has_no_counter = spec.name.starts_with("bad-") && !is_protected;
                assert_eq!(results.iter().any(Result::is_ok), !has_no_counter, "{node} {}", spec.name);
            }
        }
    }

    #[test]
    fn an_unknown_fault_lists_the_valid_ones() {
        let Err(Refusal::Unknown(text)) = make("reference", NodeId::Ecm, "high-presure", &[]) else {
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
            assert!(matches!(result, Err(Refusal::Invalid(_))), "{params:?}: {result:?}");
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
