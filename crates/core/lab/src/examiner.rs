//! Watches a student's car, for all that the mark goes by.

use std::collections::VecDeque;

use acnet_car::Car;
use acnet_car::performance::{READ_AFTER, Stopwatch};
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::Value;
use acnet_model::fault::{ActiveFault, Fault};
use acnet_model::service::{Job, Part};
use acnet_signals::Door;
use acnet_vehicle::{Equipment, Vehicle};
use serde::{Deserialize, Serialize};

use crate::hands::id;
use crate::{Setting, fault_text, job_title};

// All are assumed.
pub(crate) const CHARGE_TOLERANCE_PCT: f64 = 10.0;
const MOST_AIR_MPA: f64 = 0.05;
const DOOR_TOLERANCE_PCT: f64 = 10.0;
/// No recovery gets the last few grams.
const LEFT_BY_CART_G: f64 = 10.0;

/// How a job was left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// What is still wrong with the car, in sentences. Empty if it is repaired.
    pub shortcomings: Vec<String>,
    /// It has passed the performance test since the last work on it.
    pub has_passed_test: bool,
    /// The repairs that cured nothing, or nothing for long, or were more than was needed.
    pub wasted: Vec<String>,
    pub time_s: u64,
    pub vented_g: f64,
}

impl Outcome {
    pub fn is_repaired(&self) -> bool {
        self.shortcomings.is_empty()
    }

    pub fn is_proved(&self) -> bool {
        self.is_repaired() && self.has_passed_test
    }
}

/// A repair that is done.
struct Fitting {
    part: &'static Part,
    /// The faults that it ended, and that have not come back.
    cured: Vec<Fault>,
}

impl Fitting {
    /// Its title if it cured nothing, or nothing that a smaller part would not have. `left` are the car's faults now.
    fn waste(&self, left: &[String]) -> Option<String> {
        let title = job_title(&Job::Repair(self.part));
        let gone = self.cured.iter().filter(|fault| !left.contains(&fault_text(fault)));
        let least: Vec<_> =
            gone.filter_map(|fault| Job::repair_of(fault).iter().find_map(Job::part)).collect();
        // The manuals have the IPDM E/R replaced for the relay in it.
        let was_needed =
            |least: &&Part| *least == self.part || (self.part.name, least.name) == ("ipdm", "ac-relay");
        match least.first() {
            _ if least.iter().any(was_needed) => None,
            Some(smaller) => {
                Some(format!("{title} (this would have done: {})", job_title(&Job::Repair(smaller))))
            }
            None => Some(title),
        }
    }
}

pub struct Examiner {
    arrived_at: Millis,
    test: Stopwatch,
    has_passed_test: bool,
    /// The cart's jobs that were not done at the last look. The first was in hand.
    orders: VecDeque<Job>,
    /// At the last look at which the cart had work.
    faults: Vec<ActiveFault>,
    fittings: Vec<Fitting>,
    has_charged: bool,
    /// All that had reached the air at the last look, and the student's share of it.
    lost_g: f64,
    vented_g: f64,
}

impl Examiner {
    /// It must [`look`](Examiner::look) this often, and after each thing that is done to the car.
    pub const PERIOD: Millis = Millis(1000);

    pub fn new(car: &dyn Car) -> Examiner {
        Examiner {
            arrived_at: car.now(),
            test: Stopwatch::default(),
            has_passed_test: false,
            orders: VecDeque::new(),
            faults: Vec::new(),
            fittings: Vec::new(),
            has_charged: false,
            lost_g: number(car, KNOWN.vented_g.name),
            vented_g: 0.0,
        }
    }

    /// The cart has taken that job.
    pub fn note_order(&mut self, job: Job) {
        self.orders.push_back(job);
        // Water changes nothing for long.
        self.has_passed_test &= job == Job::Spray;
    }

    /// The instructor is about to add a fault. Whatever that does, the work that has held until now was no waste.
    pub fn note_new_fault(&mut self, car: &dyn Car, vehicle: &Vehicle) {
        let left = fault_texts(car, vehicle);
        self.fittings.retain(|fitting| fitting.waste(&left).is_some());
        (self.test, self.has_passed_test, self.has_charged) = (Stopwatch::default(), false, false);
    }

    pub fn look(&mut self, car: &dyn Car, setting: &Setting) {
        let lets_out = |job: Option<&Job>| {
            job.is_some_and(|job| *job == Job::Evacuate || job.part().is_some_and(Part::opens_circuit))
        };
        let was_letting_out = lets_out(self.orders.front());
        self.follow_cart(car, &setting.vehicle);

        // What the customer's own charge loses by the fault is not the student's doing.
        let lost_g = car.value(KNOWN.vented_g).number().unwrap_or_default();
        if self.has_charged || was_letting_out || lets_out(self.orders.front()) {
            self.vented_g += lost_g - self.lost_g;
        }
        self.lost_g = lost_g;

        self.test.look(car.now(), |id| car.value(id));
        self.has_passed_test |=
            self.test.held() >= Some(READ_AFTER) && setting.bands.iter().all(|band| band.holds(car));
    }

