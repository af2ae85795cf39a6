//! The trial of a fault: it can be dealt only if a customer notices it, and its repair cures it.

use acnet_car::scan::ScanTool;
use acnet_car::{Car, Tool};
use acnet_control::Millis;
use acnet_model::fault::Fault;
use acnet_model::service::Job;
use acnet_model::{Command, NodeId};
use acnet_sim::Sim;
use serde::{Deserialize, Serialize};

use crate::examiner::{active_faults, has_lost_steps, is_charge_right, shortcomings};
use crate::hands::Hands;
use crate::setting::run_performance_test;
use crate::short_way::{self, Stages};
use crate::{Clue, Setting, complaint, drive, fault_text};

/// The next job begins a moment after the last.
const BETWEEN_JOBS: Millis = Millis(1000);

/// A job that can be dealt.
pub struct Card {
    pub case: Case,
    pub arrival: Sim,
}

/// What a fault's trial has shown. All but the complaint is the answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// As [`fault_text`] writes it.
    pub fault: String,
    pub description: String,
    pub complaint: Vec<String>,
    pub short_way: Vec<Clue>,
    pub repair: Vec<String>,
    pub repair_s: u64,
}

impl Case {
    /// Whether the two need different repairs, though neither the complaint nor the short way tells them apart.
    pub fn looks_like(&self, other: &Case) -> bool {
        self.repair != other.repair
            && (&self.complaint, &self.short_way) == (&other.complaint, &other.short_way)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("a customer would notice nothing")]
    NoSymptom,
    #[error("its repair does not cure it: {0}")]
    NotCured(String),
}

impl Setting {
    pub fn trial(&self, fault: &Fault) -> Result<Card, Unfit> {
        let (arrival, impressions) = self.drive_in(fault);
        let complaint = complaint::of(&impressions, &self.sound_drive);
        if complaint.is_empty() {
            return Err(Unfit::NoSymptom);
        }
        let mut mended = arrival.clone();
        let repair = self.repair(&mut mended, fault);
        let recovered_g = mended.get("workshop.recovered_g").number();
        let mut titles: Vec<_> = repair.iter().map(job_title).collect();
        if has_lost_steps(&mended, &self.vehicle) && self.tools.has(Tool::ScanTool) {
            reset_doors(&mut mended);
            titles.push("Start the door reset, under the A/C amp's work support".to_owned());
        }
        self.check_cure(mended).map_err(Unfit::NotCured)?;

        let stages = Stages::of(&arrival);
        let case = Case {
            fault: fault_text(fault),
            description: fault.spec().doc.to_owned(),
            complaint,
            short_way: short_way::of(self, fault, &stages, &repair, recovered_g),
            repair: titles,
            repair_s: repair.iter().map(|job| job.duration(&self.vehicle).0 / 1000).sum(),
        };
        Ok(Card { case, arrival })
    }

    /// Also makes good what the fault has done: a blown fuse, or refrigerant lost by the relief valve.
    fn repair(&self, car: &mut Sim, fault: &Fault) -> Vec<Job> {
        let mut done = Vec::new();
        let mut work = |car: &mut Sim, fault: &Fault| {
            for job in Job::repair_of(fault) {
                car.does(&Command::Service(job));
                car.wait(job.duration(&self.vehicle) + BETWEEN_JOBS);
                done.push(job);
            }
        };
        work(car, fault);
        for consequence in active_faults(car, &self.vehicle) {
            work(car, &consequence);
        }
        if !is_charge_right(car) {
            work(
                car,
                &Fault::plain(&self.vehicle, NodeId::Plant, "low-charge").expect("every vehicle has it"),
            );
        }
        done
    }

    fn check_cure(&self, mut car: Sim) -> Result<(), String> {
        NodeId::ECUS.into_iter().for_each(|ecu| car.does(&Command::ClearCodes(ecu)));
        let mut tested = car.clone();
        run_performance_test(&mut tested);
        if let Some(missed) = self.bands.iter().find(|band| !band.holds(&tested)) {
            return Err(format!("{} stays out of its band", missed.value.name));
        }
        drive::cool_down(&mut car, self.weather);
        let complaint = complaint::of(&drive::drive_in(&mut car, self.weather), &self.sound_drive);
        complaint.into_iter().chain(shortcomings(&car, &self.vehicle)).next().map_or(Ok(()), Err)
    }
}

/// If the amp refuses, the cure's check finds the doors as they were.
fn reset_doors(car: &mut Sim) {
    car.set("driver.ignition=on");
    car.wait(Millis(2000));
    let _ = ScanTool::plug_in(&mut *car, NodeId::Acamp).and_then(|mut tool| tool.start_routine("door-reset"));
    car.listen(&[]).expect("a Sim can");
    car.wait(Millis(60_000));
}

/// As the service cart has it.
pub fn job_title(job: &Job) -> String {
    match job {
        Job::Repair(part) => {
            let (first, rest) = part.action.name().split_at(1);
            format!("{}{rest}: {}", first.to_uppercase(), part.title)
        }
        Job::Recover => "Recover the refrigerant".to_owned(),
        Job::Evacuate => "Evacuate".to_owned(),
        Job::Charge { grams: None } => "Charge the specified weight".to_owned(),
        Job::Charge { grams: Some(grams) } => format!("Charge {grams} g"),
        Job::Spray => "Run water over the condenser".to_owned(),
    }
}
