//! The class as a whole: its lab, its students and their jobs.
//!
//! Whoever holds several locks takes them in this order: a student's work, the roster, the store.

use std::sync::Arc;

use acnet_control::Dice;
use acnet_dashboard::Refusal;
use acnet_lab::parse_fault;
use axum::http::StatusCode;
use parking_lot::{Mutex, RwLock};
use serde_json::Value as Json;
use tracing::warn;

use crate::bench::Bench;
use crate::deck::{Deck, map_on_all_cores};
use crate::limiter::Limiter;
use crate::records::{Deal, Debrief, Heading, Step};
use crate::roster::{Finished, Place, Roster, Student, Work, new_code, new_secret, random};
use crate::store::{KeptStudent, Store, StoreError};

/// For each student, over all labs.
const MOST_JOBS: usize = 500;

pub struct Room {
    pub(crate) deck: Deck,
    pub(crate) limiter: Limiter,
    pub(crate) roster: RwLock<Roster>,
    pub(crate) store: Mutex<Store>,
    pub(crate) key: String,
    pub(crate) code: String,
    /// Such as `http://192.0.2.7:8085`, as the students' machines reach the server.
    address: String,
}

impl Room {
    /// Every job in hand resumes. `deck` must have a job.
    pub fn open(deck: Deck, mut store: Store, address: String) -> Result<Room, StoreError> {
        let (key, code) = store.secrets(&new_secret(), &new_code()).map_err(|cause| store.error(cause))?;
        let roster = resume(&deck, &store).map_err(|cause| store.error(cause))?.into();
        Ok(Room { deck, limiter: Limiter::default(), roster, store: store.into(), key, code, address })
    }

    pub fn instructor_path(&self) -> String {
        format!("/instructor?key={}", self.key)
    }

    pub fn students_url(&self) -> String {
        format!("{}/?code={}", self.address, self.code)
    }

    /// How many students there are, and how many marked jobs they have done under this lab's name.
    pub fn headcount(&self) -> (usize, usize) {
        let marked =
            |student: &Arc<Student>| student.work.lock().finished_in(&self.deck.lab.name, true).count();
        let students = self.students();
        (students.len(), students.iter().map(marked).sum())
    }

    pub(crate) fn students(&self) -> Vec<Arc<Student>> {
        self.roster.read().0.iter().map(|place| place.student.clone()).collect()
    }

    /// A bench that is busy, with a fast-forward say, misses the period and holds up no other.
    pub(crate) fn tick(&self) {
        for student in self.students() {
            let is_attended = student.spend_attention();
            if let Some(bench) = student.work.try_lock().as_mut().and_then(|work| work.bench.as_mut()) {
                bench.tick(is_attended);
            }
        }
    }

    pub fn save_clocks(&self) {
        let unsaved = |student: &Arc<Student>| student.work.try_lock()?.bench.as_mut()?.unsaved_clock();
        let clocks: Vec<_> = self.students().iter().filter_map(unsaved).collect();
        if let Err(failure) = self.store.lock().set_clocks(&clocks) {
            warn!("the cars' clocks cannot be saved: {failure}");
        }
    }

    pub(crate) fn start_job(&self, student: &Student, is_marked: bool) -> Result<(), Refusal> {
        let (lab, mut work) = (&self.deck.lab, student.work.lock());
        let had: Vec<_> = work.finished_in(&lab.name, is_marked).map(|it| &*it.cases[0].fault).collect();
        let obstacles = [
            (work.bench.is_some(), "you have a job in hand".to_owned()),
            (is_marked && had.len() >= lab.jobs, "you have done every marked job of this lab".to_owned()),
            (!is_marked && !lab.practice, "this lab has no jobs for practice".to_owned()),
            (work.finished.len() >= MOST_JOBS, format!("you have done {MOST_JOBS} jobs, which is the limit")),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(is_there, _)| *is_there) {
            return Err(Refusal(StatusCode::CONFLICT, reason));
        }
        let (workshop, card) = self.deck.draw(&had, &mut Dice::new(random(), []));
        let (number, vehicle) =
            (is_marked.then_some(had.len() + 1), workshop.setting.vehicle.name().to_owned());
        let deal = Deal {
            heading: Heading { lab: lab.name.clone(), number, vehicle },
            description: lab.description.clone(),
            vehicle: workshop.vehicle.clone(),
            weather: workshop.setting.weather,
            tools: lab.tools.names().map(str::to_owned).collect(),
            marking: lab.marking,
            case: card.case.clone(),
        };
        let job_id = self.store.lock().add_job(student.id, &deal)?;
        work.bench = Some(Bench::new(job_id, deal, workshop.clone(), card.arrival.clone()));
        Ok(())
    }

