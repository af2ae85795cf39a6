use acnet_harness::diagram;
use acnet_vehicle::Vehicle;

use super::{head, section, vehicles};

const INTRODUCTION: &str = "\
The test points of [the meter](../circuits.md), by component. A component's name is also its connector's. With `-part`
added, a point is on the part's side of that connector.

A number that a manual gives is *manual* on that vehicle, and *related* on every other. All other numbers are assumed.";

/// Of one component: its title, and rows of a point, what it carries and its number's source.
type Table = (String, Vec<[String; 3]>);

pub(crate) fn page() -> String {
    let builtin = crate::vehicles();
    let mut tables: Vec<Table> = Vec::new();
    for component in builtin.flat_map(|it| diagram(&it).circuits).flat_map(|it| it.components) {
        let title = format!("## {}: `{}`", component.title, component.name);
        if !tables.iter().any(|(known, _)| *known == title) {
            tables.push((title.clone(), Vec::new()));
        }
        let (_, rows) = tables.iter_mut().find(|(known, _)| *known == title).unwrap();
        for terminal in component.terminals {
            let row = [terminal.point, terminal.label, terminal.source.unwrap_or_default().to_owned()];
            if !rows.contains(&row) {
                rows.push(row);
            }
        }
    }
    let table = |(title, mut rows): Table| {
        rows.sort_by_key(|[point, ..]| (point.len(), point.clone()));
        let row = |[point, label, source]: [String; 3]| {
            let on = vehicles(|vehicle| has_label(vehicle, &point, &label));
            [format!("`{point}`"), label, on, source]
        };
        section(&title, ["point", "carries", "vehicles", "number from"], rows.into_iter().map(row))
    };
    head("Terminals", INTRODUCTION) + &tables.into_iter().map(table).collect::<String>()
}

/// A door's terminals carry one thing or another, by the kind of its motor.
fn has_label(vehicle: &Vehicle, point: &str, label: &str) -> bool {
    let components = diagram(vehicle).circuits.into_iter().flat_map(|it| it.components);
    components.flat_map(|it| it.terminals).any(|it| it.point == point && it.label == label)
}
