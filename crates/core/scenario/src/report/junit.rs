//! `--junit`: a suite for each scenario, and a case for each of its runs.

use std::io::{self, Write};
use std::path::Path;

use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Outcome, Results};
use crate::lineup::mode;
use acnet_text::printable;

pub fn junit(out: &mut impl Write, Results { outcomes, is_live, unfinished }: Results) -> io::Result<()> {
    let mut report = Report::new("acnet");
    for runs in outcomes.chunk_by(|one, next| one.run.scenario.source == next.run.scenario.source) {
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

fn case(outcome: &Outcome) -> TestCase {
    let failures: Vec<_> = outcome.failures().map(ToString::to_string).collect();
    let mut status = TestCaseStatus::success();
    if let Some(cause) = outcome.error() {
        status = error("run", cause);
    } else if let Some(first) = failures.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type("expectation").set_message(first).set_description(failures.join("\n"));
    }
    let seats =
        outcome.lineup.seats.map(|(ecu, occupant)| Property::new(format!("seat.{ecu}"), occupant.name()));
    let (run, mut case) = (&outcome.run, TestCase::new(outcome.title(), status));
    case.set_classname(class_name(&run.scenario.source))
        .set_assertions(outcome.verdicts.len())
        .set_time(outcome.took)
        .add_property(Property::new("vehicle", printable(run.vehicle.source())))
        .add_property(Property::new("seed", run.seed.to_string()))
        .add_property(Property::new("mode", outcome.lineup.mode()))
        .add_properties(seats)
        .add_properties(run.scenario.rules.iter().map(|rule| Property::new("rule", printable(rule))));
    case
}