    fn follow_cart(&mut self, car: &dyn Car, vehicle: &Vehicle) {
        let is_busy = car.value(KNOWN.job) != "none".into();
        let left = usize::from(is_busy) + car.value(KNOWN.jobs_waiting).number().unwrap_or_default() as usize;
        let done = self.orders.len().saturating_sub(left);
        for part in self.orders.drain(..done).filter_map(|job| job.part()) {
            let mut cured = as_faults(&self.faults, vehicle);
            cured.retain(|fault| part.cures(fault));
            // A fuse that has blown again.
            let again: Vec<_> = cured.iter().map(fault_text).collect();
            for earlier in &mut self.fittings {
                earlier.cured.retain(|fault| !again.contains(&fault_text(fault)));
            }
            self.fittings.push(Fitting { part, cured });
        }
        self.has_charged |= matches!(self.orders.front(), Some(Job::Charge { .. }));
        if is_busy {
            self.faults = car.faults();
        }
    }

    pub fn test(&self) -> &Stopwatch {
        &self.test
    }

    /// The student has seen the three readings in their bands, so this is no secret.
    pub fn has_passed_test(&self) -> bool {
        self.has_passed_test
    }

    /// If the car were handed back now.
    pub fn outcome(&self, car: &dyn Car, vehicle: &Vehicle) -> Outcome {
        let left = fault_texts(car, vehicle);
        Outcome {
            shortcomings: shortcomings(car, vehicle),
            has_passed_test: self.has_passed_test,
            wasted: self.fittings.iter().filter_map(|fitting| fitting.waste(&left)).collect(),
            time_s: (car.now() - self.arrived_at).0 / 1000,
            vented_g: if self.vented_g < LEFT_BY_CART_G { 0.0 } else { self.vented_g.round() },
        }
    }
}

fn number(car: &dyn Car, name: &str) -> f64 {
    car.value(id(name)).number().unwrap_or_default()
}

pub(crate) fn active_faults(car: &dyn Car, vehicle: &Vehicle) -> Vec<Fault> {
    as_faults(&car.faults(), vehicle)
}

/// Whether the car has that fault now, at whatever severity.
pub fn has_fault(car: &dyn Car, vehicle: &Vehicle, fault: &Fault) -> bool {
    active_faults(car, vehicle).iter().any(|it| (it.name(), it.aim()) == (fault.name(), fault.aim()))
}

fn fault_texts(car: &dyn Car, vehicle: &Vehicle) -> Vec<String> {
    active_faults(car, vehicle).iter().map(fault_text).collect()
}

fn as_faults(active: &[ActiveFault], vehicle: &Vehicle) -> Vec<Fault> {
    let made = active.iter().map(|it| Fault::new(vehicle, it.node, it.name, it.params.clone()));
    made.map(|fault| fault.expect("the car has had it")).collect()
}

pub(crate) fn is_charge_right(car: &dyn Car) -> bool {
    (number(car, "plant.charge_pct") - 100.0).abs() <= CHARGE_TOLERANCE_PCT
}

/// Whether a door is not where the amp has counted it to be.
pub(crate) fn has_lost_steps(car: &dyn Car, vehicle: &Vehicle) -> bool {
    let doors = [(Door::Mode, "mode"), (Door::AirMix, "air_mix"), (Door::Intake, "intake")];
    doors.iter().filter(|(door, _)| vehicle.has(Equipment::StepMotor(*door))).any(|(_, name)| {
        let [real, counted] =
            ["plant", "acamp"].map(|node| car.value(id(&format!("{node}.{name}_door_pct"))).number());
        real.zip(counted).is_some_and(|(real, counted)| (real - counted).abs() > DOOR_TOLERANCE_PCT)
    })
}

/// All that keeps the car from being sound.
pub(crate) fn shortcomings(car: &dyn Car, vehicle: &Vehicle) -> Vec<String> {
    let fault = |text: &String| format!("It still has the fault {text}.");
    let mut sentences: Vec<_> = fault_texts(car, vehicle).iter().map(fault).collect();
    let (held_g, specified_g) = (number(car, "plant.charge_g"), vehicle.plant.circuit.charge_g);
    let unplugged = car.value(KNOWN.unplugged);
    let others = [
        (car.value(KNOWN.job) != "none".into(), "The cart had not finished its work.".to_owned()),
        (
            !is_charge_right(car),
            format!("It holds {held_g:.0} g of refrigerant, and should hold {specified_g:.0} g."),
        ),
        (number(car, "plant.air_mpa") > MOST_AIR_MPA, "There is air in the refrigerant circuit.".to_owned()),
        (
            has_lost_steps(car, vehicle),
            "A door's motor has lost its steps, and needs the door reset.".to_owned(),
        ),
        (unplugged != Value::list([]), format!("These were left unplugged: {unplugged}.")),
        (car.value(KNOWN.clutch_jumper) == true.into(), "The jumper was left on the clutch.".to_owned()),
    ];
    sentences.extend(others.into_iter().filter(|(is_true, _)| *is_true).map(|(_, sentence)| sentence));
    sentences
}
