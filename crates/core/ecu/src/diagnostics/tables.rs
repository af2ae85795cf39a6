//! What an ECU offers to a scan tool, as plain data for testers and the docs.

use acnet_model::{Code, ValueSpec};
use acnet_vehicle::Equipment;

use crate::{Logic, codes};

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
    pub needs: Option<Equipment>,
}

#[derive(Debug, Clone, Copy)]
pub struct RoutineSpec {
    pub id: u16,
    pub name: &'static str,
    pub doc: &'static str,
    pub needs: Option<Equipment>,
}

impl Tables {
    pub fn of<L: Logic>() -> Tables {
        let entry = |did, spec, needs| Identifier { did, spec, needs };
        let routines = L::ROUTINES.iter();
        Tables {
            codes: codes::<L>(),
            readings: L::READINGS.iter().filter_map(|it| Some(entry(it.did?, it.spec, None))).collect(),
            tests: L::TESTS.iter().map(|it| entry(it.did, it.spec, it.needs)).collect(),
            settings: L::SETTINGS.iter().map(|it| entry(it.did, it.spec, it.needs)).collect(),
            routines: routines
                .map(|it| RoutineSpec { id: it.id, name: it.name, doc: it.doc, needs: it.needs })
                .collect(),
        }
    }
}