    pub(crate) fn take_step(&self, bench: &mut Bench, step: &Step) -> Result<Json, Refusal> {
        bench.take(step, |job_id, at, text| Ok(self.store.lock().add_step(job_id, at, text)?))
    }

    /// Like a fault that is dealt, it must pass its trial.
    pub(crate) fn add_fault(&self, student: &Student, text: &str) -> Result<Json, Refusal> {
        let (job_id, workshop) = student.work.lock().bench().map(|it| (it.job_id, it.workshop.clone()))?;
        let unfit = |cause| {
            Refusal(
                StatusCode::BAD_REQUEST,
                format!("that fault cannot be given to this car in this weather: {cause}"),
            )
        };
        // The student's car runs on meanwhile.
        let card = workshop.setting.trial(&parse_fault(text, &workshop.setting.vehicle)?).map_err(unfit)?;
        match student.work.lock().bench()? {
            bench if bench.job_id == job_id => self.take_step(bench, &Step::Fault(card.case.into())),
            _ => Err(Refusal(StatusCode::CONFLICT, "that car has just been handed back".to_owned())),
        }
    }

    /// Gives the job's place among the student's finished ones.
    pub(crate) fn hand_back(&self, student: &Student) -> Result<usize, Refusal> {
        let mut work = student.work.lock();
        let (job_id, debrief) = work.bench().map(|bench| (bench.job_id, bench.debrief()))?;
        let time = self.store.lock().finish_job(job_id, &debrief)?;
        work.bench = None;
        work.finished.push(Finished::new(job_id, time, debrief));
        Ok(work.finished.len() - 1)
    }

    pub(crate) fn debrief(&self, student: &Student, place: usize) -> Result<Debrief, Refusal> {
        let job_id = student.work.lock().finished.get(place).map(|it| it.job_id);
        let job_id =
            job_id.ok_or(Refusal(StatusCode::NOT_FOUND, "there is no such finished job".to_owned()))?;
        Ok(self.store.lock().debrief(job_id)?)
    }

    pub(crate) fn remove(&self, student: &Student) -> Result<(), Refusal> {
        let (mut work, mut roster) = (student.work.lock(), self.roster.write());
        self.store.lock().remove_student(student.id)?;
        roster.0.retain(|place| place.student.id != student.id);
        *work = Work::default();
        Ok(())
    }
}

fn resume(deck: &Deck, store: &Store) -> Result<Roster, String> {
    let students = store.students().map_err(|cause| cause.to_string())?;
    let jobs: Vec<_> =
        students.iter().map(|it| store.job_in_hand(it.id).map_err(|cause| cause.to_string())).collect();
    let benches = map_on_all_cores(&jobs, |job| {
        let Some(job) = job.as_ref().map_err(String::clone)? else { return Ok(None) };
        Bench::resume(job, deck.workshop_of(&job.deal)?).map(Some).map_err(|cause| cause.to_string())
    });
    let mut places = Vec::new();
    for (KeptStudent { id, name, seat, may_rejoin }, bench) in students.into_iter().zip(benches) {
        let bench = bench.unwrap_or_else(|cause| {
            warn!("{name}'s job in hand cannot resume, so they can start another; it stays in the database: {cause}");
            None
        });
        // Without these the marks would be wrong.
        let finished = store
            .finished_jobs(id)
            .map_err(|cause| format!("a job that {name} has finished cannot be read: {cause}"))?;
        let finished =
            finished.into_iter().map(|(id, time, debrief)| Finished::new(id, time, debrief)).collect();
        places.push(Place { student: Student::new(id, name, Work { bench, finished }), seat, may_rejoin });
    }
    Ok(Roster(places))
}
