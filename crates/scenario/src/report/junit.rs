//! `--junit`: a suite for each scenario, and a case for each of its runs.

use std::io;
use std::path::Path;

use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::Outcome;
use super::output::Output;
use crate::Error;
use crate::error::printable;

pub fn write_junit(path: &Path, outcomes: &[Outcome]) -> Result<(), Error> {
    let mut report = Report::new("acnet");
    for runs in outcomes.chunk_by(|one, next| one.run.scenario.source == next.run.scenario.source) {
        let mut suite = TestSuite::new(printable(&runs[0].run.scenario.source));
        suite.set_time(runs.iter().map(|outcome| outcome.took).sum()).add_test_cases(runs.iter().map(case));
        report.add_test_suite(suite);
    }
    report.set_time(outcomes.iter().map(|outcome| outcome.took).sum());
    let mut output = Output::create(path)?;
    output.write(|file| report.serialize(file).map_err(io::Error::other))?;
    output.flush()
}

fn case(outcome: &Outcome) -> TestCase {
    let failures: Vec<_> = outcome.failures().map(ToString::to_string).collect();
    let mut status = TestCaseStatus::success();
    if let Some(first) = failures.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type("expectation").set_message(first).set_description(failures.join("\n"));
    }
    let (run, mut case) = (&outcome.run, TestCase::new(outcome.title(), status));
    case.set_classname(printable(&run.scenario.source))
        .set_assertions(outcome.verdicts.len())
        .set_time(outcome.took)
        .add_property(Property::new("vehicle", printable(run.vehicle.source())))
        .add_property(Property::new("seed", run.seed.to_string()))
        .add_properties(run.scenario.rules.iter().map(|rule| Property::new("rule", printable(rule))));
    case
}
