//! Writes docs/reference/ from the tables that the product runs on, and fails when a page is stale.

mod diagnostics;
mod faults;
mod parts;
mod terminals;
mod values;

use acnet_vehicle::Vehicle;
use expect_test::expect_file;

#[test]
fn the_generated_values_page_is_current() {
    expect_file!["../../../../../../docs/reference/values.md"].assert_eq(&values::page());
}

#[test]
fn the_generated_faults_page_is_current() {
    expect_file!["../../../../../../docs/reference/faults.md"].assert_eq(&faults::page());
}

#[test]
fn the_generated_parts_page_is_current() {
    expect_file!["../../../../../../docs/reference/parts.md"].assert_eq(&parts::page());
}

#[test]
fn the_generated_diagnostics_page_is_current() {
    expect_file!["../../../../../../docs/reference/diagnostics.md"].assert_eq(&diagnostics::page());
}

#[test]
fn the_generated_terminals_page_is_current() {
    expect_file!["../../../../../../docs/reference/terminals.md"].assert_eq(&terminals::page());
}

fn head(title: &str, introduction: &str) -> String {
    let notice = "<!-- Generated. To update: UPDATE_EXPECT=1 cargo test --workspace generated -->";
    format!("{notice}\n# {title}\n\n{introduction}\n")
}

/// A table under its heading; nothing if it has no rows.
fn section<const N: usize>(
    heading: &str,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|it| it.replace('|', "\\|")).join(" | "));
    let body: String = rows.map(line).collect();
    if body.is_empty() {
        return body;
    }
    format!("\n{heading}\n\n{}|{}\n{body}", line(columns.map(String::from)), "---|".repeat(N))
}

/// The built-in vehicles that have something, in the fewest words.
fn vehicles(has: impl Fn(&Vehicle) -> bool) -> String {
    let (with, without): (Vec<_>, Vec<_>) =
        Vehicle::builtin_ids().partition(|id| has(&Vehicle::builtin(id).unwrap()));
    match (with.len(), without.len()) {
        (_, 0) => "all".to_owned(),
        (0, _) => "none".to_owned(),
        (_, 1..=2) => format!("all but {}", without.join(", ")),
        _ => with.join(", "),
    }
}
