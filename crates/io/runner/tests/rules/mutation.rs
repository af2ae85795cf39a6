//! The scenarios can fail: each figure from a manual is moved a little, and one of them must notice.

use std::collections::BTreeSet;
use std::convert::Infallible;

use acnet_control::{interpolate, rounded};
use acnet_runner::in_parallel;
use acnet_scenario::Scenario;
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
    /// No vehicle can have it, such as a share below 0 %.
    Refused,
    Noticed,
    Survived,
}

#[test]
fn moving_any_manual_figure_fails_a_scenario() {
    let vehicles: Vec<_> = vehicles().collect();
    let figures = vehicles.iter().flat_map(|vehicle| vehicle.figures().iter().map(move |it| (vehicle, it)));
    // A connector's number is only a label of the diagram, and the harness's tests hold it.
    let acts =
        |figure: &Figure| figure.origin == Origin::Manual && !figure.key.starts_with("connector_numbers.");
    let figures: Vec<_> = figures.filter(|(_, figure)| acts(figure)).collect();
    let (mut refused, mut noticed, mut complaints) = (0, 0, Vec::new());
    let work = |&(vehicle, figure): &(&Vehicle, &Figure)| {
        let fates = mutants(figure, &vehicles).into_iter().map(|it| (fate(vehicle, figure, &it), it));
        (format!("{}: {}", vehicle.id(), figure.key), fates.collect::<Vec<_>>())
    };
    let Ok(()) = in_parallel(&figures, work, |(name, fates)| {
        if fates.iter().all(|(fate, _)| matches!(fate, Fate::Refused)) {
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

fn fate(vehicle: &Vehicle, figure: &Figure, value: &Value) -> Fate {
    let mutant = vehicle.with_figure(&figure.key, value.clone()).ok();
    let Some(mutant) = mutant.or_else(|| with_other_kind(vehicle, &figure.key, value)) else {
        return Fate::Refused;
    };
    let mut scenarios: Vec<_> = figure.rule.iter().flat_map(|rule| proofs(rule, vehicle.id())).collect();
    scenarios.sort_by_key(|scenario| scenario.duration());
    // One that uses a switch or a door which the mutant has lost is refused, and so is red too.
    let fails = |it: &Scenario| it.on(&mutant, 0).map_or(true, |run| run.first_failure().unwrap().is_some());
    if scenarios.into_iter().any(fails) { Fate::Noticed } else { Fate::Survived }
}

/// The vehicle with another kind of motor or compressor, and without the features that needed the old kind.
fn with_other_kind(vehicle: &Vehicle, key: &str, kind: &Value) -> Option<Vehicle> {
    let dependants: &[_] = match key {
        "wiring.door_motors" => {
            &[("/wiring", "line_checks"), ("/wiring", "plain_intake_motor"), ("/amp/doors", "zero_reset")]
        }
        "plant.compressor.kind" => &[("/amp", "ecv")],
        _ => return None,
    };
    let mut file: Value = toml::from_str(&vehicle.to_toml()).unwrap();
    for (table, name) in dependants {
        file.pointer_mut(table).and_then(Value::as_object_mut).unwrap().shift_remove(*name);
    }
    *file.pointer_mut(&format!("/{}", key.replace('.', "/"))).unwrap() = kind.clone();
    Vehicle::parse(vehicle.source(), &toml::to_string(&file).unwrap()).ok()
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
    let names: BTreeSet<_> = items.filter_map(Value::as_str).collect();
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
