//! A scenario on one vehicle, with one seed.

use acnet_model::ValueId;
use std::sync::Arc;

use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::fault::Fault;
use acnet_model::{Assignment, NodeId, Soak, Value};
use acnet_sim::{Seat, Sim};
use acnet_vehicle::Vehicle;

use crate::play::{Ending, Player};
use crate::scenario::{Action, Step};
use crate::{Error, Scenario, Verdict};
use acnet_text::Mistake;

const DEFAULT_SOAK: Soak = Soak::at(25.0);

/// A scenario that has been checked against its vehicle, and is ready to play.
#[derive(Debug, Clone)]
pub struct Run {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) vehicle: Vehicle,
    pub(crate) seed: u64,
    /// For each step, the fault that it injects.
    pub(crate) faults: Vec<Option<Fault>>,
    empty_seats: Vec<NodeId>,
}

impl Scenario {
    /// Checks every control and fault against `vehicle`. A fault that gives no seed of its own gets `seed`.
    pub fn on(&self, vehicle: &Vehicle, seed: u64) -> Result<Run, Error> {
        let check =
            |step| check(step, vehicle, seed).map_err(|mistake| Error::in_file(&self.source, mistake));
        let faults = Error::gather(self.steps.iter().map(check))?;
        Ok(Run {
            scenario: Arc::new(self.clone()),
            vehicle: vehicle.clone(),
            seed,
            faults,
            empty_seats: Vec::new(),
        })
    }
}

fn check(step: &Step, vehicle: &Vehicle, seed: u64) -> Result<Option<Fault>, Mistake> {
    let fitted = |line, id, value: &Value| {
        acnet_catalog::check(vehicle, &Assignment { id, value: value.clone() })
            .map_err(|cause| Mistake::at(line, cause))
    };
    match &step.action {
        Action::Write { values, .. } => values.iter().try_for_each(|it| fitted(it.line, it.id, &it.value))?,
        Action::Drive { columns, .. } => {
            for column in columns {
                // Whether a number's control is fitted does not depend on the number, and a cycle may be long.
                let mut values: Vec<_> = column.points.iter().map(|(_, value)| value).collect();
                values.dedup_by(|one, other| one == other || matches!(one, Value::Number(_)));
                values.into_iter().try_for_each(|value| fitted(step.line, column.id, value))?;
            }
        }
        Action::Inject(injection) => {
            let mut params = injection.params.clone();
            if !params.iter().any(|(key, _)| key == "seed") {
                params.push(("seed".to_owned(), seed.to_string()));
            }
            let fault = Fault::new(vehicle, injection.node, injection.fault.name, params);
            return fault.map(Some).map_err(|cause| Mistake::at(step.line, cause));
        }
        _ => {}
    }
    Ok(None)
}

impl Run {
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// With nobody of acnet's in those seats. It refuses a fault inside one of those ECUs.
    pub fn without(self, empty_seats: &[NodeId]) -> Result<Run, Error> {
        let steps = self.scenario.steps.iter().zip(&self.faults);
        let injections = steps.filter_map(|(step, fault)| Some((step.line, fault.as_ref()?)));
        Error::gather(injections.filter(|(_, fault)| empty_seats.contains(&fault.keeper())).map(
            |(line, fault)| {
                let (name, site) = (fault.name(), fault.keeper().title());
                let mistake =
                    Mistake::at(line, format!("{name} is a fault inside the {site}, whose seat is empty"));
                Err::<(), _>(Error::in_file(&self.scenario.source, mistake))
            },
        ))?;
        Ok(Run { empty_seats: empty_seats.to_vec(), ..self })
    }

    /// The weather that the steps at time zero leave.
    pub fn soak(&self) -> Soak {
        let at_start = |id| {
            let steps = self.scenario.steps.iter().filter(|step| step.at == Millis::ZERO);
            steps.filter_map(|step| written_at_once(&step.action, id)).next_back()?.number()
        };
        Soak {
            ambient_c: at_start(KNOWN.ambient_c).unwrap_or(DEFAULT_SOAK.ambient_c),
            humidity_pct: at_start(KNOWN.humidity_pct).unwrap_or(DEFAULT_SOAK.humidity_pct),
        }
    }

    /// The simulation, in this run's starting state.
    pub fn sim(&self) -> Sim {
        let seat =
            |ecu| if self.empty_seats.contains(&ecu) { Seat::Empty } else { Seat::own(ecu, &self.vehicle) };
        Sim::seating(&self.vehicle, self.soak(), seat)
    }

    /// Plays in virtual time, only until an expectation fails or the last one has passed.
    pub fn first_failure(&self) -> Result<Option<Verdict>, Error> {
        let played = Player::new(self, &mut self.sim(), Vec::new()).play(Ending::OnceDecided)?;
        Ok(played.verdicts.into_iter().find(|verdict| !verdict.passed()))
    }
}

fn written_at_once(action: &Action, id: ValueId) -> Option<&Value> {
    match action {
        Action::Write { values, over: Millis::ZERO, .. } => {
            Some(&values.iter().find(|it| it.id == id)?.value)
        }
        Action::Drive { columns, .. } => {
            let (time, value) = columns.iter().find(|column| column.id == id)?.points.first()?;
            (*time == Millis::ZERO).then_some(value)
        }
        _ => None,
    }
}
