//! `docs/rules.md`.

use acnet_vehicle::{Figure, Vehicle};

use crate::catalogue::{GROUPS, Rule};
use crate::{path, scenarios_of, vehicles};

#[test]
fn generated_rules_page() {
    let mut page = include_str!("introduction.md").to_owned();
    for (title, rules) in GROUPS {
        page += &format!("\n## {title}\n");
        page.extend(rules.iter().map(section));
    }
    expect_test::expect_file!["../../../../../docs/rules.md"].assert_eq(&page);
}

fn section(rule: &Rule) -> String {
    let is_all = rule.vehicles.len() == Vehicle::builtin_ids().count();
    let named = if is_all { "all".to_owned() } else { rule.vehicles.join(", ") };
    [
        format!("\n### {}\n\n{}\n\nVehicles: {named}.\n", rule.id, rule.statement),
        table(&["figure", "value", "origin", "vehicles"], figure_rows(rule)),
        table(&["scenario", "shows", "vehicles"], scenario_rows(rule)),
    ]
    .concat()
}

fn table(head: &[&str], rows: Vec<String>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!("\n| {} |\n|{}\n{}", head.join(" | "), "---|".repeat(head.len()), rows.concat())
}

/// Those of the rule's vehicles that are among `ids`.
fn among(rule: &Rule, ids: &[&str]) -> String {
    let found: Vec<_> = rule.vehicles.iter().copied().filter(|id| ids.contains(id)).collect();
    if found.len() > 1 && found == rule.vehicles { "each".to_owned() } else { found.join(", ") }
}

/// Vehicles that agree on a figure share a row, and the rows of one figure stand together.
fn figure_rows(rule: &Rule) -> Vec<String> {
    let named: Vec<_> = vehicles().filter(|vehicle| rule.vehicles.contains(&vehicle.id())).collect();
    let mut rows: Vec<(&Figure, Vec<&str>)> = Vec::new();
    for vehicle in &named {
        for figure in vehicle.figures().iter().filter(|it| it.rule.as_deref() == Some(rule.id)) {
            match rows.iter_mut().find(|(known, _)| cells(known) == cells(figure)) {
                Some((_, ids)) => ids.push(vehicle.id()),
                None => {
                    let sibling = rows.iter().rposition(|(known, _)| known.key == figure.key);
                    rows.insert(sibling.map_or(rows.len(), |it| it + 1), (figure, vec![vehicle.id()]));
                }
            }
        }
    }
    rows.iter().map(|(figure, ids)| format!("| {} | {} |\n", cells(figure), among(rule, ids))).collect()
}

fn cells(figure: &Figure) -> String {
    format!("`{}` | {} | {}", figure.key, plain(&figure.value), figure.origin)
}

fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Array(items) => {
            format!("[{}]", items.iter().map(plain).collect::<Vec<_>>().join(", "))
        }
        serde_json::Value::String(name) => name.clone(),
        _ => value.as_f64().map_or(value.to_string(), |number| number.to_string()),
    }
}

fn scenario_rows(rule: &Rule) -> Vec<String> {
    let rows = scenarios_of(rule.id).filter_map(|scenario| {
        let ids: Vec<_> = scenario.vehicles().iter().map(Vehicle::source).collect();
        let (path, among) = (path(scenario), among(rule, &ids));
        let link = format!("[{}](../scenarios/{})", path.file_stem()?.display(), path.display());
        (!among.is_empty()).then(|| format!("| {link} | {} | {among} |\n", scenario.name()))
    });
    rows.collect()
}
