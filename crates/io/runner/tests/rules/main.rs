//! The proof of the rules: each has scenarios, those scenarios can fail, and `docs/rules.md` says so.

mod catalogue;
mod check;
mod mutation;
mod page;

use std::convert::Infallible;
use std::path::Path;
use std::sync::LazyLock;

use acnet_runner::{in_parallel, load_folder};
use acnet_scenario::{Run, Scenario};
use acnet_vehicle::Vehicle;

use catalogue::{Rule, rules};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../scenarios");

static SCENARIOS: LazyLock<Vec<Scenario>> =
    LazyLock::new(|| load_folder(FOLDER).unwrap_or_else(|error| panic!("{error}")));

fn vehicles() -> impl Iterator<Item = Vehicle> {
    Vehicle::builtin_ids().map(|id| Vehicle::builtin(id).unwrap())
}

/// The scenarios that name a rule, and expect something.
fn scenarios_of(rule: &str) -> impl Iterator<Item = &'static Scenario> {
    SCENARIOS.iter().filter(move |it| it.rules().iter().any(|id| id == rule) && it.expects())
}

fn proofs(rule: &str, vehicle: &str) -> impl Iterator<Item = &'static Scenario> {
    scenarios_of(rule).filter(move |it| it.vehicles().iter().any(|named| named.source() == vehicle))
}

/// Its path within `scenarios/`.
fn path(scenario: &Scenario) -> &Path {
    Path::new(scenario.source()).strip_prefix(FOLDER).unwrap()
}

#[test]
fn every_shipped_scenario_passes_on_each_of_its_vehicles() {
    let runs = SCENARIOS.iter().flat_map(|it| it.vehicles().iter().map(|vehicle| it.on(vehicle, 0).unwrap()));
    let play = |run: &Run| run.first_failure().unwrap().map(|it| format!("on {}: {it}", run.vehicle().id()));
    let mut failures = Vec::new();
    let Ok(()) = in_parallel(&runs.collect::<Vec<_>>(), play, |failure| {
        failures.extend(failure);
        Ok::<_, Infallible>(())
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_rule_has_a_scenario_for_each_of_its_vehicles() {
    let gaps = |rule: &'static Rule| {
        let unproved = rule.vehicles.iter().filter(|vehicle| proofs(rule.id, vehicle).next().is_none());
        unproved.map(|vehicle| format!("{} on {vehicle}", rule.id))
    };
    let gaps: Vec<_> = rules().flat_map(gaps).collect();
    assert!(gaps.is_empty(), "no scenario proves {gaps:#?}");
}

#[test]
fn scenarios_and_figures_name_only_known_rules() {
    let is_known = |id: &String| rules().any(|rule| rule.id == id);
    for scenario in SCENARIOS.iter() {
        assert!(scenario.rules().iter().all(is_known), "{}: {:?}", scenario.source(), scenario.rules());
    }
    for vehicle in vehicles() {
        for figure in vehicle.figures() {
            assert!(figure.rule.iter().all(is_known), "{}: {figure:?}", vehicle.id());
        }
    }
}
