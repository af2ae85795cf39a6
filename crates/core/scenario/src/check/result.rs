//! How the cases of a check came out.

use std::collections::BTreeMap;

use acnet_model::NodeId;
use acnet_text::printable;

use super::{Case, rule_order};
use crate::{Outcome, Scenario, Standing, Verdict};

/// A case, with the outcomes of those of its runs that were played.
#[derive(Debug, Clone, Copy)]
pub struct CaseResult<'a> {
    pub case: &'a Case,
    pub outcomes: &'a [Outcome],
}

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Skipped,
    Passed,
    /// Only figures that are assumed were missed.
    Warned,
    Error,
    Failed,
}

impl<'a> CaseResult<'a> {
    /// `outcomes` are in the order of the cases' runs. It ends before the first case that is not finished.
    pub fn all(cases: &'a [Case], mut outcomes: &'a [Outcome]) -> impl Iterator<Item = CaseResult<'a>> {
        cases.iter().map_while(move |case| {
            Some(CaseResult { case, outcomes: outcomes.split_off(..case.runs.len())? })
        })
    }

    /// Its rules, and then its scenario's name.
    pub fn title(&self) -> String {
        let Scenario { rules, name, .. } = &self.case.scenario;
        printable(&if rules.is_empty() { name.clone() } else { format!("{}: {name}", rules.join(" ")) })
    }

    pub fn grade(&self) -> Grade {
        self.outcomes.iter().map(Outcome::grade).max().unwrap_or(Grade::Skipped)
    }

    /// Why its runs failed, or else the warnings. Vehicles that say the same stand together, after the first.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks: Vec<(String, Vec<&str>)> = Vec::new();
        for outcome in self.outcomes {
            let texts = match self.grade() {
                Grade::Warned => outcome.warnings().map(Verdict::to_string).collect(),
                _ => outcome.causes(),
            };
            for text in texts {
                let vehicle = outcome.run().vehicle().source();
                match remarks.iter_mut().find(|(known, _)| *known == text) {
                    Some((_, vehicles)) => vehicles.push(vehicle),
                    None => remarks.push((text, vec![vehicle])),
                }
            }
        }
        let told = |(text, vehicles): (String, Vec<&str>)| match vehicles.len() {
            count if count > 1 && count == self.outcomes.len() => format!("[each vehicle] {text}"),
            _ => format!("[{}] {text}", printable(&vehicles.join(", "))),
        };
        remarks.into_iter().map(told).collect()
    }
}

/// The results of each seat in turn.
pub fn by_seat<'a, 'b>(
    results: &'b [CaseResult<'a>],
) -> impl Iterator<Item = (NodeId, &'b [CaseResult<'a>])> {
    results
        .chunk_by(|one, next| one.case.seat == next.case.seat)
        .map(|of_seat| (of_seat[0].case.seat, of_seat))
}

/// A rule, with the cases that name it.
pub struct RuleResult<'a> {
    pub name: &'a str,
    pub cases: Vec<CaseResult<'a>>,
}

impl RuleResult<'_> {
    /// The worst of its cases'.
    pub fn grade(&self) -> Grade {
        self.cases.iter().map(CaseResult::grade).max().unwrap_or(Grade::Skipped)
    }
}

/// Each rule of those cases, in order. A case with no rule stands for itself.
pub fn by_rule<'a>(results: &[CaseResult<'a>]) -> Vec<RuleResult<'a>> {
    let mut rules = BTreeMap::new();
    for &result in results {
        let Scenario { rules: named, name, .. } = &result.case.scenario;
        for rule in if named.is_empty() { std::slice::from_ref(name) } else { named } {
            rules
                .entry(rule_order(rule))
                .or_insert(RuleResult { name: rule, cases: Vec::new() })
                .cases
                .push(result);
        }
    }
    rules.into_values().collect()
}

impl Outcome {
    pub fn grade(&self) -> Grade {
        match self.standing() {
            Standing::Error => Grade::Error,
            Standing::Failed => Grade::Failed,
            Standing::Passed if self.warnings().next().is_some() => Grade::Warned,
            Standing::Passed => Grade::Passed,
        }
    }
}
