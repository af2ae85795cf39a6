//! The verdict of `acnet check` can be trusted: it fails a wrong ECU under the right rule, and no sound one.

mod acamp;
mod bcm;
mod ecm;
mod guest;
mod hunts;
mod ipdm;
mod meter;
mod variant;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::io::Empty;

use acnet_model::NodeId;
use acnet_runner::in_parallel;
use acnet_scenario::{Check, Run, Seating, Sinks, Verdict};

use crate::SCENARIOS;
use variant::{Variant, own};

/// What is wrong, a vehicle on which that shows, the rule that must fail, and the ECU.
struct Bug(&'static str, &'static str, &'static str, fn() -> Variant);

/// How it differs from acnet's own, a vehicle, and the ECU.
struct Sound(&'static str, &'static str, fn() -> Variant);

fn runs(seat: NodeId, seating: Seating) -> Vec<Run> {
    let cases = Check { seating, ..Check::default() }.cases(seat, &SCENARIOS).unwrap();
    assert!(!cases.is_empty(), "{seat} has no case");
    for case in &cases {
        assert_eq!(case.skipped, None, "{}", case.scenario.source());
    }
    cases.into_iter().flat_map(|case| case.runs).collect()
}

fn guest_runs(seat: NodeId) -> Vec<Run> {
    runs(seat, Seating { guests: [seat].into_iter().collect(), ..Seating::default() })
}

fn on<'a>(vehicle: &'a str, runs: &'a [Run]) -> impl Iterator<Item = &'a Run> {
    assert!(runs.iter().any(|run| run.vehicle().id() == vehicle), "no case is for {vehicle}");
    runs.iter().filter(move |run| run.vehicle().id() == vehicle)
}

fn first_failure(run: &Run, ecu: fn() -> Variant) -> Option<Verdict> {
    run.first_failure_of(&mut run.sim_with(|seat| ecu().seated(seat, run.vehicle()))).unwrap()
}

fn assert_no_complaint<I: Sync>(items: &[I], complaint: impl Fn(&I) -> Option<String> + Sync) {
    let mut complaints = Vec::new();
    let Ok(()) = in_parallel(items, complaint, |it| {
        complaints.extend(it);
        Ok::<_, Infallible>(())
    });
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn assert_each_is_caught(seat: NodeId, bugs: &[Bug]) {
    let runs = guest_runs(seat);
    assert_no_complaint(bugs, |&Bug(what, vehicle, rule, ecu)| {
        let mut judging = on(vehicle, &runs).filter(|run| run.scenario().rules().iter().any(|id| id == rule));
        let is_caught = judging.any(|run| first_failure(run, ecu).is_some());
        (!is_caught).then(|| format!("{rule} passes, though the {seat} of {vehicle} {what}"))
    });
}

fn assert_none_fails(seat: NodeId, sound: &[Sound]) {
    let runs = guest_runs(seat);
    let pairs: Vec<_> = sound.iter().flat_map(|it| on(it.1, &runs).map(move |run| (it, run))).collect();
    assert_no_complaint(&pairs, |&(&Sound(how, vehicle, ecu), run)| {
        first_failure(run, ecu).map(|it| format!("the {seat} of {vehicle} that {how} fails: {it}"))
    });
}

fn failed_rules(seat: NodeId, vehicle: &str, ecu: fn() -> Variant) -> Vec<String> {
    let runs = guest_runs(seat);
    let failed = on(vehicle, &runs).filter(|run| first_failure(run, ecu).is_some());
    let rules: BTreeSet<_> = failed.flat_map(|run| run.scenario().rules()).cloned().collect();
    rules.into_iter().collect()
}

#[test]
fn each_case_fails_on_each_vehicle_with_its_seat_empty() {
    let of_seat = |seat| runs(seat, Seating::without(&[seat])).into_iter().map(move |run| (seat, run));
    let runs: Vec<_> = NodeId::ECUS.into_iter().flat_map(of_seat).collect();
    assert_no_complaint(&runs, |(seat, run)| {
        let (source, vehicle) = (run.scenario().source(), run.vehicle().id());
        run.first_failure().unwrap().is_none().then(|| format!("{source} passes on {vehicle} with no {seat}"))
    });
}

/// One vehicle is enough, since `acnet run` already holds our ECUs to every expectation on each.
#[test]
fn our_own_ecus_pass_as_guests_with_no_warning() {
    let mut runs: Vec<_> = NodeId::ECUS.map(guest_runs).into();
    for runs in &mut runs {
        runs.dedup_by(|a, b| a.scenario().source() == b.scenario().source());
    }
    assert_no_complaint(&runs.concat(), |run| {
        let no_files = Sinks::<Empty>::default();
        let outcome =
            run.play(&mut run.sim_with(|seat| own().seated(seat, run.vehicle())), no_files).unwrap();
        let mut remarks = outcome.causes().into_iter().chain(outcome.warnings().map(Verdict::to_string));
        remarks.next()
    });
}
