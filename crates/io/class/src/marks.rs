//! The marks as CSV: a row for each marked job that is finished, and one for each student who has none.

use std::sync::Arc;

use acnet_text::spreadsheet_text;
use csv::{QuoteStyle, WriterBuilder};

use crate::records::Debrief;
use crate::roster::{Finished, Student};

const HEADINGS: [&str; 14] = [
    "student",
    "lab",
    "job",
    "mark",
    "out_of",
    "vehicle",
    "faults",
    "repaired",
    "proved",
    "wasted_parts",
    "minutes",
    "vented_g",
    "hints",
    "finished_utc",
];

/// Without it, Excel garbles a name with an accent.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn csv(students: &[Arc<Student>]) -> Vec<u8> {
    // The quotes also keep a name in one cell where a spreadsheet splits at semicolons.
    let mut writer =
        WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::from(BYTE_ORDER_MARK));
    let mut students: Vec<_> = students.iter().collect();
    students.sort_by_key(|student| student.name.to_lowercase());
    let rows = students.into_iter().flat_map(|student| rows(student));
    for row in [HEADINGS.map(str::to_owned)].into_iter().chain(rows) {
        writer.write_record(row).expect("memory takes it");
    }
    writer.into_inner().expect("memory takes it")
}

/// A spreadsheet would also make 7 of the student number 007.
fn name_as_text(name: &str) -> String {
    let would_change = name.parse().is_ok_and(|number: f64| number.is_finite() && number.to_string() != name);
    if would_change { format!("'{name}") } else { spreadsheet_text(name) }
}

fn rows(student: &Student) -> Vec<[String; HEADINGS.len()]> {
    let (name, work) = (name_as_text(&student.name), student.work.lock());
    let row =
        |Finished { time, debrief: Debrief { heading, cases, outcome, mark, hints, .. }, .. }: &Finished| {
            let yes_or_no = |is_so| if is_so { "yes" } else { "no" }.to_owned();
            Some([
                name.clone(),
                spreadsheet_text(&heading.lab),
                heading.number?.to_string(),
                mark.points.to_string(),
                mark.out_of.to_string(),
                spreadsheet_text(&heading.vehicle),
                Vec::from_iter(cases.iter().map(|case| &*case.fault)).join(" and "),
                yes_or_no(outcome.is_repaired()),
                yes_or_no(outcome.is_proved()),
                outcome.wasted.len().to_string(),
                (outcome.time_s / 60).to_string(),
                outcome.vented_g.to_string(),
                hints.to_string(),
                time.clone(),
            ])
        };
    let mut rows: Vec<_> = work.finished.iter().filter_map(row).collect();
    if rows.is_empty() {
        rows.push(std::array::from_fn(|column| if column == 0 { name.clone() } else { String::new() }));
    }
    rows
}
