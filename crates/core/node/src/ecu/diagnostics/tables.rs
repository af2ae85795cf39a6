//! What an ECU offers to a scan tool, as plain data for testers and the docs.

use acnet_vehicle::Vehicle;

use crate::ValueSpec;
use crate::ecu::{Code, Logic, codes};

#[derive(Debug, Clone, Default)]
pub struct Tables {
    pub codes: Vec<&'static Code>,
    /// The data monitor.
    pub readings: Vec<Identifier>,
    pub tests: Vec<Identifier>,
    pub settings: Vec<Identifier>,
    pub routines: Vec<RoutineSpec>,
}

/// A value with its data identifier.
#[derive(Debug, Clone, Copy)]
pub struct Identifier {
    pub did: u16,
    pub spec: ValueSpec,
    pub fitted: fn(&Vehicle) -> bool,
}

#[derive(Debug, Clone, Copy)]
pub struct RoutineSpec {
    pub id: u16,
    pub name: &'static str,
    pub doc: &'static str,
    pub fitted: fn(&Vehicle) -> bool,
}

impl Tables {
    pub fn of<L: Logic>() -> Tables {
        let entry = |did, spec, fitted| Identifier { did, spec, fitted };
        let routines = L::ROUTINES.iter();
        Tables {
            codes: codes::<L>(),
            readings: L::READINGS.iter().filter_map(|it| Some(entry(it.did?, it.spec, |_| true))).collect(),
            tests: L::TESTS.iter().map(|it| entry(it.did, it.spec, it.fitted)).collect(),
            settings: L::SETTINGS.iter().map(|it| entry(it.did, it.spec, it.fitted)).collect(),
            routines: routines
                .map(|it| RoutineSpec { id: it.id, name: it.name, doc: it.doc, fitted: it.fitted })
                .collect(),
        }
    }
}
