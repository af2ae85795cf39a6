//! What seldom changes, and what it makes of each branch.

use acnet_model::fault::{Effect, Physical};

use crate::netlist::{Branch, Jam, Law};
use crate::ports::Variable;

/// A closed contact. A clamp reads the current from the voltage across it.
pub(crate) const CONTACT_OHMS: f64 = 1e-6;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Setup {
    pub(crate) is_ignition_on: bool,
    pub(crate) has_jumper: bool,
    /// A bit for each connector.
    pub(crate) unplugged: u64,
    pub(crate) faults: Vec<Effect>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Resistance {
    /// Sound wire, whose ohms only a meter can tell.
    Slight(f64),
    Fixed(f64),
    Varies(Variable, fn(f64) -> f64),
}

impl Resistance {
    #[inline]
    pub(crate) fn ohms(self, variables: &[f64; Variable::COUNT]) -> f64 {
        match self {
            Resistance::Slight(ohms) | Resistance::Fixed(ohms) => ohms,
            Resistance::Varies(variable, ohms) => ohms(variables[variable.0]),
        }
    }
}

impl Setup {
    fn is_plugged(&self, connector: usize) -> bool {
        self.unplugged >> connector & 1 == 0
    }

    /// `None` for a branch that is open.
    pub(crate) fn resistance(&self, branch: &Branch) -> Option<Resistance> {
        let is_on = |fault: Effect| self.faults.contains(&fault);
        if branch.opened_by.is_some_and(is_on) || !branch.made_by.is_none_or(is_on) {
            return None;
        }
        let closed = |is_closed: bool| is_closed.then_some(Resistance::Slight(CONTACT_OHMS));
        match branch.law {
            Law::Conductor(ohms) => Some(
                self.corrosion_ohms(branch)
                    .map_or(Resistance::Slight(ohms), |more| Resistance::Fixed(ohms + more)),
            ),
            Law::Contact(connector) => closed(connector.is_none_or(|it| self.is_plugged(it))),
            Law::IgnitionSwitch => closed(self.is_ignition_on),
            Law::Jumper(ohms) => self.has_jumper.then_some(Resistance::Fixed(ohms)),
            Law::Resistor(ohms) => Some(Resistance::Fixed(ohms)),
            Law::Varies(variable, ohms) => Some(Resistance::Varies(variable, ohms)),
            Law::Motor { winding_ohms, running_ohms, jam } => {
                let jammed = jam.map_or(0.0, |jam| self.jammed_share(jam));
                Some(Resistance::Fixed(running_ohms + (winding_ohms - running_ohms) * jammed))
            }
            Law::Supply { ohms, connector, .. } => {
                self.is_plugged(connector).then_some(Resistance::Fixed(ohms))
            }
        }
    }

    fn corrosion_ohms(&self, branch: &Branch) -> Option<f64> {
        self.faults.iter().find_map(|fault| match *fault {
            Effect::Corroded(run, ohms) if branch.corrodes_as == Some(run) && ohms > 0.0 => Some(ohms),
            _ => None,
        })
    }

    fn jammed_share(&self, jam: Jam) -> f64 {
        let share = self.faults.iter().find_map(|fault| match (*fault, jam) {
            (Effect::Physical(Physical::FanSeized, severity), Jam::Fan) => Some(severity),
            (Effect::DoorStuck(stuck), Jam::Door(door)) if stuck == door => Some(1.0),
            _ => None,
        });
        share.unwrap_or(0.0)
    }
}
