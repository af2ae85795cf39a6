//! `--html`: one page that needs no other file, and reads the same without its script.

mod plots;
mod rules;
mod steps;
mod timeline;

use std::fmt::{self, Display};
use std::io::{Result, Write};

use acnet_control::Millis;

use super::{Outcome, Results, Standing};
use crate::lineup::mode;
use crate::{Grade, Verdict};
pub(super) use plots::Plots;
pub use plots::{HEADLINES, plot_points};
use timeline::Timeline;
pub(crate) use timeline::scale;

/// Text that stays text, in an element or in a quoted attribute.
pub(crate) struct Text<T>(pub(crate) T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|letter| match letter {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            _ => write!(f, "{letter}"),
        })
    }
}

/// The class and the sign of a result: colour alone never carries it.
pub(crate) fn mark_of(grade: Grade) -> (&'static str, &'static str) {
    match grade {
        Grade::Skipped => ("skip", "–"),
        Grade::Passed => ("pass", "✓"),
        Grade::Warned => ("warning", "?"),
        Grade::Error => ("error", "!"),
        Grade::Failed => ("fail", "✗"),
    }
}

fn mark(verdict: &Verdict) -> (&'static str, &'static str) {
    let missed = if verdict.is_warning() { Grade::Warned } else { Grade::Failed };
    mark_of(if verdict.passed() { Grade::Passed } else { missed })
}

/// By its title, a later command knows the page for one that it may replace.
pub(crate) fn begin_page(out: &mut impl Write, headline: &str) -> Result<()> {
    writeln!(
        out,
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\
         <meta name=viewport content='width=device-width,initial-scale=1'>\
         <title>acnet: {headline}</title><style>{}</style>",
        include_str!("report.css"),
    )
}

/// Runs get plots if they were played with [`Sinks::plot_points`](crate::Sinks::plot_points).
pub fn html(out: &mut impl Write, Results { outcomes, cases, is_live, unfinished }: Results) -> Result<()> {
    let count = |standing| outcomes.iter().filter(|outcome| outcome.standing() == standing).count();
    let (failed, errors) = (count(Standing::Failed), count(Standing::Error));
    let headline = match (outcomes.len(), failed, errors) {
        _ if unfinished.is_some() => "The run did not finish".to_owned(),
        (1, 0, 0) => "The run passed".to_owned(),
        (1, _, 0) => "The run failed".to_owned(),
        (1, ..) => "The run ended in an error".to_owned(),
        (runs, 0, 0) => format!("All {runs} runs passed"),
        (runs, _, 0) => format!("{failed} of {runs} runs failed"),
        (runs, ..) => format!("{errors} of {runs} runs ended in an error, and {failed} failed"),
    };
    let verdicts = || outcomes.iter().flat_map(Outcome::verdicts);
    let (met, expected) = (verdicts().filter(|it| it.passed()).count(), verdicts().count());
    let simulated = Millis(outcomes.iter().map(|outcome| outcome.run.scenario.duration.0).sum());
    let (class, sign) = mark_of(match failed {
        _ if errors > 0 || unfinished.is_some() => Grade::Error,
        0 => Grade::Passed,
        _ => Grade::Failed,
    });
    let (version, mode) = (env!("CARGO_PKG_VERSION"), mode(is_live));
    begin_page(out, &headline)?;
    writeln!(
        out,
        "<header><div><p>acnet {version} · report of a {mode} run</p><h1 class={class}><em>{sign}</em>{headline}</h1></div>\
         <dl><div><dt>expectations met<dd>{met} of {expected}</div><div><dt>simulated time<dd>{simulated}</div></dl>\
         </header><main>",
    )?;
    if let Some(cause) = unfinished {
        writeln!(out, "<p class='failure error'>{}</p>", Text(cause))?;
    }
    if !cases.is_empty() {
        rules::tables(out, cases, outcomes)?;
    } else if outcomes.len() > 1 {
        overview(out, outcomes)?;
    }
    let (passes, failures): (Vec<_>, Vec<_>) = outcomes.iter().enumerate().partition(|(_, it)| it.passed());
    for (shown, (place, outcome)) in failures.into_iter().chain(passes).enumerate() {
        section(out, place, outcome, shown < (failed + errors).clamp(1, 10))?;
    }
    writeln!(out, "</main><script>{}</script></html>", include_str!("report.js"))
}

