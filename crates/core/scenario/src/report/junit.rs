//! `--junit`: a suite for each scenario, and a case for each of its runs. A check has a suite for each seat, and a
//! case for each scenario.

use std::io::{self, Write};
use std::path::Path;

use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Outcome, Results};
use crate::lineup::mode;
use crate::{CaseResult, Grade, Lineup, Scenario, by_seat};
use acnet_text::printable;

pub fn junit(
    out: &mut impl Write,
    Results { outcomes, cases, is_live, unfinished }: Results,
) -> io::Result<()> {
    let mut report = Report::new("acnet");
    let checked: Vec<_> = CaseResult::all(cases, outcomes).collect();
    for (seat, results) in by_seat(&checked) {
        let mut suite = TestSuite::new(seat.name());
        let took = results.iter().flat_map(|result| result.outcomes).map(|outcome| outcome.took).sum();
        suite.set_time(took).add_test_cases(results.iter().map(check_case));
        report.add_test_suite(suite);
    }
    let unchecked = if cases.is_empty() { outcomes } else { &[] };
    for runs in unchecked.chunk_by(|one, next| one.run.scenario.source == next.run.scenario.source) {
        let mut suite = TestSuite::new(printable(&runs[0].run.scenario.source));
        suite.set_time(runs.iter().map(|outcome| outcome.took).sum()).add_test_cases(runs.iter().map(case));
        report.add_test_suite(suite);
    }
    if let Some(cause) = unfinished {
        let mut case = TestCase::new("acnet run did not finish", error("unfinished", &printable(cause)));
        case.set_classname("acnet").add_property(Property::new("mode", mode(is_live)));
        let mut suite = TestSuite::new("acnet");
        suite.add_test_case(case);
        report.add_test_suite(suite);
    }
    report.set_time(outcomes.iter().map(|outcome| outcome.took).sum());
    report.serialize(out).map_err(io::Error::other)
}

fn error(kind: &str, cause: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_type(kind).set_message(cause).set_description(cause);
    status
}

/// Viewers take what stands before a dot for a package.
fn class_name(source: &str) -> String {
    let without_extension = Path::new(source.trim_start_matches("./")).with_extension("");
    printable(&without_extension.to_string_lossy().replace('.', "_"))
}

/// `None` if they all passed.
fn trouble(outcomes: &[Outcome], causes: &[String]) -> Option<TestCaseStatus> {
    let worst = outcomes.iter().filter(|outcome| !outcome.passed()).max_by_key(|outcome| outcome.grade())?;
    if let Some(cause) = worst.error() {
        return Some(error("run", cause));
    }
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_type(if worst.breakdown().is_some() { "breakdown" } else { "expectation" })
        .set_message(causes.first()?.lines().next()?)
        .set_description(causes.join("\n"));
    Some(status)
}

fn case(outcome: &Outcome) -> TestCase {
    let (run, outcomes) = (&outcome.run, std::slice::from_ref(outcome));
    let status = trouble(outcomes, &outcome.causes()).unwrap_or_else(TestCaseStatus::success);
    described(TestCase::new(outcome.title(), status), &run.scenario, outcomes)
}

fn check_case(result: &CaseResult) -> TestCase {
    let remarks = result.remarks();
    let mut status = trouble(result.outcomes, &remarks).unwrap_or_else(TestCaseStatus::success);
    if let Some(reason) = &result.case.skipped {
        status = TestCaseStatus::skipped();
        status.set_message(reason);
    }
    let mut case = TestCase::new(result.title(), status);
    if result.grade() == Grade::Warned {
        case.set_system_out(remarks.iter().map(|remark| format!("warning: {remark}\n")).collect::<String>());
    }
    described(case, &result.case.scenario, result.outcomes)
}

fn described(mut case: TestCase, scenario: &Scenario, outcomes: &[Outcome]) -> TestCase {
    let setting = |outcome: &Outcome| {
        let Lineup { seats, .. } = outcome.lineup;
        let seats = seats.map(|(ecu, occupant)| Property::new(format!("seat.{ecu}"), occupant.name()));
        let seed = Property::new("seed", outcome.run.seed.to_string());
        let timing = Property::new("timing", scenario.timing.name());
        [seed, Property::new("mode", outcome.lineup.mode()), timing].into_iter().chain(seats)
    };
    case.set_classname(class_name(&scenario.source))
        .set_assertions(outcomes.iter().map(|outcome| outcome.verdicts().len()).sum())
        .set_time(outcomes.iter().map(|outcome| outcome.took).sum())
        .add_properties(
            outcomes.iter().map(|it| Property::new("vehicle", printable(it.run.vehicle.source()))),
        )
        .add_properties(outcomes.first().into_iter().flat_map(setting))
        .add_properties(scenario.rules.iter().map(|rule| Property::new("rule", printable(rule))));
    case
}
