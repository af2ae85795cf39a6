//! The table of a run's steps and invariants, with what was found.

use std::io::{Result, Write};

use acnet_control::Millis;
use acnet_model::fault::FaultFilter;

use super::{Text, mark};
use crate::scenario::{Action, Injection};
use crate::{Outcome, Verdict};

pub(super) fn table(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    write!(out, "<table class=steps><thead><tr><th>Time<th>Line<th colspan=2>Step<th>Result<tbody>")?;
    let mut verdicts = outcome.verdicts().iter().peekable();
    for step in &outcome.run.scenario.steps {
        let (verb, details) = describe(&step.action);
        write!(
            out,
            "\n<tr><td>{} s<td>{}<td>{verb}<td><code>{}</code>",
            step.at.seconds(),
            step.line,
            Text(details)
        )?;
        match verdicts.next_if(|verdict| verdict.serial == Some(step.serial)) {
            Some(verdict) => result(out, verdict)?,
            None => write!(out, "<td>")?,
        }
    }
    for invariant in verdicts {
        write!(
            out,
            "\n<tr><td>always<td>{}<td>expect<td><code>{}</code>",
            invariant.line,
            Text(&invariant.text)
        )?;
        result(out, invariant)?;
    }
    writeln!(out, "</table>")
}

fn result(out: &mut impl Write, verdict: &Verdict) -> Result<()> {
    let ((class, sign), window, finding) = (mark(verdict), Text(&verdict.window), Text(&verdict.finding));
    write!(out, " <small>{window}</small><td><div class={class}><em>{sign}</em>{finding}</div>")
}

fn describe(action: &Action) -> (&'static str, String) {
    match action {
        Action::Write { forced, values, over } => {
            let values: Vec<_> = values.iter().map(|it| format!("{} = {}", it.id.name, it.value)).collect();
            let ramp = if *over == Millis::ZERO { String::new() } else { format!(" over {over}") };
            (if *forced { "force" } else { "set" }, values.join(", ") + &ramp)
        }
        Action::Release(ids) => ("release", ids.iter().map(|&id| id.name).collect::<Vec<_>>().join(", ")),
        Action::Drive { file, speed: Some(unit), .. } => ("drive", format!("{file} in {unit}")),
        Action::Drive { file, .. } => ("drive", file.clone()),
        Action::Inject(Injection { node, fault, params }) => {
            let params: String = params.iter().map(|(key, text)| format!(" {key}={text}")).collect();
            ("inject", format!("{node} {}{params}", fault.name))
        }
        Action::Clear(FaultFilter { node, name }) => {
            ("clear", format!("{} {}", node.map_or("every node's", |it| it.name()), name.unwrap_or("faults")))
        }
        Action::Service(job) => ("service", job.to_string()),
        Action::Send { bus, frame, every, duration } => {
            let times =
                [("every", every), ("for", duration)].into_iter().filter(|(_, time)| **time < Millis::NEVER);
            (
                "send",
                format!("{bus} {frame}")
                    + &times.map(|(word, time)| format!(" {word} {time}")).collect::<String>(),
            )
        }
        Action::SendMessage(sending) => ("send", sending.to_string()),
        Action::Attack { text, .. } => ("attack", text.clone()),
        Action::Expect(expectation) => ("expect", expectation.text.clone()),
    }
}
