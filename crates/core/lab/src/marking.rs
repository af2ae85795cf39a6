//! The mark for a job, with the reason for each point.

use acnet_car::performance::READ_AFTER;
use serde::{Deserialize, Serialize};

use crate::{Case, Outcome};

/// Points for the repair and its proof, and the points that each kind of waste takes away.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Marking {
    pub repair: u32,
    pub proof: u32,
    pub per_wasted_part: u32,
    /// For each fault, on the car's clock, besides the time of its repair and of one performance test.
    pub time_allowed_s: u64,
    pub per_10_min_late: u32,
    pub per_100_g_vented: u32,
}

impl Default for Marking {
    fn default() -> Marking {
        Marking {
            repair: 80,
            proof: 20,
            per_wasted_part: 15,
            time_allowed_s: 45 * 60,
            per_10_min_late: 2,
            per_100_g_vented: 5,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The sum of the lines, but never below 0.
    pub points: u32,
    pub out_of: u32,
    pub lines: Vec<MarkLine>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MarkLine {
    pub title: String,
    pub points: i64,
    pub reason: String,
}

impl Marking {
    pub fn out_of(&self) -> u32 {
        self.repair + self.proof
    }

    /// `cases` are the car's faults.
    pub fn mark(&self, outcome: &Outcome, cases: &[Case]) -> Mark {
        let lines = [
            ("Repair", self.for_repair(outcome)),
            ("Proof", self.for_proof(outcome)),
            ("Parts", self.for_parts(outcome)),
            ("Time", self.for_time(outcome, cases)),
            ("Refrigerant", self.for_refrigerant(outcome)),
        ];
        let lines =
            lines.map(|(title, (points, reason))| MarkLine { title: title.to_owned(), points, reason });
        let points = lines.iter().map(|line| line.points).sum::<i64>().max(0) as u32;
        Mark { points, out_of: self.out_of(), lines: lines.into() }
    }

    fn for_repair(&self, outcome: &Outcome) -> (i64, String) {
        match outcome.is_repaired() {
            true => (self.repair.into(), "The car is sound.".to_owned()),
            false => (0, outcome.shortcomings.join(" ")),
        }
    }

    fn for_proof(&self, outcome: &Outcome) -> (i64, String) {
        let (points, reason) = match (outcome.has_passed_test, outcome.is_repaired()) {
            (true, true) => (self.proof, "It passed the performance test after the repair."),
            (true, false) => (0, "It passed the performance test, but that counts only for a sound car."),
            (false, _) => (0, "It did not pass a performance test after the last work on it."),
        };
        (points.into(), reason.to_owned())
    }

    fn for_parts(&self, Outcome { wasted, .. }: &Outcome) -> (i64, String) {
        let reason = match wasted.len() {
            0 => "None was wasted.".to_owned(),
            _ => format!("Wasted, at {} each: {}.", self.per_wasted_part, wasted.join("; ")),
        };
        (-i64::from(self.per_wasted_part) * wasted.len() as i64, reason)
    }

    fn for_time(&self, outcome: &Outcome, cases: &[Case]) -> (i64, String) {
        let finding_min = self.time_allowed_s.div_ceil(60).saturating_mul(cases.len() as u64);
        let repair_min = cases.iter().map(|case| case.repair_s).sum::<u64>().div_ceil(60);
        let test_min = READ_AFTER.0 / 60_000;
        let (taken_min, allowed_min) = (outcome.time_s / 60, finding_min + repair_min + test_min);
        let late_min = taken_min.saturating_sub(allowed_min);
        let mut reason = format!(
            "{taken_min} min, of {allowed_min} allowed: {finding_min} to find the fault, {repair_min} for its repair \
             and {test_min} for the test."
        );
        if late_min > 0 {
            reason += &format!(" Each full 10 min more costs {}.", self.per_10_min_late);
        }
        (-i64::from(self.per_10_min_late) * (late_min / 10) as i64, reason)
    }

    fn for_refrigerant(&self, &Outcome { vented_g, .. }: &Outcome) -> (i64, String) {
        let reason = match vented_g {
            ..1.0 => "You vented none.".to_owned(),
            _ => format!("You let {vented_g} g into the air, at {} for 100 g.", self.per_100_g_vented),
        };
        (-(f64::from(self.per_100_g_vented) * vented_g / 100.0).round() as i64, reason)
    }
}
