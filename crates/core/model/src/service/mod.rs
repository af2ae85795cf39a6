//! A technician's jobs: what each is called, how long it takes, and which faults it ends.
//!
//! The plant carries them out, one after another. A job never says whether it cured anything.

mod catalogue;
mod parts;

use std::fmt;

use acnet_control::Millis;
use acnet_text::did_you_mean;
use acnet_vehicle::Vehicle;
pub use parts::{Group, Part, parts};

use crate::fault::Fault;
use crate::{NodeId, Refusal, ValueSpec, named_enum};

named_enum! {
    pub enum Action {
        Replace = "replace",
        Mend = "mend",
        Clean = "clean",
        Recover = "recover",
        Evacuate = "evacuate",
        Charge = "charge",
        Spray = "spray",
    }
}

/// The jobs that take no part, with what each does.
pub const CART_JOBS: [(Job, &str); 4] = [
    (Job::Recover, "Draws the refrigerant into the cart, and weighs it. Air stays behind."),
    (Job::Evacuate, "Pumps the circuit down to a vacuum. Refrigerant that was not recovered is vented."),
    (Job::Charge { grams: None }, "Adds refrigerant by weight, to whatever is in the circuit."),
    (Job::Spray, "Runs water over the condenser."),
];

/// What one `charge` may add.
pub const GRAMS: ValueSpec = ValueSpec::number(
    "grams",
    "g",
    [1.0, 3000.0],
    1,
    "The weight to charge; without it, the vehicle's specified charge.",
);

// All assumed.
const RECOVERY_MINUTES: u64 = 12;
const EVACUATION_MINUTES: u64 = 25;
const SPRAY_MINUTES: u64 = 3;
const CHARGING_G_PER_S: f64 = 3.0;

/// The faults that are a quantity of refrigerant, and no broken part.
const WRONG_CHARGE: [&str; 2] = ["low-charge", "overcharge"];
const AIR: &str = "air-in-circuit";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Job {
    /// The part's own action: replace, mend or clean.
    Repair(&'static Part),
    Recover,
    Evacuate,
    /// `None` is the specified charge.
    Charge {
        grams: Option<f64>,
    },
    Spray,
}

impl Job {
    /// Reads what a user typed. Whether a vehicle has the part is left to [`Job::check`].
    pub fn new(action: &str, part: Option<&str>, grams: Option<&str>) -> Result<Job, Refusal> {
        let action = Action::typed(action)?;
        let name = action.name();
        if grams.is_some() && action != Action::Charge {
            return Err(Refusal::Invalid(format!("`grams` goes with charge, not with {name}")));
        }
        let job = match action {
            Action::Replace | Action::Mend | Action::Clean => {
                return Part::find(action, part).map(Job::Repair);
            }
            Action::Recover => Job::Recover,
            Action::Evacuate => Job::Evacuate,
            Action::Charge => {
                let grams = grams.map(|text| GRAMS.parse(text)).transpose()?;
                Job::Charge { grams: grams.and_then(|it| it.number()) }
            }
            Action::Spray => Job::Spray,
        };
        let hint = if action == Action::Charge { "; give the weight as `grams`" } else { "" };
        part.map_or(Ok(job), |part| {
            Err(Refusal::Invalid(format!("{name} takes no part, but has `{part}`{hint}")))
        })
    }

    /// Refuses a part that the vehicle lacks.
    pub fn check(&self, vehicle: &Vehicle) -> Result<(), Refusal> {
        match self.part() {
            Some(part) if !part.is_fitted(vehicle) => {
                Err(Refusal::NotFitted(format!("{} has no {}", vehicle.source(), part.name)))
            }
            _ => Ok(()),
        }
    }

    /// The least work that ends a fault and leaves the car sound, in order.
    pub fn repair_of(fault: &Fault) -> Vec<Job> {
        let part = Part::all().find(|part| part.cures(fault));
        let repair = part.map(Job::Repair).into_iter();
        if part.is_some_and(|part| !part.opens_circuit()) {
            return repair.collect();
        }
        [Job::Recover].into_iter().chain(repair).chain([Job::Evacuate, Job::Charge { grams: None }]).collect()
    }

    pub fn action(&self) -> Action {
        match self {
            Job::Repair(part) => part.action,
            Job::Recover => Action::Recover,
            Job::Evacuate => Action::Evacuate,
            Job::Charge { .. } => Action::Charge,
            Job::Spray => Action::Spray,
        }
    }

    pub fn part(&self) -> Option<&'static Part> {
        if let Job::Repair(part) = self { Some(part) } else { None }
    }

    /// The weight that was given.
    pub fn grams(&self) -> Option<f64> {
        if let Job::Charge { grams } = self { *grams } else { None }
    }

    /// The ECU that it replaces.
    pub fn ecu(&self) -> Option<NodeId> {
        self.part()?.ecu()
    }

    /// The refrigerant that it adds.
    pub fn charge_g(&self, vehicle: &Vehicle) -> f64 {
        match self {
            Job::Charge { grams } => grams.unwrap_or(vehicle.plant.circuit.charge_g),
            _ => 0.0,
        }
    }

    /// In whole seconds.
    pub fn duration(&self, vehicle: &Vehicle) -> Millis {
        let minutes = match self {
            Job::Repair(part) => part.minutes,
            Job::Recover => RECOVERY_MINUTES,
            Job::Evacuate => EVACUATION_MINUTES,
            Job::Spray => SPRAY_MINUTES,
            Job::Charge { .. } => {
                return Millis::from_seconds((self.charge_g(vehicle) / CHARGING_G_PER_S).ceil());
            }
        };
        Millis(minutes * 60_000)
    }

    /// After such a job the circuit holds what the technician left in it, and no longer what a fault had made of it.
    pub fn moves_refrigerant(&self) -> bool {
        match self {
            Job::Repair(part) => part.opens_circuit(),
            Job::Recover | Job::Evacuate | Job::Charge { .. } => true,
            Job::Spray => false,
        }
    }

    /// Whether the fault is over when the job is done.
    pub fn ends(&self, fault: &Fault) -> bool {
        self.part().is_some_and(|part| part.cures(fault))
            || (self.moves_refrigerant() && WRONG_CHARGE.contains(&fault.name()))
            || (*self == Job::Evacuate && fault.name() == AIR)
    }
}