/// A row for each scenario, and a column for each vehicle.
fn overview(out: &mut impl Write, outcomes: &[Outcome]) -> Result<()> {
    let mut vehicles = Vec::new();
    for vehicle in outcomes.iter().map(|outcome| outcome.run.vehicle.source()) {
        if !vehicles.contains(&vehicle) {
            vehicles.push(vehicle);
        }
    }
    write!(out, "<section class='card overview'><table><thead><tr><th>Scenario<th>Rules")?;
    vehicles.iter().try_for_each(|vehicle| write!(out, "<th class=result>{}", Text(vehicle)))?;
    write!(out, "<tbody>")?;
    let numbered: Vec<_> = outcomes.iter().enumerate().collect();
    let mut rows: Vec<_> =
        numbered.chunk_by(|one, next| one.1.run.scenario.source == next.1.run.scenario.source).collect();
    rows.sort_by_key(|runs| runs.iter().all(|(_, outcome)| outcome.passed()));
    for runs in rows {
        let scenario = &runs[0].1.run.scenario;
        write!(out, "\n<tr><td>{}<td>{}", Text(&scenario.name), chips(&scenario.rules))?;
        for vehicle in &vehicles {
            write!(out, "<td class=result>")?;
            if let Some((place, outcome)) = runs.iter().find(|(_, it)| it.run.vehicle.source() == *vehicle) {
                let (class, sign) = mark_of(outcome.grade());
                write!(out, "<a class={class} href=#run-{place} aria-label={class}><em>{sign}</em></a>")?;
            }
        }
    }
    writeln!(out, "</table></section>")
}

fn chips(rules: &[String]) -> String {
    rules.iter().map(|rule| format!("<span class=chip>{}</span>", Text(rule))).collect()
}

fn section(out: &mut impl Write, place: usize, outcome: &Outcome, is_open: bool) -> Result<()> {
    let (run, scenario, (class, sign)) = (&outcome.run, &outcome.run.scenario, mark_of(outcome.grade()));
    writeln!(
        out,
        "<details class=card id=run-{place}{}><summary class={class}><em>{sign}</em><h2>{}</h2>{}\
         <span class=vehicle>{}</span></summary><p class=facts><code>{}</code> · {} · {} · {} timing · seed {} · {}</p>",
        if is_open { " open" } else { "" },
        Text(&scenario.name),
        chips(&scenario.rules),
        Text(run.vehicle.source()),
        Text(&scenario.source),
        Text(run.vehicle.name()),
        scenario.duration,
        run.scenario.timing.name(),
        run.seed,
        outcome.lineup,
    )?;
    if !scenario.description.is_empty() {
        writeln!(out, "<p class=about>{}</p>", Text(&scenario.description))?;
    }
    if let Some(cause) = outcome.error() {
        let lead = "An error of the run, which says nothing of the car";
        writeln!(out, "<p class='failure error'><strong>{lead}</strong>{}</p>", Text(cause))?;
    }
    if let Some(cause) = outcome.breakdown() {
        writeln!(
            out,
            "<p class='failure lines'><strong>The stand-in broke down</strong>{}</p>",
            Text(cause)
        )?;
    }
    for miss in outcome.failures().chain(outcome.warnings()) {
        let (line, text, window, finding) =
            (miss.line, Text(&miss.text), Text(&miss.window), Text(&miss.finding));
        let (class, excuse) = if miss.is_warning() {
            ("'failure warning'", "; the figure is only assumed")
        } else {
            ("failure", "")
        };
        writeln!(
            out,
            "<p class={class}><strong>Line {line}: expected <code>{text}</code> {window}</strong>{finding}{excuse}</p>"
        )?;
    }
    if let Some(plots) = &outcome.findings.plots {
        Timeline::of(outcome).write(out, plots)?;
    }
    steps::table(out, outcome)?;
    writeln!(out, "</details>")
}
