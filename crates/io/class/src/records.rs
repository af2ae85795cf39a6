//! What the database keeps as JSON. A change to any of it needs a migration in `store.rs`.

use acnet_dashboard::{bay, controls, scan, service};
use acnet_lab::{Case, Mark, Marking, Outcome, Weather};
use serde::{Deserialize, Serialize};

/// A job as it was dealt. It is whole in itself, so it outlasts a change of the lab.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Deal {
    pub(crate) heading: Heading,
    pub(crate) description: String,
    pub(crate) vehicle: KeptVehicle,
    pub(crate) weather: Weather,
    pub(crate) tools: Vec<String>,
    pub(crate) marking: Marking,
    pub(crate) case: Case,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Heading {
    pub(crate) lab: String,
    /// Among the student's marked jobs of that lab, from 1. `None` is a job for practice.
    pub(crate) number: Option<usize>,
    pub(crate) vehicle: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeptVehicle {
    /// The built-in id, or the file's name.
    pub(crate) source: String,
    /// The whole of a vehicle that is not built in.
    pub(crate) file: Option<String>,
}

/// Something that was done on a job. The same steps at the same times give the same car, which is how a job resumes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Step {
    Set(controls::Request),
    Bay(bay::Request),
    Service(service::Order),
    Scan(scan::Request),
    Hint(String),
    /// The student has asked for the next step of the short way.
    OwnHint(String),
    Fault(Box<Case>),
}

/// A line of what the student did.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) time_s: u64,
    pub(crate) text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Debrief {
    pub(crate) heading: Heading,
    /// The fault that was dealt, and then those that the instructor added.
    pub(crate) cases: Vec<Case>,
    pub(crate) outcome: Outcome,
    pub(crate) mark: Mark,
    pub(crate) hints: usize,
    pub(crate) steps: Vec<Entry>,
}