/// The job as it is typed after `acnet service`.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.action().name())?;
        self.part().map_or(Ok(()), |part| write!(f, " {}", part.name))?;
        self.grams().map_or(Ok(()), |grams| write!(f, " grams={grams}"))
    }
}

impl Action {
    fn typed(text: &str) -> Result<Action, Refusal> {
        Action::named(&text.trim().to_ascii_lowercase()).ok_or_else(|| {
            let hint = did_you_mean(text, Action::NAMES.iter().copied());
            Refusal::Unknown(format!(
                "there is no job `{text}`{hint} The jobs are {}",
                Action::NAMES.join(", ")
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_reads_in_any_case_and_prints_as_it_is_typed() {
        let typed = |action, part, grams| Job::new(action, part, grams).unwrap().to_string();
        assert_eq!(typed(" Replace", Some("AC-Fuse "), None), "replace ac-fuse");
        assert_eq!(typed("replace", Some("clutch-wire"), None), "mend clutch-wire");
        assert_eq!(typed("clean", Some("condenser"), None), "clean condenser");
        assert_eq!(typed("replace", Some("condenser"), None), "replace condenser");
        assert_eq!(typed("charge", None, Some("525.0")), "charge grams=525");
    }

    #[test]
    fn a_mistake_is_named() {
        let cases = [
            ("recovr", None, None, "did you mean `recover`"),
            ("replace", None, None, "replace needs a part"),
            ("replace", Some("ac-fuze"), None, "did you mean `ac-fuse`"),
            ("mend", Some("ac-fuse"), None, "replace ac-fuse"),
            ("recover", Some("drier"), None, "takes no part"),
            ("charge", Some("550"), None, "as `grams`"),
            ("evacuate", None, Some("550"), "goes with charge"),
            ("charge", None, Some("0"), "1 to 3000 g"),
            ("charge", None, Some("NaN"), "1 to 3000 g"),
        ];
        for (action, part, grams, cause) in cases {
            let refusal = Job::new(action, part, grams).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
        let sensor = Job::new("replace", Some("pressure-sensor"), None).unwrap();
        let refusal = sensor.check(&Vehicle::builtin("xtrail-2003-diesel").unwrap()).unwrap_err();
        assert_eq!(refusal, Refusal::NotFitted("xtrail-2003-diesel has no pressure-sensor".to_owned()));
    }
}
