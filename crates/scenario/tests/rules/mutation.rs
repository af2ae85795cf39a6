//! The scenarios can fail: each figure from a manual is moved a little, and one of them must notice.

use std::convert::Infallible;

use acnet_control::{interpolate, rounded};
use acnet_scenario::{Scenario, in_parallel};
use acnet_vehicle::{Figure, Origin, Vehicle};
use serde_json::{Value, json};

use crate::{proofs, vehicles};

/// How far a number is moved, by the first of these that its key ends in.
const STEPS: &[(&str, f64)] = &[
    ("opens_mpa", 0.01),
    ("_mpa", 0.001),
    // CAN carries the coolant in whole degrees, and the dial has half degrees.
    ("coolant_c", 1.0),
    ("cold_engine_c", 1.0),
    ("full_cold_c", 0.5),
    ("full_hot_c", 0.5),
    ("_c", 0.1),
    ("_v", 0.1),
    ("_c_per_100s", 0.01),
    ("", 1.0),
];

/// How far the x of a curve's point is moved: enough to move a y by the sensor's tenth of a degree.
const CURVE_X_STEP: f64 = 2.0;

enum Fate {
    /// The vehicle's own checks do not let it load.
    Refused,
    Noticed,
    Survived,
}

#[test]
fn moving_any_manual_figure_fails_a_scenario() {
    let vehicles: Vec<_> = vehicles().collect();
    let figures = vehicles.iter().flat_map(|vehicle| vehicle.figures().iter().map(move |it| (vehicle, it)));
    let figures: Vec<_> = figures.filter(|(_, figure)| figure.origin == Origin::Manual).collect();
    let (mut refused, mut noticed, mut complaints) = (0, 0, Vec::new());
    let work = |&(vehicle, figure): &(&Vehicle, &Figure)| {
        let fates = mutants(figure, &vehicles).into_iter().map(|it| (fate(vehicle, figure, &it), it));
        (format!("{}: {}", vehicle.id(), figure.key), figure.value.is_string(), fates.collect::<Vec<_>>())
    };
    let Ok(()) = in_parallel(&figures, work, |(name, is_kind, fates)| {
        // Another kind of motor or compressor may contradict the rest of the file, whichever it is.
        if fates.is_empty() || (!is_kind && fates.iter().all(|(fate, _)| matches!(fate, Fate::Refused))) {
            complaints.push(format!("{name} could not be moved"));
        }
        for (fate, mutant) in fates {
            match fate {
                Fate::Refused => refused += 1,
                Fate::Noticed => noticed += 1,
                Fate::Survived => complaints.push(format!("{name} = {mutant} fails no scenario")),
            }
        }
        Ok::<_, Infallible>(())
    });
    println!("{} figures: {noticed} moves failed a scenario, and {refused} did not load", figures.len());
    assert!(noticed > 0 && complaints.is_empty(), "{}", complaints.join("\n"));
}

/// A scenario that fails anyway would seem to notice every move.
#[test]
fn every_scenario_of_a_manual_figure_passes_as_shipped() {
    for vehicle in vehicles() {
        let manual = vehicle.figures().iter().filter(|figure| figure.origin == Origin::Manual);
        let rules: std::collections::BTreeSet<_> = manual.flat_map(|figure| &figure.rule).collect();
        for scenario in rules.into_iter().flat_map(|rule| proofs(rule, vehicle.id())) {
            if let Some(verdict) = scenario.on(&vehicle, 0).unwrap().first_failure().unwrap() {
                panic!("on {}: {verdict}", vehicle.id());
            }
        }
    }
}

fn fate(vehicle: &Vehicle, figure: &Figure, value: &Value) -> Fate {
    let Ok(mutant) = vehicle.with_figure(&figure.key, value.clone()) else { return Fate::Refused };
    let mut scenarios: Vec<_> = figure.rule.iter().flat_map(|rule| proofs(rule, vehicle.id())).collect();
    scenarios.sort_by_key(|scenario| scenario.duration());
    // One that uses a switch or a door which the mutant has lost is refused, and so is red too.
    let fails = |it: &Scenario| it.on(&mutant, 0).map_or(true, |run| run.first_failure().unwrap().is_some());
    if scenarios.into_iter().any(fails) { Fate::Noticed } else { Fate::Survived }
}

/// The figure with one of its items changed, for each item and each way.
fn mutants(figure: &Figure, vehicles: &[Vehicle]) -> Vec<Value> {
    let Figure { key, value, .. } = figure;
    if key.starts_with("outlets.") {
        return moved_shares(serde_json::from_value(value.clone()).unwrap());
    }
    if let Ok(points) = serde_json::from_value::<Vec<[f64; 2]>>(value.clone()) {
        return moved_points(&points, step(key));
    }
    moved_items(value, step(key), &names(key, vehicles))
}

fn step(key: &str) -> f64 {
    STEPS.iter().find(|(end, _)| key.ends_with(end)).unwrap().1
}

fn either_side(number: f64, step: f64) -> [f64; 2] {
    [number - step, number + step].map(|moved| rounded(moved, 6))
}

/// The names that any vehicle gives this figure; for a list of door positions, any in its table.
fn names(key: &str, vehicles: &[Vehicle]) -> Vec<Value> {
    let is_kin = |it: &&Figure| {
        it.key == key || (it.value.is_array() && it.key.split('.').next() == key.split('.').next())
    };
    let values = vehicles.iter().flat_map(Vehicle::figures).filter(is_kin).map(|figure| &figure.value);
    let items = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let names: std::collections::BTreeSet<_> = items.filter_map(Value::as_str).collect();
    names.into_iter().map(Value::from).collect()
}

fn moved_items(value: &Value, step: f64, names: &[Value]) -> Vec<Value> {
    match value {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::String(_) => names.iter().filter(|name| *name != value).cloned().collect(),
        Value::Array(items) => {
            let with_moved = |place: usize| {
                moved_items(&items[place], step, names).into_iter().map(move |item| {
                    let mut list = value.clone();
                    list[place] = item;
                    list
                })
            };
            (0..items.len()).flat_map(with_moved).collect()
        }
        _ => either_side(value.as_f64().unwrap(), step).map(Value::from).into(),
    }
}

/// Shares must sum to 100, so a point moves between an outlet and the greatest of the others.
fn moved_shares(shares: [f64; 6]) -> Vec<Value> {
    let with_moved = |outlet: usize| {
        let others = (0..shares.len()).filter(|other| *other != outlet);
        let greatest = others.max_by(|a, b| shares[*a].total_cmp(&shares[*b])).unwrap();
        [-1.0, 1.0].map(|point| {
            let mut moved = shares;
            moved[outlet] += point;
            moved[greatest] -= point;
            json!(moved)
        })
    };
    (0..shares.len()).flat_map(with_moved).collect()
}

/// A point that slides along a level stretch leaves the very same curve, and so is no move.
fn moved_points(points: &[[f64; 2]], y_step: f64) -> Vec<Value> {
    let with_moved = |place: usize| {
        let [x, y] = points[place];
        let moves = [either_side(x, CURVE_X_STEP).map(|x| [x, y]), either_side(y, y_step).map(|y| [x, y])];
        moves
            .concat()
            .into_iter()
            .map(move |point| [&points[..place], &[point], &points[place + 1..]].concat())
    };
    let differs = |moved: &Vec<[f64; 2]>| {
        moved.iter().chain(points).any(|&[x, _]| interpolate(moved, x) != interpolate(points, x))
    };
    (0..points.len()).flat_map(with_moved).filter(differs).map(|moved| json!(moved)).collect()
}
