//! A scenario on one vehicle, with one seed.

use std::sync::Arc;

use acnet_can::Bus;
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_medium::Victims;
use acnet_model::fault::Fault;
use acnet_model::{Assignment, Breakdown, Node, NodeId, SeatSpec, Soak, Value, ValueId};
use acnet_sim::{NoGuest, Sim};
use acnet_vehicle::Vehicle;

use crate::hunt::Move;
use crate::invariant::Invariant;
use crate::play::{Ending, Player, Progress, Tester};
use crate::scenario::{Action, Step};
use crate::{Error, Scenario, Seating, Target, Verdict};
use acnet_text::{Mistake, printable};

const DEFAULT_SOAK: Soak = Soak::at(25.0);

/// A scenario that has been checked against its vehicle, and is ready to play.
#[derive(Debug, Clone)]
pub struct Run {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) vehicle: Vehicle,
    pub(crate) seed: u64,
    /// For each step, the fault that it injects.
    pub(crate) faults: Vec<Option<Fault>>,
    pub(crate) seating: Seating,
}

impl Scenario {
    /// Checks every control, fault and part against `vehicle`. `seed` is that of real timing, of fuzzing, and of
    /// each fault that gives none of its own.
    pub fn on(&self, vehicle: &Vehicle, seed: u64) -> Result<Run, Error> {
        let check =
            |step| check(step, vehicle, seed).map_err(|mistake| Error::in_file(&self.source, mistake));
        let faults = Error::gather(self.steps.iter().map(check))?;
        if let Some((line, cause)) =
            self.reads().find_map(|(line, id)| Some((line, self.timing.blindness_to(id)?)))
        {
            return Err(Error::in_file(&self.source, Mistake::at(line, cause)));
        }
        Ok(Run {
            scenario: Arc::new(Scenario { invariants: self.invariants_for(vehicle)?, ..self.clone() }),
            vehicle: vehicle.clone(),
            seed,
            faults,
            seating: Seating::default(),
        })
    }

    /// Where some are for certain vehicles, it refuses a stranger, on which they would be passed over in silence.
    fn invariants_for(&self, vehicle: &Vehicle) -> Result<Vec<Invariant>, Error> {
        let is_listed = self.vehicles.iter().any(|listed| listed.id() == vehicle.id());
        if let Some(limited) = self.invariants.iter().find(|it| it.vehicles.is_some() && !is_listed) {
            let (source, id) = (vehicle.source(), vehicle.id());
            let cause = format!(
                "this invariant is for some of the scenario's vehicles, and none of those has the id `{id}` of \
                 {source}; give that file the id of the car that it is like, or list it in a copy of the scenario"
            );
            return Err(Error::in_file(&self.source, Mistake::at(limited.line, cause)));
        }
        Ok(self.invariants.iter().filter(|it| it.is_for(vehicle)).cloned().collect())
    }

