//! Verdicts, for a terminal.

use acnet_text::{below, counted};

use super::{CaseResult, Grade, by_rule, by_seat};
use crate::Outcome;

/// Under each case. The reports have them all.
const MOST_REMARKS: usize = 3;

impl Grade {
    pub fn word(self) -> &'static str {
        match self {
            Grade::Skipped => "skip",
            Grade::Passed => "pass",
            Grade::Warned => "warn",
            Grade::Error => "ERROR",
            Grade::Failed => "FAIL",
        }
    }
}

impl CaseResult<'_> {
    /// Its grade and title, and under them its first remarks.
    pub fn lines(&self) -> String {
        let mut remarks = self.remarks();
        if remarks.len() > MOST_REMARKS {
            let more = remarks.len() - MOST_REMARKS;
            remarks.splice(MOST_REMARKS.., [format!("and {more} more, which --html and --junit give")]);
        }
        let skipped = self.case.skipped.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        let remarks: String = remarks.iter().map(|remark| below(remark)).collect();
        format!("{:5} {}{skipped}{remarks}", self.grade().word(), self.title())
    }
}

impl Outcome {
    /// Its grade and that title, and under them all that keeps it from passing.
    pub fn lines(&self, title: &str) -> String {
        let causes: String = self.causes().iter().map(|cause| below(cause)).collect();
        format!("{:5} {title}{causes}", self.grade().word())
    }
}

/// For each seat, a line for the rules of each grade.
pub fn totals(results: &[CaseResult]) -> String {
    let mut text = String::new();
    for (seat, of_seat) in by_seat(results) {
        let rules = by_rule(of_seat);
        let left_out = of_seat.iter().filter(|it| it.case.skipped.is_none()).map(|it| it.case.left_out).sum();
        if left_out > 0 {
            text +=
                &format!("{seat}: left out: {} on values inside an ECU\n", counted(left_out, "expectation"));
        }
        for (grade, meaning) in [
            (Grade::Passed, "passed"),
            (Grade::Warned, "passed, but for figures that acnet only assumes"),
            (Grade::Skipped, "skipped"),
            (Grade::Error, "could not be judged"),
            (Grade::Failed, "FAILED"),
        ] {
            let names: Vec<_> = rules.iter().filter(|it| it.grade() == grade).map(|it| it.name).collect();
            if !names.is_empty() {
                let count = counted(names.len(), "rule");
                text += &acnet_text::printable(&format!("{seat}: {count} {meaning}: {}", names.join(" ")));
                text.push('\n');
            }
        }
    }
    text
}
