//! A check's verdict, for a terminal.

use acnet_scenario::{CaseResult, Grade, by_rule, by_seat};

use crate::progress::{below, counted};

/// Under each case. The reports have them all.
const MOST_REMARKS: usize = 3;

fn word(grade: Grade) -> &'static str {
    match grade {
        Grade::Skipped => "skip",
        Grade::Passed => "pass",
        Grade::Warned => "warn",
        Grade::Error => "ERROR",
        Grade::Failed => "FAIL",
    }
}

pub(super) fn lines_of(result: &CaseResult) -> String {
    let mut remarks = result.remarks();
    if remarks.len() > MOST_REMARKS {
        let more = remarks.len() - MOST_REMARKS;
        remarks.splice(MOST_REMARKS.., [format!("and {more} more, which --html and --junit give")]);
    }
    let skipped = result.case.skipped.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let remarks: String = remarks.iter().map(|remark| below(remark)).collect();
    format!("{:5} {}{skipped}{remarks}", word(result.grade()), result.title())
}

/// For each seat, a line for the rules of each grade.
pub(super) fn totals(results: &[CaseResult]) -> String {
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
