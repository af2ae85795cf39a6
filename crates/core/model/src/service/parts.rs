//! The parts that can be replaced, mended or cleaned. Their times are assumed.

use acnet_text::did_you_mean;
use acnet_vehicle::Vehicle;

use super::Action;
use super::catalogue::CATALOGUE;
use crate::fault::{Fault, FaultSpec};
use crate::{NodeId, Refusal, named_enum};

named_enum! {
    pub enum Group {
        Refrigerant = "Refrigerant circuit",
        Mechanical = "Engine bay and air path",
        Electrical = "Fuses, relays and switches",
        Sensors = "Sensors",
        Wiring = "Wiring",
        Ecus = "Control units",
    }
}

/// A part, with one thing that can be done to it.
#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub name: &'static str,
    pub title: &'static str,
    pub group: Group,
    pub action: Action,
    pub minutes: u64,
    /// Each is a fault's name, or that and its [`Fault::aim`] after a space.
    pub(super) faults: &'static [&'static str],
}

/// Those that a vehicle has.
pub fn parts(vehicle: &Vehicle) -> impl Iterator<Item = &'static Part> {
    Part::all().filter(|part| part.is_fitted(vehicle))
}

impl Part {
    pub fn all() -> impl Iterator<Item = &'static Part> {
        CATALOGUE.iter()
    }

    /// A wire may also be replaced.
    pub(super) fn find(action: Action, typed: Option<&str>) -> Result<&'static Part, Refusal> {
        let verb = action.name();
        let names = || Part::all().filter(|part| part.action == action).map(|part| part.name);
        let choices = || Vec::from_iter(names()).join(", ");
        let typed = typed.ok_or_else(|| Refusal::Invalid(format!("{verb} needs a part: {}", choices())))?;
        let named = Part::all().filter(|part| part.name.eq_ignore_ascii_case(typed.trim()));
        match named.min_by_key(|part| (part.action != action, part.action as usize)) {
            Some(part) if part.action == action || action == Action::Replace => Ok(part),
            Some(Part { name, action, .. }) => Err(Refusal::Invalid(format!(
                "nobody can {verb} that part; {} {name} instead",
                action.name()
            ))),
            None => {
                let hint = did_you_mean(typed, Part::all().map(|part| part.name));
                Err(Refusal::Unknown(format!(
                    "there is no part `{typed}`{hint} One can {verb} {}",
                    choices()
                )))
            }
        }
    }

    /// Whoever has not recovered the refrigerant first loses it, and air gets in either way.
    pub fn opens_circuit(&self) -> bool {
        self.group == Group::Refrigerant
    }

    pub(super) fn ecu(&self) -> Option<NodeId> {
        NodeId::ECUS.into_iter().find(|ecu| ecu.name() == self.name)
    }

    fn aimed_faults(&self) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
        self.faults
            .iter()
            .map(|row| row.split_once(' ').map_or((*row, None), |(name, aim)| (name, Some(aim))))
    }

    /// A new ECU is also rid of what was wrong at its seat: its supply and its CAN driver.
    pub fn cures(&self, fault: &Fault) -> bool {
        let is_it = |(name, aim): (&str, Option<&str>)| {
            name == fault.name() && aim.is_none_or(|aim| aim.eq_ignore_ascii_case(fault.aim()))
        };
        self.ecu() == Some(fault.keeper()) || self.aimed_faults().any(is_it)
    }

    /// A vehicle has a part if it can have one of that part's faults.
    pub(super) fn is_fitted(&self, vehicle: &Vehicle) -> bool {
        let specs =
            NodeId::ALL.into_iter().flat_map(|node| FaultSpec::of(node).map(move |spec| (node, spec)));
        let own = specs.filter(|(_, spec)| self.aimed_faults().any(|(name, _)| name == spec.name));
        self.ecu().is_some()
            || own.flat_map(|(node, spec)| spec.with_each_aim(vehicle, node)).any(|fault| self.cures(&fault))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::service::{AIR, WRONG_CHARGE};

    fn every_fault() -> Vec<Fault> {
        Vehicle::builtin_ids().flat_map(|id| Fault::every(&Vehicle::builtin(id).unwrap())).collect()
    }

    #[test]
    fn every_fault_is_in_a_part_or_in_the_refrigerant() {
        for fault in every_fault() {
            let is_in_refrigerant = WRONG_CHARGE.contains(&fault.name()) || fault.name() == AIR;
            assert_ne!(Part::all().any(|part| part.cures(&fault)), is_in_refrigerant, "{}", fault.active());
        }
    }

    #[test]
    fn every_row_names_a_fault_that_some_vehicle_can_have() {
        let faults = every_fault();
        for (name, aim) in Part::all().flat_map(Part::aimed_faults) {
            let is_it = |it: &Fault| it.name() == name && aim.is_none_or(|aim| aim == it.aim());
            assert!(faults.iter().any(is_it), "{name} {aim:?}");
        }
    }

    #[test]
    fn no_job_takes_longer_than_45_minutes() {
        assert!(Part::all().all(|part| (1..45).contains(&part.minutes)));
    }
}
