//! A check's results: for each seat, its rules, and under each the cases with a link to each vehicle's run.

use std::io::{Result, Write};

use super::{Text, mark_of};
use crate::{Case, CaseResult, Outcome, by_rule, by_seat};

pub(super) fn tables(out: &mut impl Write, cases: &[Case], outcomes: &[Outcome]) -> Result<()> {
    let results: Vec<_> = CaseResult::all(cases, outcomes).collect();
    for (seat, of_seat) in by_seat(&results) {
        let title = seat.title();
        write!(
            out,
            "<section class='card rules'><table><thead><tr><th>Rule of the {title}<th>Case<th>Runs<tbody>"
        )?;
        let mut rules = by_rule(of_seat);
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.grade()));
        for rule in rules {
            let ((class, sign), rows) = (mark_of(rule.grade()), rule.cases.len());
            write!(out, "\n<tr><td rowspan={rows} class={class}><em>{sign}</em> {}", Text(rule.name))?;
            for (row, result) in rule.cases.iter().enumerate() {
                write!(out, "{}", if row > 0 { "\n<tr>" } else { "" })?;
                case(out, result, outcomes)?;
            }
        }
        writeln!(out, "</table></section>")?;
    }
    Ok(())
}

fn case(out: &mut impl Write, result: &CaseResult, all: &[Outcome]) -> Result<()> {
    write!(out, "<td>{}", Text(result.case.scenario.name()))?;
    if let Some(remark) = result.remarks().first().or(result.case.skipped.as_ref()) {
        write!(out, "<small class=lines>{}</small>", Text(remark))?;
    }
    write!(out, "<td class=runs>")?;
    for outcome in result.outcomes {
        let place = all.iter().position(|it| std::ptr::eq(it, outcome)).unwrap_or_default();
        let ((class, sign), vehicle) = (mark_of(outcome.grade()), Text(outcome.run.vehicle.source()));
        write!(
            out,
            "<a class={class} href=#run-{place} title='{vehicle}' aria-label='{vehicle}: {class}'><em>{sign}</em></a> "
        )?;
    }
    Ok(())
}