    /// Its run on each of [`Scenario::vehicles_or`].
    pub fn runs(&self, chosen: Option<&Vehicle>, seed: u64, seating: Seating) -> Result<Vec<Run>, Error> {
        Error::gather(self.vehicles_or(chosen).iter().map(|vehicle| self.on(vehicle, seed)?.seated(seating)))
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
        Action::Service(job) => job.check(vehicle).map_err(|cause| Mistake::at(step.line, cause))?,
        Action::Attack { attack, .. } => {
            if let Victims::Id(id) = attack.victims()
                && !acnet_signals::message(Bus::Vehicle, id)
                    .is_some_and(|it| SeatSpec::is_fitted(it, vehicle))
            {
                let cause =
                    format!("no ECU of {} sends {id}, so this attack would do nothing", vehicle.source());
                return Err(Mistake::at(step.line, cause));
            }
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

    /// It refuses a fault or an attack on an ECU that is not there, a value that only acnet's own ECU would tell,
    /// and a message of the user's with the ID of an ECU's.
    pub fn seated(self, seating: Seating) -> Result<Run, Error> {
        let steps = self.scenario.steps.iter().zip(&self.faults);
        let faults =
            steps.filter_map(|(step, fault)| Some((step.line, seating.objection_to(fault.as_ref()?)?)));
        let values = self.scenario.reads().filter_map(|(line, id)| Some((line, seating.blindness_to(id)?)));
        let refuse =
            |(line, cause)| Err::<(), _>(Error::in_file(&self.scenario.source, Mistake::at(line, cause)));
        let attacks =
            self.scenario.attacks().filter_map(|(line, it)| Some((line, seating.lack_of(it.victims())?)));
        let (scenario, vehicle) = (&self.scenario, &self.vehicle);
        let restbus =
            scenario.restbus.objection(vehicle, seating).map(|cause| (scenario.restbus_line, cause));
        let sendings =
            scenario.sendings().filter_map(|(line, it)| Some((line, it.objection(vehicle, seating)?)));
        Error::gather(values.chain(faults).chain(attacks).chain(restbus).chain(sendings).map(refuse))?;
        Ok(Run { seating, ..self })
    }

    /// Whether it sends UDS requests of its own making, and listens for the replies.
    pub fn uses_tester(&self) -> bool {
        !Tester::of(self).hearings().is_empty()
    }

    pub(crate) fn breakdown(&self, seat: NodeId, at: Millis, cause: &Breakdown) -> String {
        let source = printable(&self.scenario.source);
        format!("{source}: at {}s the {} broke down: {cause}", at.seconds(), seat.title())
    }

    /// The weather that the steps at time zero leave.
    pub fn soak(&self) -> Soak {
        self.soak_with(&[])
    }

    fn soak_with(&self, added: &[Move]) -> Soak {
        let at_start = |id| {
            let steps = self.scenario.steps.iter().filter(|step| step.at == Millis::ZERO);
            let added = added.iter().filter(|step| step.at == Millis::ZERO).filter_map(|step| step.sets(id));
            steps.filter_map(|step| written_at_once(&step.action, id)).chain(added).next_back()?.number()
        };
        Soak {
            ambient_c: at_start(KNOWN.ambient_c).unwrap_or(DEFAULT_SOAK.ambient_c),
            humidity_pct: at_start(KNOWN.humidity_pct).unwrap_or(DEFAULT_SOAK.humidity_pct),
        }
    }

    /// The simulation, in this run's starting state, for a run that has no guest.
    pub fn sim(&self) -> Sim {
        self.sim_with(|seat| -> NoGuest { panic!("the {seat}'s guest must be given") })
    }

    /// The same, with what `guest` gives in each of [`Seating::guests`].
    pub fn sim_with<G: Node>(&self, guest: impl FnMut(NodeId) -> G) -> Sim<G> {
        self.sim_showing(&[], guest)
    }

    /// The same, in which those values are known too, besides the ones that the scenario reads.
    pub fn sim_showing<G: Node>(&self, values: &[ValueId], guest: impl FnMut(NodeId) -> G) -> Sim<G> {
        self.sim_after(self.soak(), values, guest)
    }

    /// For a hunt. Its added steps may change the weather that the car has stood in, and it learns from each
    /// guest's shadow.
    pub(crate) fn sim_adding<G: Node>(&self, added: &[Move], guest: impl FnMut(NodeId) -> G) -> Sim<G> {
        let shadows = self.seating.guests.iter().flat_map(acnet_catalog::shadow_values);
        self.sim_after(self.soak_with(added), &Vec::from_iter(shadows.copied()), guest)
    }

    fn sim_after<G: Node>(&self, soak: Soak, values: &[ValueId], guest: impl FnMut(NodeId) -> G) -> Sim<G> {
        let reads: Vec<_> = self.scenario.reads().map(|(_, id)| id).chain(values.iter().copied()).collect();
        let has_shadow = |ecu| reads.iter().any(|id| id.is_shadow() && id.owner == ecu);
        let attacks: Vec<_> = self.scenario.attacks().map(|(_, attack)| attack).collect();
        let parked = self.seating.sim(&self.vehicle, soak, has_shadow, guest);
        let mut sim = parked.with_timing(self.scenario.timing, self.seed).with_attacks(&attacks, self.seed);
        if reads.iter().any(|id| id.needs_every_frame()) {
            sim.measure_traffic();
        }
        self.scenario.dbc_monitor().into_iter().for_each(|monitor| sim.monitor_dbcs(monitor));
        sim
    }

    /// Plays in virtual time, only until an expectation fails or the last one has passed.
    pub fn first_failure(&self) -> Result<Option<Verdict>, Error> {
        self.first_failure_of(&mut self.sim())
    }

    /// The same for a target of the caller's. A breakdown is an error here.
    pub fn first_failure_of(&self, target: &mut dyn Target) -> Result<Option<Verdict>, Error> {
        let findings =
            Player::new(self, target, &mut Progress::at_start(self), Vec::new()).play(Ending::OnceDecided)?;
        findings.breakdown.map_or(Ok(findings.verdicts.into_iter().find(Verdict::is_failure)), |cause| {
            Err(Error::BrokeDown(cause))
        })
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
